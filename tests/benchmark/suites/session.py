"""Reading and typing into one session."""

from tests.benchmark.bench import Bench, Rival


def run(bench: Bench) -> None:
    bench.tmux.start("n1/x", "seq 100; exec cat")
    bench.tmux.await_text("n1/x", "100")
    bench.compare(
        "Read one session",
        Rival("ssh n1 tmux capture-pane", ["ssh", "n1", "tmux -L nexus capture-pane -p -t x"], "100"),
        Rival("nx peek n1/x", ["nx", "peek", "n1/x"], "100"),
    )
    bench.compare(
        "Type into one session",
        Rival("ssh n1 tmux send-keys", ["ssh", "n1", "tmux -L nexus send-keys -t x hi Enter"]),
        Rival("nx send n1/x hi", ["nx", "send", "n1/x", "hi"], "Sent to n1/x"),
    )
