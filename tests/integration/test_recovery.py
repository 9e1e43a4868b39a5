"""nx watch --recover. tests/real_agents plays a night with the real programs."""

import json
import os
import signal

from nx.unattended.stalls import GO_ON
from tests.support.agents import states
from tests.support.polling import eventually

RECOVER = ("watch", "--json", "--recover", "--recover-after")


def actions(*watches):
    events = [json.loads(line) for watch in watches for line in list(watch.lines)]
    return [(each["name"], each["event"]) for each in events if "agent_id" in each]


def test_two_watchers_try_five_times_between_them_and_then_tell_a_person(nx, agent, stream, tmp_path):
    (tmp_path / "outage").touch()
    taken = agent("n3/a", "--env", f"STANDIN_OUTAGE={tmp_path}/outage", "--prompt", "work", state="error")
    watches = [stream(*RECOVER, 0.03, "--on", "n3") for _ in range(2)]
    eventually(lambda: ("a", "gave-up") in actions(*watches), timeout=60)
    assert sorted(actions(*watches)) == [("a", "gave-up"), *[("a", "prompted")] * 5]
    assert taken() == ["work", *[GO_ON] * 5]
    nx("prompt", "a", "a person's try")
    (tmp_path / "outage").unlink()
    eventually(lambda: states(nx)["n3/a"], "idle")


def test_only_what_passes_by_itself_is_touched(nx, agent, stream):
    stopped = {"asking": "block", "login": "fail 401 invalid key; try again", "wrong": "fail 400 prompt is too long"}
    stopped |= {"typed": "fail", "limited": "limit Jan 1, 2099 3am (UTC)", "left": "exit 0", "cut": "exit 130"}
    alone = {}
    for name, order in stopped.items():
        alone[name] = agent(f"n3/{name}")
        nx("prompt", f"n3/{name}", order, code=None)
    nx("send", "--no-enter", "n3/typed", "half a thought")
    freed = agent("n3/freed", "--prompt", "limit Jan 1, 2020 3am (UTC)")
    watch = stream(*RECOVER, 0.1)
    eventually(lambda: actions(watch), [("freed", "prompted")])
    assert freed()[1:] == [GO_ON]
    assert {name: taken() for name, taken in alone.items()} == {name: [order] for name, order in stopped.items()}


def test_a_crashed_agent_is_resumed_and_prompted_only_in_the_middle_of_a_turn(nx, fleet, agent, stream):
    working, resting = agent("n3/working", "--prompt", "busy 100", state="busy"), agent("n3/resting", "--prompt", "hi")
    watch = stream(*RECOVER, 0.1)
    for pid, line in fleet.processes("n3").items():
        if "/.local/bin/claude" in line:
            os.kill(pid, signal.SIGKILL)
    wanted = [("resting", "resumed"), ("working", "prompted"), ("working", "resumed")]
    eventually(lambda: sorted(actions(watch)), wanted, timeout=30)
    assert (working(), resting()) == (["busy 100", GO_ON], ["hi"])
    assert nx("transcript", "working").out.startswith("> busy 100")
