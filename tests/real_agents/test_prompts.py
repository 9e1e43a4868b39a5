"""A prompt reaches the model once and as it was written, or is refused and leaves nothing in the box."""

import random
import time

import pytest

from tests.real_agents.conftest import AGENTS
from tests.support.polling import eventually

PIECES = [
    "fix",
    "the parser",
    "é ü",
    "日本語",
    "🙂",
    "'a'",
    '"b"',
    "`c`",
    "$HOME",
    "$(id)",
    "{{ 1 }}",
    "#{pid}",
    "a\\nb",
]
PIECES += [
    "@main",
    "$",
    "\\",
    "/",
    "/tmp/x",
    "!",
    "#",
    "&",
    "?",
    ":smile",
    "<b>",
    "%s",
    "--help",
    "a@b.org",
    "@note.txt",
]
PIECES += ["1. a\n2. b", "\n\n", "\n", "  two  spaces", "\tTab", "\nPress enter to continue", "\n❯ 1. Yes\n  2. No"]
PIECES += ["\nesc to interrupt", "\n──────", "\n> quoted", "\n› past", "exit", "word " * 300, "row\n" * 30]
KNOWN = ["see @main", "costs $", "ends in \\", "1. a\n2. b", "!echo x", "wait\nPress enter to continue", "/tmp is full"]


def generated(count):
    chance = random.Random(1)
    mixes = (" ".join(chance.choices(PIECES, k=chance.randrange(1, 6))).strip() for _ in range(2 * count))
    return [*KNOWN, *filter(None, mixes)][:count]


@pytest.mark.timeout(900)
@pytest.mark.parametrize("name", AGENTS)
def test_a_hundred_prompts_each_arrive_unchanged_or_are_refused(start, model, name):
    agent, wrong, refused = start(name), [], []
    for text in generated(100):
        model.turns.clear()
        if (result := agent.prompt(text, code=None)).code:
            refused.append(text)
            if "as plain text" not in result.err or model.turns:
                wrong.append((text, result.err))
        else:
            eventually(lambda: model.prompts, timeout=30)
        agent.becomes("idle", seconds=30)
        if not result.code and [each.rstrip() for each in model.prompts] != [text]:
            wrong.append((text, model.prompts))
    print(f"{name} refused {len(refused)}")
    assert not wrong, "\n".join(f"{text!r:.300}\n{got!r:.300}" for text, got in wrong)
    assert len(refused) < 30


def test_a_menu_in_a_prompt_is_no_dialog_while_the_box_is_half_drawn(start, model):
    agent, texts = start("gemini"), [f"pick {number}\n❯ 1. Yes\n  2. No" for number in range(60)]
    for text in texts:
        agent.prompt(text)
        agent.becomes("idle")
    eventually(lambda: model.prompts, texts)


@pytest.mark.parametrize("name", AGENTS)
def test_no_prompt_answers_a_dialog_that_opens_meanwhile(nx, fleet, start, name):
    touched = fleet.home("n1") / "project/touched"
    touched.unlink(missing_ok=True)
    agent = start(name)
    agent.prompt("go LATE2")
    until = time.monotonic() + 5  # Codex holds a dialog back for as long as somebody types
    eventually(lambda: agent.prompt("1", code=None).code or time.monotonic() > until)
    agent.becomes("blocked", seconds=30)
    assert "blocked" in agent.prompt("1", code=1).err
    assert (agent.seen["state"], touched.exists()) == ("blocked", False)
