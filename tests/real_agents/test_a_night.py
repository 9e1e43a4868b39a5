"""nx watch --recover through an outage, a limit, a crash and a dialog."""

import pytest

from nx.unattended.stalls import GO_ON
from tests.real_agents.conftest import crash
from tests.real_agents.model import answer_to
from tests.support.polling import eventually

SUBSCRIPTION = ("--env", "ANTHROPIC_API_KEY=", "--env", "CLAUDE_CODE_OAUTH_TOKEN=dummy")


@pytest.mark.timeout(400)
@pytest.mark.parametrize("name", ["claude", "codex"])
def test_the_work_goes_on_and_the_dialog_is_left_alone(nx, fleet, model, start, stream, name):
    touched = fleet.home("n1") / "project/touched"
    touched.unlink(missing_ok=True)
    agent, watch = start(name, "a", *SUBSCRIPTION), stream("watch", "--recover", "--recover-after", 2)

    def goes_on(after, seconds=60):
        eventually(
            lambda: f"prompted to go on after {after}" in str(watch.lines) or watch.lines[-4:], True, timeout=seconds
        )
        agent.wait("idle")
        assert nx("transcript", "--last", "a").out == answer_to(GO_ON) + "\n"

    agent.prompt("one FAIL529")
    goes_on("a failure")
    agent.prompt("two LIMIT5")
    agent.becomes("over-limit")
    if name == "claude":  # with a subscription it goes on by itself, and must not be prompted as well
        eventually(lambda: "usage limit has" in model.prompts[-1], timeout=150)
        agent.wait("idle")
    else:
        goes_on("its limit", 150)
    agent.prompt("three LATE60")
    eventually(lambda: "three LATE60" in model.prompts and "three" in nx("transcript", "a").out)
    crash(fleet, name)
    goes_on("a crash")
    assert [each for each in model.turns[-1].prompts if each[:3] in ("one", "two", "thr")][-1].startswith("three")
    asked = agent.turn("four TOUCH", code=1)
    nx("wait", "--quiet", 6, "--timeout", 7, "a", code=None)
    assert (agent.seen["dialog"], touched.exists(), model.prompts.count(GO_ON)) == (
        asked["dialog"],
        False,
        2 if name == "claude" else 3,
    )
