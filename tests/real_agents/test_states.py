"""The states of the real agents, as they come about."""

import re
import subprocess

import pytest

from tests.real_agents.conftest import AGENTS, crash
from tests.support.polling import eventually


@pytest.mark.parametrize("columns", [60, 80, 200])
@pytest.mark.parametrize("name", AGENTS)
def test_each_state_is_seen_at_any_width(nx, start, name, columns):
    agent = start(name, "a", "--size", f"{columns}x{24 if columns < 200 else 50}")
    agent.wait("idle")
    nx("send", "--no-enter", "a", "half a thought")
    agent.becomes("user-typing")
    agent.press(*["BSpace"] * 14)
    agent.becomes("idle")
    agent.prompt("go SLOW4")
    agent.becomes("busy")
    nx("send", "--no-enter", "a", "x")
    states = []
    eventually(lambda: states.append(agent.seen["state"]) or "Sentence 5" in nx("peek", "-n", 99, "a").out, timeout=60)
    assert set(states[:-1]) <= {"busy"}
    agent.press("BSpace")
    agent.becomes("idle")
    asked = agent.turn("go TOUCH", code=1)
    assert (asked["state"], "touch touched" in asked["subject"]) == ("blocked", True)
    nx("answer", "a", "reject" if name == "opencode" else "no")
    agent.becomes("idle")
    for order, state in (("FAIL400", "error"), ("FAIL401", "blocked")):
        ended = agent.turn(f"go {order}", code=1)
        assert (ended["state"], ended["answer"]) == (state, None)
        assert state != "error" or "The model has failed" in ended["reason"]


@pytest.mark.parametrize("name", ["claude", "codex", "gemini"])
def test_a_failed_turn_is_no_success_and_the_newest_failure_counts(start, name):
    agent = start(name)
    passing = {"FAIL500": "error", "FAIL529": "error", "FAIL429": "over-limit"}
    for order, state in passing.items() if name != "gemini" else ():  # it never stops trying
        assert agent.turn(f"go {order}", code=1)["state"] == state
        if agent.seen["dialog"]:
            agent.nx("answer", "a", "stop")
    assert agent.turn("go FAIL401", code=1)["state"] == "blocked"
    agent.nx("send", "--no-enter", "a", "go LIMIT")
    eventually(lambda: agent.seen["draft"], "go LIMIT")
    eventually(lambda: agent.press("Enter") or not agent.seen["draft"])
    agent.becomes("over-limit")


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_a_limit_ends_at_its_time(start, name):
    subscription = ("--env", "ANTHROPIC_API_KEY=", "--env", "CLAUDE_CODE_OAUTH_TOKEN=dummy")
    agent = start(name, "a", *subscription)
    ended = agent.turn("go LIMIT5", code=1)
    assert (ended["state"], bool(ended["resets_at"])) == ("over-limit", True)
    agent.prompt("too soon", code=1)
    if agent.seen["dialog"]:
        agent.nx("answer", "a", "stop")
    agent.becomes("idle")


@pytest.mark.parametrize("name", ["claude", "gemini", "opencode"])
def test_a_question_is_answered_by_its_words_and_only_while_it_is_the_one_that_was_seen(nx, model, start, name):
    agent = start(name)
    first = agent.turn("go ASK", code=1)
    assert (first["question"], first["options"][1]) == (
        "Which colour should the button be?",
        {"number": 2, "label": "Blue", "detail": "Cool"},
    )
    assert "none of the options" in nx("answer", "a", "green", code=2).err
    assert nx("answer", "a", "blue").out == "Answered n1/a: Blue\n"
    agent.wait("idle")
    assert "Blue" in str(model.turns[-1].results)
    agent.turn("go ASK", code=1)
    assert "has gone" in nx("answer", "--dialog", first["dialog"], "a", "red", code=1).err
    assert agent.seen["state"] == "blocked"


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_a_long_answer_is_waited_for_and_can_be_read_and_searched(nx, start, name):
    agent = start(name, "a", "--size", "80x24")
    assert agent.turn("go SLOW10")["answer"].count("Sentence") == 20
    assert nx("transcript", "a").out.count("Sentence") == 20
    assert nx("grep", "Sentence [0-9]+ of").out.split("\n")[:-1] == [
        f"n1/a:Sentence {number} of the slow answer." for number in range(20)
    ]


def test_a_killed_codex_works_no_more(nx, fleet, model, start):
    agent = start("codex")
    agent.turn("go SLEEP77", code=1)
    nx("answer", "a", 1)

    def running(pattern):
        return any(re.search(pattern, line) for line in fleet.processes("n1").values())

    eventually(lambda: running("^sleep 77"))
    nx("kill", "a")
    assert not running("^sleep 77|/bin/codex")


def test_claude_is_idle_after_an_escape_and_takes_no_prompt_in_its_agents_view(start):
    agent = start("claude")
    agent.prompt("go SLOW")
    agent.becomes("busy")
    eventually(lambda: "Sentence 1" in agent.nx("peek", "a").out)
    agent.press("Escape")
    agent.becomes("idle", seconds=10)
    eventually(lambda: agent.press("Left") or "new session" in agent.nx("peek", "a").out)
    assert "no input box of its conversation" in agent.prompt("hello", code=1).err


@pytest.mark.parametrize("name", ["claude", "gemini"])
def test_background_work_shows(nx, start, name):
    agent = start(name)
    if agent.turn("go BACKGROUND", code=None)["state"] == "blocked":
        nx("answer", "a", 1)
    agent.becomes("working-background", seconds=30)


@pytest.mark.parametrize(("name", "choice"), [("claude", "yes"), ("codex", "trust"), ("gemini", "trust folder")])
def test_a_new_folder_is_trusted_by_an_answer(nx, start, tmp_path, name, choice):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    agent = start(name, "a", "--dir", tmp_path)
    agent.wait("blocked")
    nx("answer", "a", choice)
    agent.wait("idle")


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_each_of_two_queued_prompts_gets_its_own_answer(start, stream, name):
    agent = start(name)
    first = stream("prompt", "--wait", "--json", "a", "go SLOW4")
    eventually(lambda: "Sentence 1" in agent.nx("peek", "-n", 99, "a").out, timeout=60)
    assert agent.turn("second")["answer"] == "Answer to second."
    assert (first.finish(), "Sentence 7" in first.lines[0]) == (0, True)


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_after_a_persons_no_a_crashed_agent_is_resumed_but_not_prompted(nx, fleet, model, start, stream, name):
    agent, watch = start(name), stream("watch", "--recover", "--recover-after", 1)
    agent.turn("go TOUCH", code=1)
    nx("answer", "a", "no")
    eventually(lambda: "Interrupted" in nx("transcript", "a").out and agent.seen["state"], "idle")
    eventually(lambda: any((record / "conversation").exists() for record in fleet.records("n1")))
    crash(fleet, name)
    watch.await_line("was resumed", timeout=30)
    nx("wait", "--quiet", 4, "a")
    assert agent.turn("hello")["answer"] == "Answer to hello."
    assert not [prompt for prompt in model.prompts if "cut off" in prompt]
