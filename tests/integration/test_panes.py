"""Sessions with several panes."""

import pytest

from tests.support.polling import eventually


@pytest.fixture
def pair(tmux):
    tmux.start("n1/s", "echo left; exec cat")
    tmux("n1", "split-window", "-d", "-t", "=s:", "echo right; exec cat")
    return lambda pane: tmux("n1", "capture-pane", "-p", "-t", f"=s:0.{pane}").rstrip("\n")


@pytest.mark.core
@pytest.mark.parametrize("scope", ["-w", "-p"])
def test_synchronize_panes_does_not_spread_text_or_keys_and_stays_on(nx, tmux, pair, scope):
    for pane in "01":
        tmux("n1", "set-option", scope, "-t", f"=s:0.{pane}", "synchronize-panes", "on")
    eventually(lambda: (pair(0), pair(1)), ("left", "right"))
    nx("send", "n1/s:0.0", "hi")
    nx("send", "--raw", "n1/s:0.0", "$", '"', ";", "\\", "`", "Enter")
    tmux("n1", "send-keys", "-t", "=s:0.0", "both")
    eventually(lambda: (pair(0), pair(1)), ('left\nhi\nhi\n$";\\`\n$";\\`\nboth', "right\nboth"))


@pytest.mark.parametrize("words", [["n1/s", "hi"], ["--raw", "n1/s", "Enter"]])
def test_a_pane_with_its_input_off_is_not_called_sent_to(nx, tmux, pair, words):
    tmux("n1", "select-pane", "-d", "-t", "=s:0.0")
    assert "input turned off" in nx("send", *words, code=1).err
    assert tmux("n1", "list-buffers") == ""


def test_killing_a_pane_says_so_and_leaves_the_session(nx, tmux, pair):
    assert nx("kill", "n1/s:0.0").out == "Killed pane n1/s:0.0\n"
    eventually(lambda: pair(0), "right")


def test_a_read_only_attach_does_not_move_the_active_pane(nx, tmux, pair, terminal):
    assert terminal(nx, "attach", "--read-only", "n1/s:0.1").finish() == 2
    assert tmux.show("n1/s", "#{pane_index}") == "0"


def test_a_failed_session_shows_the_command_that_failed(nx, tmux, gate):
    go = gate()
    nx("new", "n1/s", f"{go}; exit 4")
    tmux("n1", "split-window", "-t", "=s:", "true")
    go.open()
    nx("wait", "n1/s", code=4)
    assert nx.sessions()["n1/s"]["command_line"].endswith("exit 4")
