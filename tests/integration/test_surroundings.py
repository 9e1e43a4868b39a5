"""Closed descriptors, full disks and directories that are gone."""

from pathlib import Path

import pytest

from tests.support.client import Program
from tests.support.polling import eventually
from tests.support.programs import program


@pytest.fixture
def shell(nx, tmp_path):
    return Program(Path(program("bash")), nx.env, tmp_path)


@pytest.mark.parametrize(
    ("line", "status", "said"),
    [
        ("nx list >/dev/full", 1, "No space left"),
        ("nx list >&-", 0, ""),
        ("nx send n1/x - <&-", 0, ""),
        ("mkdir gone; cd gone; rmdir ../gone; nx list", 1, "current directory no longer exists"),
        ("nx new -d /etc/passwd n1/y", 1, "not a directory"),
    ],
)
def test_they_get_a_plain_answer(shell, tmux, line, status, said):
    tmux.start("n1/x")
    assert said in shell("-c", line, code=status).err


def test_an_attach_that_went_well_says_nothing_on_stderr(shell, tmux, terminal, tmp_path):
    tmux.start("n1/x")
    screen = terminal(shell, "-c", "nx attach n1/x 2>err")
    eventually(lambda: tmux.clients("n1"), ["x"])
    screen.type("\x02d")
    assert (screen.finish(), (tmp_path / "err").read_text()) == (0, "")


def test_a_directory_may_start_at_another_users_home(nx):
    assert nx("run", "--on", "n1", "--dir", "~bin", "--", "pwd -P").out == f"{Path('~bin').expanduser().resolve()}\n"


def test_a_local_that_is_not_named_owes_no_tmux_conf(nx, fleet, odd_node):
    fleet.configure([odd_node()])
    nx("nodes", "sync")
    nx("nodes", "ls", "--check")
