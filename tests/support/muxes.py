"""Fixtures for the tests of several multiplexers."""

import shlex
import subprocess
import uuid
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.support.client import Nx
from tests.support.fleet import ABDUCO, ZELLIJ, Fleet
from tests.support.polling import eventually

needs_zellij = pytest.mark.skipif(not ZELLIJ.exists(), reason="no zellij: scripts/install-dev gets it with micromamba")
ZELLIJ_CASE = pytest.param("zellij", marks=needs_zellij)
needs_abduco = pytest.mark.skipif(not ABDUCO.exists(), reason="no abduco: scripts/install-dev gets it on Debian")


@dataclass(frozen=True)
class Source:
    """One multiplexer on one node."""

    fleet: Fleet
    nx: Nx
    node: str
    mux: str
    folder: Path

    def __truediv__(self, name: str) -> str:
        return f"{self.node}/{name}" if self.mux == "tmux" else f"{self.node}+{self.mux}/{name}"

    def sessions(self) -> dict[str, dict]:
        listed = self.nx("list", "--all", "--json", "--on", self.node).json
        assert listed["unreachable"] == []
        return {row["name"]: row for row in listed["sessions"] if row["mux"] == self.mux}

    def record(self, name: str, first: str = ":") -> Path:
        """Start a session that writes every byte typed into it to the file."""
        file = self.folder / uuid.uuid4().hex
        self.nx("new", self / name, f"{first}; stty raw -echo; printf recording; exec cat > {shlex.quote(str(file))}")
        eventually(file.exists)
        return file

    def by_hand(self, *args: object) -> str:
        """Run the multiplexer's own program on the node."""
        place = {"env": self.fleet.node_env(self.node), "cwd": self.fleet.home(self.node), "stdin": subprocess.DEVNULL}
        return subprocess.run([self.mux, *map(str, args)], capture_output=True, text=True, timeout=20, **place).stdout


@pytest.fixture
def source(fleet, nx, tmp_path):
    """source("n1", "screen") gives a Source."""
    yield lambda node, mux: Source(fleet, nx, node, mux, tmp_path)
    fleet.kill_other_multiplexers()
