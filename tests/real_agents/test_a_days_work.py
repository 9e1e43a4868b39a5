"""From the start of each real agent to its restore."""

import pytest

from tests.real_agents.conftest import AGENTS
from tests.real_agents.model import answer_to
from tests.support.polling import eventually

ALLOW = {"claude": "yes", "codex": "yes proceed", "gemini": "allow once", "opencode": "allow once"}


def has_noted(fleet, count):
    return lambda: sum((record / "conversation").exists() for record in fleet.records("n1")) == count


@pytest.mark.core
@pytest.mark.parametrize("name", AGENTS)
def test_it_is_prompted_blocked_answered_read_and_resumed(nx, fleet, model, start, name):
    touched = fleet.home("n1") / "project/touched"
    touched.unlink(missing_ok=True)
    agent = start(name)
    asked = agent.turn("go TOUCH", code=1)
    assert (asked["state"], "touch touched" in asked["subject"], touched.exists()) == ("blocked", True, False)
    nx("answer", "--dialog", asked["dialog"], agent.address, ALLOW[name])
    agent.wait("idle")
    assert (nx("transcript", "--last", agent.address).out, touched.exists()) == ("The tool is done.\n", True)
    eventually(has_noted(fleet, 1))
    fleet.kill_tmux_servers()
    nx("restart", "--force", agent.address)
    assert agent.turn("and then")["answer"] == answer_to("and then")
    assert model.turns[-1].prompts == ["go TOUCH", "and then"]


@pytest.mark.parametrize("name", AGENTS)
def test_two_in_one_directory_each_keep_their_conversation(nx, fleet, model, start, name):
    first, second, fresh = start(name, "a", "--prompt", "apples"), start(name, "b"), start(name, "c")
    first.wait("idle")
    assert nx("transcript", "--last", "a").out == answer_to("apples") + "\n"
    asked = second.turn("pears TOUCH", code=1)
    nx("answer", "b", asked["options"][-1]["number"])
    second.wait("idle")
    fresh.wait("idle")
    eventually(has_noted(fleet, 2))
    nx("snapshot")
    fleet.kill_tmux_servers()
    eventually(lambda: not any(name in line for line in fleet.processes("n1").values()), timeout=30)
    nx("restore")
    for agent, before in ((first, ["apples"]), (second, ["pears TOUCH"]), (fresh, [])):
        assert agent.turn("go on")["answer"] == answer_to("go on")
        assert [each for each in model.turns[-1].prompts if not each.startswith("[")] == [*before, "go on"]
    nx("restart", "--force", "a")
    first.turn("once more")
    assert (model.turns[-1].prompts, model.prompts.count("apples")) == (["apples", "go on", "once more"], 1)
    said = [line for line in nx("transcript", "a").out.split("\n") if line]
    assert said == [line for each in ("apples", "go on", "once more") for line in (f"> {each}", answer_to(each))]
