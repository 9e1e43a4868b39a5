"""Screens and their states. The composed ones are model-labelled."""

import contextlib
import random
import re
from datetime import UTC, datetime

import pytest

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid
from ansible_collections.nexus.fleet.plugins.module_utils.model import OwnStatus
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.classifier import classify
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.dialogs import choose
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.loading import load_agents
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.model import Evidence, Mark
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.resets import reset_time
from tests.support.inputs import inputs

# No screen tells these: the process, the clock or the agent's own file does.
UNTOLD = re.compile(r"^absent|background--codex.*shell|limit-has-reset|claude.*streaming-with-draft")
SAMPLES = [path for path in inputs("*agent-screens/*--*") if not UNTOLD.search(path.name)]
RULE = "─" * 60
MENU = " Do you want to proceed?\n ❯ 1. Yes\n   2. No"
SPINNER = "✢ Mulling… (4s · ↑ 31 tokens)"
DONE = "● Done.\n\n✻ Brewed for 2m"
LIMIT = "  ⎿ \xa0You've hit your weekly limit · resets Mar 3, 9am (Europe/Oslo)"
INTERRUPTED = "● Bash(make)\n  ⎿ \xa0Interrupted · What should Claude do instead?"
CODEX_MENU = "  Run this?\n\n  $ make\n\n› 1. Go on\n  2. Stop"
CODEX_WORKING = "• Reading files (1m 02s • esc to interrupt)"
CODEX_LIMIT = "■ You've hit your usage limit. Buy credits or try\nagain at Mar 3rd, 2027 9:05 AM."
GEMINI_MENU = f"╭{RULE}╮\n│ Allow execution of [ls]?  │\n│   │\n│ ● 1. Allow once │\n│   2. No │\n╰{RULE}╯"


def claude(above="", typed="", footer="? for shortcuts"):
    return f"{above}\n\n{RULE}\n❯\xa0{typed}\n{RULE}\n  {footer}\n"


def codex(above="", typed="Ask Codex to do anything", footer="98% context left"):
    return f"{above}\n\n› {typed}\n\n  {footer}\n"


def gemini(above="", typed="  Type your message or @path/to/file"):
    return f"{above}\n\n╭{RULE}╮\n│ > {typed}    │\n╰{RULE}╯\n~/app   no sandbox   auto\n"


def opencode(above="", typed="", footer="ctrl+p commands"):
    return f"{above}\n\n  ┃\n  ┃  {typed}\n  ┃\n  ┃  Build · model\n  ╹▀▀▀▀\n   {footer}\n"


def opencode_failure(message):
    return opencode(f"  ┃\n  ┃  go\n  ┃\n\n  ┃\n  ┃  \x1b[38;5;8m{message}\x1b[0m\n  ┃\n\n     ▣  Build · model")


def quoted(text, bullet="●"):
    return f"{bullet} It shows:\n" + "\n".join("  " + row for row in text.split("\n"))


def verdict(agent, screen, mark=None):
    return classify(Evidence((agent,), screen, mark), load_agents())


# agent: [(state, rule, screen)]
SCREENS = {
    "claude": [
        ("blocked", "menu", f"● Edit(a.py)\n{RULE}\n{MENU}"),
        ("blocked", "menu", f"{RULE}\n Pick a flavour\n   1. Salt\n ❯ 2. Sweet"),
        ("blocked", "menu", f"{RULE}\n❯ 1. Salt\n     Plain\n  2. Type something.\n{RULE}\n  3. Chat about this"),
        ("blocked", "menu", f"╭{RULE}╮\n│ Trust it?  │\n│ ❯ 1. Yes │\n│   2. No │\n╰{RULE}╯"),
        ("blocked", "menu", claude(DONE) + MENU),
        ("blocked", "menu", f"{quoted(claude())}\n{SPINNER}\n{MENU}" + "\n" * 200),
        ("blocked", "menu", f"{LIMIT}\n What do you want to do?\n ❯ 1. Stop and wait for limit to reset\n   2. Pay"),
        ("blocked", "question", f"{RULE}\n Do you want to create a.py?\n   1. Yes"),
        ("blocked", "dialog-keys", f"{RULE}\n A new folder\n ❯ No, exit\n   Yes\n\n Enter to confirm · Esc to cancel"),
        ("blocked", "dialog-keys", "❯\n Login successful. Press Enter to continue…"),
        ("blocked", "login", claude("❯ hi\n  ⎿ \xa0Invalid API key · Please run /login")),
        ("blocked", "login-footer", claude(footer="? for shortcuts      Not logged in · Run /login")),
        ("over-limit", "limit", claude(f"❯ go\n{LIMIT}\n     /upgrade for more\n\n✻ Baked for 0s")),
        ("over-limit", "limit", claude("  ⎿  5-hour limit reached ∙ resets 2pm")),
        ("over-limit", "limit", claude("● You’re out of extra usage · resets 4pm")),
        ("blocked", "dialog-above-draft", claude(f"{MENU}\n  Send or clear your message to answer", "and")),
        ("over-limit", "api-limit", claude("❯ go\n\n∷ API Error: Request rejected (429) · Try again later.")),
        ("over-limit", "limit", claude(f"∷ API Error: 401 · Please run /login\n❯ go\n{LIMIT}")),
        ("error", "error", claude("❯ go\n\n∷ API Error: 529 Overloaded")),
        ("idle", "empty-input", claude(f"∷ API Error: 529 Overloaded\n❯ go\n{DONE}")),
        ("idle", "agents-view", claude("  Needs input", "describe a task for a new session")),
        ("busy", "agents-view-working", claude("  Working\n❯ ✽ a task", "describe a task for a new session")),
        ("over-limit", "limit-footer", claude(footer="Usage limit reached · continuing automatically at 3pm")),
        ("over-limit", "limit-in-place-of-input", f"{DONE}\n{RULE}\nYou've hit your limit\n{RULE}"),
        ("busy", "spinner", claude(f"{DONE}\n❯ more\n· Musing…")),
        ("busy", "spinner", claude(f"{LIMIT}\n❯ again\n{SPINNER}", footer="2 shells")),
        ("busy", "spinner", claude(SPINNER + "\n     ◻ a task" * 14)),
        ("busy", "spinner", claude("* Compacting conversation… (esc to interrupt)")),
        ("busy", "spinner", f"❯ go\n{SPINNER}\n{RULE}\n{RULE}"),
        ("busy", "spinner", claude("✶ Running the tests (unit)… (3s)")),
        ("busy", "tool-running", claude("  ⎿  API Error (529) · Retrying in 4 seconds… (attempt 3/10)")),
        ("busy", "interrupt-hint", claude("● Half an ans", footer="⏵⏵ accept edits on · esc to interrupt")),
        ("busy", "queued-messages", claude(typed="Press up to edit queued messages")),
        ("user-typing", "draft", claude(DONE, "fix it", "1 shell")),
        ("user-typing", "draft", claude(DONE, "1. first")),
        ("user-typing", "draft", claude(DONE, "\n  on the second row")),
        ("user-typing", "draft", claude(DONE, "\x1b[7mx\x1b[0m")),
        ("user-typing", "draft", claude(DONE, "\x1b[38;2;2;2;2mdark\x1b[39m")),
        ("user-typing", "draft", claude(DONE, "/re\x1b[7mv\x1b[0;2miew\x1b[0m")),
        ("user-typing", "draft", claude(INTERRUPTED, "look:\n  ❯ 1. Yes\n    2. No\n  Esc to cancel")),
        ("working-background", "background-summary", claude("✻ Baked for 3s · 1 monitor still running")),
        ("working-background", "background-summary", claude("✻ Waiting for 2 background agents to finish")),
        ("working-background", "background-footer", claude(DONE, footer="⏵⏵ auto mode on · 3 shells · ↓ to manage")),
        ("working-background", "background-footer", claude(DONE, footer="◯ audit  ▰▰▱ 1/2 · 9s · ↓ 7k tokens")),
        ("idle", "empty-input", claude('● It said "Login expired · Please run /login" earlier.')),
        ("idle", "empty-input", claude("✻ Baked for 3s · done at ten past…")),
        ("idle", "interrupted", claude(INTERRUPTED)),
        ("idle", "empty-input", claude(DONE, "\x1b[7mr\x1b[0;2mun the tests\x1b[0m")),
        ("idle", "empty-input", claude(DONE, "\x1b[38;5;246mrun the tests\x1b[39m")),
        ("idle", "empty-input", claude(typed='Try "fix lint errors"')),
        ("idle", "empty-input", f"╭{RULE}╮\n│ >      │\n╰{RULE}╯\n  ? for shortcuts"),
        ("idle", "empty-input", claude(quoted(f"{MENU}\n Esc to cancel"))),
        (
            "idle",
            "empty-input",
            claude(quoted(f"{SPINNER}\nYou've hit your limit · resets 3am\n2 shells still running")),
        ),
        ("idle", "empty-input", claude(f"{LIMIT}\n❯ again\n{SPINNER}\n{DONE}")),
        ("idle", "empty-input", claude(f"✻ Baked for 3s · 1 shell still running\n{DONE}")),
        ("idle", "empty-input", claude("● Login expired · Please run /login\n❯ /login\n  ⎿  Login successful")),
        ("idle", "empty-input", claude(DONE, footer="You've used 91% of your weekly limit · resets 3am")),
        ("idle", "empty-input", claude(f"{DONE}\n● How is Claude doing this session? (optional)\n  1: Bad  2: Fine")),
        ("unknown", "no-rule", ""),
        ("unknown", "no-rule", "❯ a past prompt\n● Something never seen"),
    ],
    "codex": [
        ("blocked", "menu", f"› build it\n\n{CODEX_MENU}"),
        ("blocked", "menu", "  Update?\n  1. Now\n› 2. Skip"),
        (
            "blocked",
            "dialog-keys",
            "  Name the branch\n› Type your answer\n\n  enter to submit answer | esc to interrupt",
        ),
        ("blocked", "login", codex("■ Your access token could not be refreshed. Please sign in again.")),
        ("over-limit", "limit", codex(f"■ unexpected status 401 Unauthorized\n\n› go\n\n{CODEX_LIMIT}")),
        ("error", "error", codex("› go\n\n■ We are experiencing high demand")),
        ("starting", "startup", "› go\n\n  Waiting for startup  · esc cancel"),
        ("busy", "interrupt-hint", codex("• Half an ans", footer="← for agents · esc to interrupt")),
        ("user-typing", "draft", f"{RULE}\n› 1. a\n  2. b\n\n  Press enter to continue\n{RULE}\n  a model · ~/app"),
        ("busy", "working", codex(f"{CODEX_WORKING} · 1 background terminal running\n  └ make")),
        ("busy", "working", codex(f"{CODEX_WORKING}\n\n• Queued follow-up inputs\n  ↳ next")),
        ("busy", "working", "› go\n\nWorking (3s • Esc to interrupt)"),
        ("user-typing", "draft", codex(typed="1. first")),
        ("user-typing", "draft", codex(typed="\n  second row")),
        ("working-background", "background-terminals", codex("  2 background terminals running · /ps to view")),
        ("working-background", "background-footer", codex(footer="1 background terminal running")),
        ("idle", "empty-input", codex(typed="\x1b[2mA hint in new words\x1b[0m")),
        ("idle", "empty-input", codex(quoted(f"{CODEX_MENU}\n{CODEX_WORKING}", "•"))),
        ("idle", "empty-input", codex(f"{CODEX_LIMIT}\n› again\n{CODEX_WORKING}\n• Done.")),
        ("unknown", "no-rule", "› a past prompt\n\n• An answer"),
    ],
    "gemini": [
        ("blocked", "menu", f"╭{RULE}╮\n│ > list files │\n╰{RULE}╯\n{GEMINI_MENU}"),
        ("blocked", "dialog-keys", "│ Your answer │\n│ Enter to submit · Esc to cancel │"),
        ("blocked", "waiting", gemini("⠏ Waiting for user confirmation...")),
        ("blocked", "confirmation-above-input", gemini(GEMINI_MENU)),
        ("over-limit", "limit", gemini("✕ [API Error: You have exhausted your daily quota on this model.]")),
        ("over-limit", "limit-dialog", f"╭{RULE}╮\n│ Usage limit reached for a model. │\n│ ● 1. Keep trying │"),
        ("blocked", "login", gemini('✕ [API Error: {"error":{"code":401}}]')),
        ("error", "error", gemini("✕ [API Error: Internal error]")),
        ("starting", "resuming", "⠋ Resuming session..."),
        ("busy", "spinner", gemini("⠼ Reading the code (esc to cancel, 7s)\n\nUsing: 1 GEMINI.md file")),
        ("user-typing", "draft", gemini(typed="fix it")),
        ("working-background", "background-shells", gemini("1 GEMINI.md file | 1 Background process")),
        ("idle", "empty-input", gemini(quoted(GEMINI_MENU, "✦"))),
        ("idle", "empty-input", f"✦ Done.\n{'▀' * 60}\n *   Type your message or @path/to/file\n{'▄' * 60}\n ~/app"),
        ("unknown", "no-rule", f"╭{RULE}╮\n│ > a past prompt │\n╰{RULE}╯\n✦ An answer"),
    ],
    "opencode": [
        ("blocked", "permission", "  ┃  $ ls\n  ┃\n  ┃   Allow once   Allow always   Reject  ⇆ select\n  ┃"),
        (
            "blocked",
            "dialog-keys",
            "  ┃  Which?\n  ┃  1. This\n  ┃  2. That\n  ┃  ↑↓ select  enter submit  esc dismiss",
        ),
        ("blocked", "login", opencode_failure("invalid x-api-key")),
        ("over-limit", "limit", opencode_failure("This request would exceed your rate limit")),
        ("error", "error", opencode_failure("Overloaded")),
        ("busy", "interrupt-hint", opencode(typed="and", footer="⬝⬝⬝⬝  esc interrupt")),
        ("user-typing", "draft", opencode(typed="one\n  ┃\n  ┃  two")),
        ("idle", "empty-input", opencode("  ┃\n  ┃  my api key\n  ┃\n\n     ▣  Build · model")),
    ],
}
CASES = [(agent, *case) for agent, cases in SCREENS.items() for case in cases]
composed = pytest.mark.parametrize(
    ("agent", "state", "rule", "screen"), CASES, ids=[f"{case[0]}-{case[2]}-{n}" for n, case in enumerate(CASES)]
)


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)
def test_a_screen_file_gets_its_label(path):
    state, agent = re.match(r"(.+?)--(\w+)", path.name).groups()
    screen = path.read_text(encoding="utf-8")
    assert verdict(agent, screen).state == verdict(agent, screen.replace("\xa0", " ")).state == state


@composed
def test_a_composed_screen_fires_its_rule(agent, state, rule, screen):
    for form in (
        screen,
        screen.replace("\xa0", " "),
        screen.replace("\n", "  \r\n"),
        screen.replace("\n", "\x1b[0m\n"),
    ):
        found = verdict(agent, form)
        assert (found.state, found.rule) == (state, rule), form


def test_every_shipped_rule_has_a_screen():
    shipped = {
        (agent.name, rule.name)
        for agent in load_agents().values()
        for rule in agent.rules
        if rule.where != "title" and not rule.just_resumed
    }
    assert shipped <= {(agent, rule) for agent, _, rule, _ in CASES}


@pytest.mark.parametrize(
    ("above", "state"),
    [
        ("--- restarted by nx ---\n\n  ? for shortcuts", "starting"),
        (" ▝▜▄  Gemini CLI v1\n" + "a tip\n" * 12, "starting"),
        (" ▝▜▄  Gemini CLI v1\n > go\n✦ Done.", "idle"),
        ("  the end of a long answer\n" * 12, "idle"),
    ],
)
def test_a_resumed_gemini_is_starting_until_it_shows_its_conversation(above, state):
    def seen(command, age):
        return classify(Evidence((command,), gemini(above), age=age), load_agents()).state

    assert (seen("gemini --resume 1", 5), seen("gemini", 5), seen("gemini --resume 1", 90)) == (state, "idle", "idle")


@composed
def test_noise_in_history_never_changes_the_verdict(agent, state, rule, screen):
    if state == "unknown":
        screen = "Something never seen\n" * 40
    generator = random.Random(screen)
    rows = [row for other in SCREENS[agent] for row in other[2].split("\n")]
    bullet = {"claude": "●", "codex": "•", "gemini": "✦", "opencode": "    "}[agent]
    for _ in range(20):
        noise = "\n".join(generator.choices(rows, k=generator.randrange(1, 40)))
        found = verdict(agent, f"{quoted(noise, bullet)}\n{bullet} That was all.\n\n{screen}")
        assert (found.state, found.rule) == (state, rule), noise


@pytest.mark.parametrize(
    ("agent", "screen", "question"),
    [
        ("claude", MENU, "Do you want to proceed?"),
        ("claude", "❯ why?\n Pick one\n   1. Is it this?\n ❯ 2. That", "Pick one"),
        ("codex", CODEX_MENU, "Run this?"),
        ("gemini", GEMINI_MENU, "Allow execution of [ls]?"),
    ],
)
def test_a_blocked_agent_shows_its_question(agent, screen, question):
    assert verdict(agent, screen).question == question


@pytest.mark.parametrize(
    ("agent", "screen", "resets"),
    [
        ("claude", claude(LIMIT), "Mar 3, 9am (Europe/Oslo)"),
        ("claude", claude("  ⎿  Weekly limit reached · resets 10am · /upgrade"), "10am"),
        ("claude", claude("  ⎿  You've hit your limit"), None),
        ("codex", codex(CODEX_LIMIT), "Mar 3rd, 2027 9:05 AM"),
        ("gemini", gemini("✕ You have exhausted your capacity. Your quota will reset after 2h5m."), "2h5m"),
    ],
)
def test_a_limit_shows_when_it_resets(agent, screen, resets):
    assert verdict(agent, screen).resets == resets


def test_a_draft_is_reported_while_the_agent_works():
    found = verdict("claude", claude(SPINNER, "and then\n  this"))
    assert (found.state, found.line, found.draft) == ("busy", SPINNER, "and then\nthis")


@pytest.mark.parametrize(
    ("screen", "event", "age", "state", "seconds"),
    [
        (claude(DONE), "UserPromptSubmit", 1, "busy", None),
        (claude(DONE), "PostToolUse", 31, "idle", None),
        (claude(INTERRUPTED), "UserPromptSubmit", 1, "idle", None),
        (claude(INTERRUPTED, footer="1 shell"), "PostToolUse", 1, "working-background", None),
        (claude(f"{INTERRUPTED}\n❯ try again"), "UserPromptSubmit", 1, "busy", None),
        (claude(DONE), "Notification", 1, "idle", None),
        (claude(DONE), "Stop", 9000, "idle", 9000),
        (claude(DONE), "NewEvent", 1, "idle", None),
        (claude(SPINNER), "PermissionRequest", 1, "busy", None),
        (claude(SPINNER), "Stop", 1, "busy", None),
        (claude(LIMIT), "StopFailure", 5, "over-limit", 5),
        (MENU, "PermissionRequest", 70, "blocked", 70),
        ("never seen", "PermissionRequest", 9000, "blocked", 9000),
        ("never seen", "PostToolUse", 1, "busy", None),
        ("never seen", "Stop", 1, "unknown", None),
    ],
)
def test_a_mark_fills_only_the_gaps_of_the_screen(screen, event, age, state, seconds):
    found = verdict("claude", screen, Mark(event, age))
    assert (found.state, found.seconds) == (state, seconds)


@pytest.mark.parametrize("event", load_agents()["claude"].hooks)
def test_no_mark_hides_a_question_a_limit_or_a_draft(event):
    for state, _, screen in SCREENS["claude"]:
        if state in ("blocked", "over-limit", "user-typing"):
            assert {verdict("claude", screen, Mark(event, age)).state for age in (0, 9000)} == {state}


@pytest.mark.parametrize(
    ("agent", "screen", "title", "state"),
    [
        ("codex", codex("• Half", "and"), "⠇ a task | app", "busy"),
        ("codex", "never seen", "[ ! ] Action Required | app", "blocked"),
        ("codex", codex(), "Action Required | app", "idle"),
        ("gemini", gemini(), "✦  Working… (app)", "busy"),
        ("gemini", "never seen", "✋  Action Required (app)", "blocked"),
        ("gemini", GEMINI_MENU, "✦  Working… (app)", "blocked"),
    ],
)
def test_the_title_tells_what_the_screen_does_not(agent, screen, title, state):
    assert classify(Evidence((agent,), screen, title=title), load_agents()).state == state


@pytest.mark.parametrize(
    ("screen", "status", "state"),
    [(claude("  Half", "and"), "busy", "busy"), (claude(DONE), "idle", "idle"), ("never seen", "waiting", "blocked")],
)
def test_claudes_own_status_outranks_a_mark(screen, status, state):
    evidence = Evidence(("claude",), screen, Mark("UserPromptSubmit", 1), status=OwnStatus(status, 0), now=9)
    assert classify(evidence, load_agents()).state == state


@pytest.mark.parametrize(
    ("words", "same_day", "moment"),
    [
        ("9:39 AM", True, "2027-01-02T07:40"),
        ("9:39 AM", False, "2027-01-03T07:40"),
        ("12am (UTC)", False, "2027-01-03T00:01"),
        ("Mar 3, 9am (Europe/Oslo)", False, "2027-03-03T08:01"),
        ("Mar 3rd, 2027 9:05 PM", True, "2027-03-03T19:06"),
        ("2027-02-01 at 00:00 UTC", False, "2027-02-01T00:01"),
        ("2h5m", False, "2027-01-02T12:05"),
        ("in 2 days 3 hours", True, "2027-01-04T13:00"),
        ("later", True, None),
        ("Feb 31, 9am", True, None),
        ("9am (No/Where)", True, None),
    ],
)
def test_a_reset_is_read_in_the_zone_that_it_names_or_the_nodes(words, same_day, moment):
    found = reset_time(words, datetime.fromisoformat("2027-01-02T10:00Z").timestamp(), 7200, same_day)
    assert (found and datetime.fromtimestamp(found, UTC).isoformat()[:16]) == moment


@pytest.mark.parametrize(
    ("choice", "number"),
    [("yes", 1), (" 3 ", 3), ("NO", 3), ("yes, and don't", 2), ("ask again", 2), ("4", None), ("", None), ("ye", None)],
)
def test_a_choice_is_a_number_or_the_words_of_one_option(choice, number):
    dialog = verdict(
        "claude", " Go on?\n ❯ 1. Yes\n   2. Yes, and don't ask again for 4 files, no\n   3. No, stop"
    ).dialog
    with contextlib.nullcontext() if number else pytest.raises(Invalid):
        assert choose(dialog, choice).number == number


def test_any_dialog_is_read_back_as_it_was_drawn():
    chance = random.Random(1)
    words = ["run", "1.", "2)", "why?", "Yes", "é日", "$", ">", "No,", "/a/b"]
    for _ in range(200):
        command = ["x " + " ".join(chance.choices(words, k=3)) for _ in range(chance.randrange(1, 4))]
        labels = ["Do " + " ".join(chance.choices(words, k=2)) for _ in range(chance.randrange(2, 12))]
        at = chance.randrange(len(labels))
        options = [f" {'❯' if n == at else ' '} {n + 1}. {label}" for n, label in enumerate(labels)]
        rows = ["● Bash(x)", RULE, *(f" {row}" for row in [*command, "Do you want to proceed?"]), *options]
        dialog = verdict("claude", "\n".join(rows)).dialog
        assert (dialog.question, dialog.subject, dialog.selected) == (
            "Do you want to proceed?",
            "\n".join(command),
            at + 1,
        )
        assert [option.label for option in dialog.options] == labels
