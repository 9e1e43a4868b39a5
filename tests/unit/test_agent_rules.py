"""Finding an agent's process, reading rules files, and the command lines that they yield."""

import json

import pytest

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.classifier import classify
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.launch import resume_argv, start_argv
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.loading import load_agents
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.model import Evidence, Mark
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.process import find_agent

AGENTS = load_agents()
OWN = """\
agents:
  helper:
    process: helper$
    hooks: {Done: {state: idle}}
    rules:
      - {name: asks, state: Blocked, match: [Yes, '(?i)go on\\?']}
  Claude:
    rules:
      - {name: mine, state: busy, match: deploying}
"""


@pytest.fixture
def load(tmp_path):
    def load_text(text):
        path = tmp_path / "agents.yml"
        path.write_bytes(text.encode(errors="surrogateescape"))
        return load_agents(path)

    return load_text


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("claude --resume codex", "claude"),
        ("node --no-warnings -r ./x.js /usr/bin/claude", "claude"),
        ("node /usr/lib/node_modules/@anthropic-ai/claude-code/cli.js", "claude"),
        ("/usr/bin/python3.11 -I /home/u/bin/claude it's", "claude"),
        ("/home/u/.local/share/claude/versions/2.1.147", "claude"),
        ("node /opt/@openai/codex/bin/codex.js", "codex"),
        ("/opt/codex-x86_64-unknown-linux-musl", "codex"),
        ("node --max-old-space-size=8192 /usr/bin/gemini", "gemini"),
        ("vim claude", None),
        ("grep codex", None),
        ("node server.js claude", None),
        ("bash -lc claude ; sleep 9", None),
        ("/home/claude/bin/top", None),
        ("claude-monitor", None),
        ("/opt/tool/versions/1.2.3", None),
        ("", None),
    ],
)
def test_an_agent_is_known_by_its_program_and_never_by_an_argument(command, name):
    assert find_agent(["-bash", command], AGENTS) is AGENTS.get(name)


def test_an_agent_that_runs_another_owns_the_pane():
    assert find_agent(["codex", "claude -p hi"], AGENTS).name == "codex"


def test_without_a_process_neither_screen_nor_mark_counts():
    found = classify(Evidence(("bash",), "❯ 1. Yes\n  2. No", Mark("PermissionRequest", 0)), AGENTS)
    assert (found.agent, found.state) == (None, "absent")


@pytest.mark.parametrize("text", [OWN, "\ufeff" + OWN.replace("\n", " \r\n\r\n")])
def test_a_users_file_adds_agents_and_puts_rules_first(load, text):
    agents = load(text)
    assert classify(Evidence(("helper",), "GO ON?"), agents).state == "blocked"
    assert classify(Evidence(("helper",), "", Mark("Done", 1)), agents).state == "idle"
    assert classify(Evidence(("helper",), "", Mark("Done", 1801)), agents).state == "unknown"
    assert classify(Evidence(("claude",), "deploying\n❯ 1. Yes"), agents).rule == "mine"
    assert agents["claude"].rules[1:] == load_agents()["claude"].rules


def test_a_file_of_comments_changes_nothing(load):
    assert load("# later\n") == AGENTS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("- a", "must hold keys"),
        ("claude: {}", "claude is not a key"),
        ("agents: [", "line 1"),
        ("agents: \udcff", "invalid start byte"),
        ("agents: {new: {}}", "agents.new.process is missing"),
        ("agents:\n  claude: {}\n  Claude: {}", "'Claude' appears twice"),
        ("agents: {a b: {process: x}}", "only letters"),
        ("agents:\n  claude: {}\n  claude: {}", "line 3: the key 'claude' appears twice"),
        ("agents: {codex: {launch: {command: [c], resume: [-r]}}}", "contain {id}"),
        (OWN.replace("Blocked", "stuck"), "rules[0].state must be one of blocked"),
        (OWN.replace("deploying", "'a('"), "no regular expression"),
        (OWN.replace("deploying", "[]"), "is empty"),
        (OWN.replace("name: mine", "name: mine, within: 0"), "from 1 to 999"),
        (OWN.replace("name: asks", "name: asks, where: footer"), "needs an input section"),
        pytest.param("#" * 300_000, "larger than 256 KiB", id="huge"),
    ],
)
def test_a_wrong_file_is_refused_with_its_name_and_the_cause(load, text, cause):
    with pytest.raises(Invalid, match=r"agents\.yml") as error:
        load(text)
    assert cause in str(error.value)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(Invalid, match="No such file"):
        load_agents(tmp_path / "none.yml")


def test_claude_starts_with_hooks_for_one_run_and_the_prompt_as_text():
    program, flag, settings, *rest = start_argv(AGENTS["claude"], "mark {}".format, "--help {id}")
    assert [program, flag, *rest] == ["claude", "--settings", "--", "--help {id}"]
    assert json.loads(settings)["hooks"]["Stop"][0]["hooks"] == [{"type": "command", "command": "mark Stop"}]


def test_a_conversation_resumes_by_its_id_where_that_can_be_known(load):
    own = load("agents: {kit: {process: k, launch: {command: [k], resume: [-r, '{id}'], resume_latest: [-c]}}}")
    assert resume_argv(AGENTS["codex"], str) == ["codex", "--no-daemon", "resume", "{id}"]
    assert resume_argv(own["kit"]) == ["k", "-c"]


def test_an_agent_without_a_launch_section_cannot_be_started(load):
    with pytest.raises(Invalid, match="no launch section"):
        start_argv(load(OWN)["helper"])
