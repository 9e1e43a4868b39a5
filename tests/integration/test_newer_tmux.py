"""What tmux 3.7 and 3.8 have changed. Each test that an older one can run holds there too."""

import pytest

from tests.support.polling import eventually

pytestmark = pytest.mark.core


@pytest.fixture
def since_3_7(tmux):
    if tmux("n1", "-V") < "tmux 3.7a":
        pytest.skip("needs tmux 3.7a or later")


def test_new_lowers_no_history_limit(nx, tmux):
    lines = ["start-server", ";", "set", "-g", "history-limit", 500_000, ";"]
    tmux("n1", *lines, "new-session", "-d", "-s", "long", "seq 120000; cat", socket="default")
    tmux("n1", "new-session", "-d", "-s", "short", "cat", ";", "set", "history-limit", 50, socket="default")

    def kept():
        return int(tmux("n1", "display", "-p", "-t", "=long:", "#{history_size}", socket="default"))

    eventually(lambda: kept() > 119_900)
    nx("new", "n1+tmux@default/job", "cat")
    assert (kept() > 119_900, tmux("n1", "show", "-gv", "history-limit", socket="default")) == (True, "500000")


def test_control_characters_are_sent_as_they_are(nx, recorder):
    pane = recorder("n1/api")
    nx("send", "--no-enter", "n1/api", "-", stdin="a\x1bb\x04c")
    assert pane.take() == b"a\x1bb\x04c"


@pytest.mark.parametrize("name", ["api:0", "api:0.0"])
def test_a_session_with_a_colon_in_its_name_is_not_taken_for_a_pane(nx, tmux, since_3_7, name):
    tmux.start("n1/api", "echo first; cat")
    tmux.start(f"n1/{name}", "echo second; cat")
    nx("send", f"n1/{name}", "typed")
    eventually(lambda: nx("peek", f"n1/{name}").out.split().count("typed"), 2)
    assert ("second" in nx("logs", name).out, nx("peek", "n1/api").out) == (True, "first\n")
    nx("kill", f"n1/{name}")
    assert tmux.names("n1") == ["api"]


def test_a_floating_pane_is_restored_as_a_tile(nx, tmux, fleet, since_3_7):
    tmux("n1", "new-session", "-d", "-s", "api", "sleep 601", ";", "split-window", "sleep 602")
    tmux("n1", "new-pane", "-t", "=api:", "sleep 603")
    nx("snapshot")
    fleet.kill_tmux_servers()
    nx("restore")
    assert tmux("n1", "list-panes", "-F", "#{pane_floating_flag}#{pane_dead}").split() == ["00"] * 3


@pytest.mark.parametrize("first_run", ["exec cat", "exit 0"])
def test_a_record_stays_whole_although_the_pipe_of_a_dead_pane_is_closed(nx, fleet, tmux, tmp_path, first_run):
    nx("new", "--dir", tmp_path, "n3/j", f"echo >>runs; wc -l <runs; {first_run}")
    nx("wait", "n3/j", "--for", "1")
    nx("restart", "--force", "n3/j")
    nx("wait", "--timeout", 20, "n3/j", "--for", "2")
    eventually(lambda: "sleep 2" not in fleet.processes("n3").values())  # a recorder that has lost its pipe has judged
    logs = nx("logs", "n3/j")
    assert (logs.out, logs.err) == ("1\n--- restarted by nx ---\n2\n", "")
