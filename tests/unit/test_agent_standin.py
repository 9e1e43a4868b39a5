"""The stand-in agent in a real tmux, read by the classifier."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.classifier import classify
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.launch import resume_argv, start_argv
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.loading import load_agents
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.model import Evidence
from tests.support import agent_standin
from tests.support.polling import eventually

CLAUDE = load_agents()["claude"]


class Pane:
    def __init__(self, home):
        self.home = home
        (home / "claude").symlink_to(agent_standin.__file__)

    def tmux(self, *words):
        env = {"PATH": os.environ["PATH"], "TMUX_TMPDIR": str(self.home), "STANDIN_LOG": str(self.home / "prompts")}
        argv = ["tmux", "-u", "-f", os.devnull, *words]
        return subprocess.run(argv, env=env, cwd=self.home, capture_output=True, encoding="utf-8").stdout

    def start(self, argv):
        self.tmux("new", "-d", sys.executable, str(self.home / "claude"), *argv[1:])

    def verdict(self):
        screen = self.tmux("capture-pane", "-p", "-e", "-J", "-S", "-25")
        return classify(Evidence((f"python {self.home}/claude",), screen), load_agents())

    def reaches(self, state):
        eventually(lambda: self.verdict().state, state)

    def logged(self, name, key):
        path = self.home / name
        return [json.loads(row)[key] for row in path.read_text().splitlines()] if path.exists() else []


@pytest.fixture
def pane():
    # A socket's path must be short.
    with tempfile.TemporaryDirectory() as home:
        pane = Pane(Path(home))
        yield pane
        pane.tmux("kill-server")


def log_event(_event):
    return "cat >> events"


@pytest.mark.parametrize(
    ("prompt", "state"), [("busy 60", "busy"), ("limit", "over-limit"), ("background", "working-background")]
)
def test_a_first_prompt_puts_it_in_that_state(pane, prompt, state):
    pane.start(start_argv(CLAUDE, prompt=prompt))
    pane.reaches(state)


def test_a_permission_is_answered_by_a_key_and_hooks_tell_the_turn(pane):
    pane.start(start_argv(CLAUDE, log_event, "block Ship it?"))
    eventually(lambda: pane.verdict().question, "Ship it?")
    pane.tmux("send-keys", "1")
    turn = ["SessionStart", "UserPromptSubmit", "PermissionRequest", "Notification", "PostToolUse", "Stop"]
    eventually(lambda: pane.logged("events", "hook_event_name"), turn)
    pane.reaches("idle")
    assert len(set(pane.logged("events", "session_id"))) == 1


def test_an_interrupted_turn_fires_no_stop(pane):
    pane.start(start_argv(CLAUDE, log_event, "busy 60"))
    pane.reaches("busy")
    pane.tmux("send-keys", "Escape")
    eventually(lambda: pane.verdict().rule, "interrupted")
    assert pane.logged("events", "hook_event_name") == ["SessionStart", "UserPromptSubmit"]


def test_an_enter_in_a_burst_is_a_newline_and_a_later_one_submits(pane):
    pane.start(resume_argv(CLAUDE, "OLD"))
    pane.reaches("idle")
    pane.tmux("set-buffer", "é\nb", ";", "paste-buffer", "-p", ";", "send-keys", "Enter")
    eventually(lambda: pane.verdict().draft, "é\nb")
    time.sleep(agent_standin.BURST_SECONDS)  # The pause itself is the input.
    pane.tmux("send-keys", "Enter")
    eventually(lambda: pane.logged("prompts", "prompt"), ["é\nb\n"])
    assert pane.logged("prompts", "session_id") == ["OLD"]


def test_it_replays_a_screen(pane):
    (pane.home / "screen").write_text(" Which?\n ❯ 1. This\n   2. That\n", encoding="utf-8")
    pane.start(start_argv(CLAUDE, prompt="replay screen"))
    eventually(lambda: pane.verdict().question, "Which?")


def test_it_exits_when_told(pane):
    pane.start(start_argv(CLAUDE, prompt="exit 3"))
    eventually(lambda: pane.logged("prompts", "prompt"), ["exit 3"])
    eventually(lambda: pane.tmux("list-sessions"), "")
