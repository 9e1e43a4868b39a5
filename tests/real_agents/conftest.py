"""The real agents on the node n1, and the mock model. `python -m tests.real_agents` runs these tests."""

import contextlib
import os
import signal
import socket
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.real_agents import homes
from tests.real_agents.model import Model
from tests.support.client import Nx
from tests.support.fleet import numbered, running
from tests.support.polling import eventually

AGENTS = ("claude", "codex", "gemini", "opencode")
PATIENCE = 90


@pytest.fixture(scope="session")
def shared_model():
    if "NX_TEST_AGENTS" not in os.environ or [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.exit("The real agents run only where there is no network. Use `python -m tests.real_agents`.")
    with contextlib.closing(Model()) as model:
        yield model


@pytest.fixture(scope="session")
def shared_fleet(shared_model):
    with running(numbered(1)) as fleet:
        homes.furnish(fleet.home("n1"), Path(os.environ["NX_TEST_AGENTS"]), shared_model.url)
        yield fleet


@pytest.fixture
def model(shared_model):
    shared_model.turns.clear()
    return shared_model


def crash(fleet, name):
    for pid, line in fleet.processes("n1").items():
        if f"/{name}" in line.split()[0] or line.startswith(name):
            os.kill(pid, signal.SIGKILL)


@dataclass(frozen=True)
class Agent:
    nx: Nx
    address: str

    @property
    def seen(self):
        return self.nx("agents", "--explain", self.address, "--json").json["agents"][0]

    def wait(self, state):
        return self.nx("wait", self.address, "--state", state, "--timeout", PATIENCE, timeout=2 * PATIENCE)

    def becomes(self, state, seconds=PATIENCE):
        eventually(lambda: self.seen["state"], state, timeout=seconds)

    def prompt(self, text, code=0):
        return self.nx("prompt", self.address, "-", stdin=text, code=code, timeout=2 * PATIENCE)

    def turn(self, text, code=0):
        """Its state at the turn's end, with the answer."""
        done = self.nx("prompt", "--wait", "--json", self.address, "-", stdin=text, code=code, timeout=2 * PATIENCE)
        return done.json["sessions"][0]

    def press(self, *keys):
        self.nx("send", "--raw", self.address, *keys)


@pytest.fixture
def start(nx, model, tmp_path):
    """start("claude", "a", OPTION…) gives an Agent. Each one's last screen is printed, for a test that fails."""
    started = []

    def start(agent, name="a", *options, command=()):
        nx("new", "--agent", agent, "--dir", "project", *options, f"n1/{name}", *command)
        started.append(name)
        return Agent(nx, f"n1/{name}")

    yield start
    for name in started:
        print(nx("peek", "-n", 30, f"n1/{name}", code=None).out)
    nx("kill", "--grace", 0, "--yes", "n1/*", code=None)
