"""Every command through each front door, beside the bare ssh that does the same."""

import json
from collections.abc import Callable

from tests.benchmark.bench import Bench, Rival
from tests.support.agents import install_standin
from tests.support.polling import eventually

TMUX = "tmux -L nexus"


def run(bench: Bench) -> None:
    tmux = bench.tmux
    bench.populate()
    tmux.start("n1/x", "seq 100; exec cat")

    def remove() -> None:
        tmux("n1", "kill-session", "-t", "=y", check=False)

    def exited() -> None:
        remove()
        tmux.exited("n1/y")

    def running() -> None:
        remove()
        bench.nx("new", "n1/y", "echo ready; exec cat")
        tmux.await_text("n1/y", "ready")

    def doors(
        title: str, floor: list[str], words: list[str], book: str, before: Callable | None = None, **given
    ) -> None:
        variables = json.dumps({f"nexus_{name}": value for name, value in given.items()})
        playbook = ["ansible-playbook", "-i", str(bench.fleet.inventory), f"nexus.fleet.{book}", "-e", variables]
        fanned_out = [Rival("playbook, fanned out", [*playbook, "-e", "nexus_fan_out=true"], before=before, slow=True)]
        bench.compare(
            title,
            Rival("bare ssh", floor, before=before),
            Rival("nx", ["nx", *words], before=before),
            Rival("nx, cold", ["nx", *words], env={"NX_WARM": "0"}, before=before, slow=True),
            Rival("ansible-playbook", playbook, before=before, slow=True),
            *(fanned_out if given.get("on") != "n1" else []),
        )

    def one(command: str) -> list[str]:
        return ["ssh", "n1", f"{TMUX} {command}"]

    x, y = {"on": "n1", "name": "x"}, {"on": "n1", "name": "y"}
    doors("new", one("new -d -s y cat"), ["new", "n1/y", "cat"], "new", remove, **y, command="cat")
    doors("new, a shell", one("new -d -s y"), ["new", "n1/y"], "new", remove, **y)
    doors("peek", one("capture-pane -p -t x"), ["peek", "n1/x"], "capture", **x)
    doors("send", one("send-keys -t x hi Enter"), ["send", "n1/x", "hi"], "send", **x, text="hi")
    doors("kill", one("kill-session -t y"), ["kill", "n1/y"], "kill", exited, **y)
    doors("kill a running job", one("kill-session -t y"), ["kill", "n1/y"], "kill", running, **y)
    doors("gc", one("kill-session -t y"), ["gc", "n1/y"], "gc", exited, **y)
    doors("restart", one("respawn-pane -t y"), ["restart", "n1/y"], "restart", exited, **y)
    doors("wait", one("display -p -t y '#{pane_dead_status}'"), ["wait", "n1/y"], "wait", exited, **y)
    bench.compare("run", Rival("bare ssh", ["ssh", "n1", "true"]), Rival("nx", ["nx", "run", "--on", "n1", "true"]))
    remove()

    install_standin(bench.fleet, "n1")
    bench.nx("new", "--env", "STANDIN_TURN=0", "n1/a", "exec claude")  # without hooks, whose time is the agent's own
    eventually(lambda: "idle" in bench.nx("agents", "--on", "n1").out)
    typed = one("send-keys -t x hi Enter")
    doors("prompt", typed, ["prompt", "n1/a", "hi"], "prompt", on="n1", name="a", text="hi")

    doors("list", bench.everywhere(f"{TMUX} list-sessions"), ["list"], "list")
    doors("grep", bench.everywhere(f"{TMUX} capture-pane -p -S - | grep 9"), ["grep", "99"], "grep", pattern="99")
    doors("agents", bench.everywhere(f"{TMUX} capture-pane -p"), ["agents"], "agents")
    file = str(bench.fleet.root / "snapshot.json")
    panes = bench.everywhere(f"{TMUX} list-panes -a")
    doors("snapshot", panes, ["snapshot", file], "snapshot", file=file)
    doors("restore, with nothing missing", panes, ["restore", file], "restore", file=file)
    workspace = bench.fleet.root / "workspace.yml"
    workspace.write_text("session_name: y\nwindows: [{panes: [cat, cat]}]\n")
    split = one("new -d -s y cat \\; split-window -t y cat")
    doors("apply", split, ["apply", "--on", "n1", str(workspace)], "apply", remove, on="n1", file=str(workspace))
    bench.nx("nodes", "sync")
    doors("nodes ls", bench.everywhere("tmux -V; cat .config/nexus/tmux.conf; :"), ["nodes", "ls"], "nodes")
