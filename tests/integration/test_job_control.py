"""Logs, graceful stops, restarts and searches."""

import pytest

from tests.support.polling import eventually

CHECKPOINT = "trap 'sleep 0.3; echo saved; exit 9' TERM; echo ready; while :; do sleep 0.05; done"


@pytest.mark.core
def test_the_log_has_everything_then_the_status_is_private_and_outlives_gc(nx, fleet, tmux):
    name = "a 100%d #{pid} $x.log"
    log = fleet.home("n1") / name
    nx("new", "--log", f"~/{name}", "n1/j", "seq 120000; printf end; exit 3")
    nx("wait", "n1/j", code=3)
    nx("gc")
    eventually(lambda: log.read_text().splitlines()[-1], "[exited 3]")
    assert log.read_text().split()[:-2] == [*map(str, range(1, 120001)), "end"]
    assert log.stat().st_mode & 0o777 == 0o600


def test_a_log_that_cannot_be_written_starts_nothing(nx):
    assert "cannot be written" in nx("new", "--log", "/no/such/log", "n1/j", "cat", code=1).err
    assert nx.sessions() == {}


@pytest.mark.core
@pytest.mark.parametrize("wrap", ["{}", 'sh -c "{}"; echo not reached'])
def test_grace_lets_a_job_save_even_under_a_shell_that_dies_at_once(nx, tmux, tmp_path, wrap):
    nx("new", "--log", tmp_path / "log", "n1/j", wrap.format(CHECKPOINT))
    tmux.await_text("n1/j", "ready")
    assert nx("kill", "--grace", 20, "n1/j").out == "Killed session n1/j\n"
    assert "saved" in (tmp_path / "log").read_text()
    assert nx.sessions() == {}


def test_grace_reaches_a_program_typed_into_a_shell_and_ends_one_that_ignores_it(nx, tmux, tmp_path):
    nx("new", "n1/typed")
    nx("send", "--wait-for", "^ready", "n1/typed", f'sh -c "{CHECKPOINT.replace("saved", f"saved > {tmp_path}/out")}"')
    nx("new", "n1/deaf", "trap '' TERM; echo ready; cat")
    tmux.await_text("n1/deaf", "ready")
    nx("kill", "--grace", 1.5, "n1/typed", "n1/deaf")
    assert (tmp_path / "out").read_text() == "saved\n"
    assert nx.sessions() == {}


@pytest.mark.core
@pytest.mark.parametrize(("keys", "status"), [(["C-c"], 130), (["C-z", "C-d"], 0)])
def test_a_command_takes_ctrl_c_and_is_not_left_stopped_by_ctrl_z(nx, tmux, keys, status):
    nx("new", "n1/j", "echo ready; exec cat")
    tmux.await_text("n1/j", "ready")
    for key in keys:
        nx("send", "--raw", "n1/j", key)
    nx("wait", "n1/j", "--timeout", 10, code=status)


def test_output_that_tmux_has_not_read_when_a_command_ends_is_kept(nx, tmux):
    nx("new", "n1/j", "seq", 50000)
    tmux.await_exit("n1/j")
    assert nx("peek", "-n", 1, "n1/j").out == "50000\n"


@pytest.mark.core
@pytest.mark.both_engines
def test_restart_runs_the_command_again_as_it_was_started(nx, tmux, tmp_path):
    nx("new", "--dir", tmp_path, "--env", "A=b c", "--log", tmp_path / "log", "n1/j", 'echo "$A in $PWD"; exit 2')
    nx("wait", "n1/j", code=2)
    eventually(lambda: (tmp_path / "log").read_text().count("[exited 2]"), 1)
    assert nx("restart", "j").out == "Restarted n1/j\n"
    nx("wait", "n1/j", code=2)
    assert nx("logs", "n1/j").out == f"b c in {tmp_path}\n--- restarted by nx ---\nb c in {tmp_path}\n"
    eventually(lambda: (tmp_path / "log").read_text().count("[exited 2]"), 2)
    assert tmux.show("n1/j", "#{pane_width}x#{pane_height}") == "200x50"


def test_a_running_session_restarts_only_by_force_and_old_output_no_longer_matches(nx, tmux, tmp_path):
    nx("new", "--dir", tmp_path, "n1/j", "[ -e ran ] || echo first; touch ran; echo up; cat")
    tmux.await_text("n1/j", "up")
    before = tmux.show("n1/j", "#{pane_pid}")
    assert "--force" in nx("restart", "n1/j", code=1).err
    assert tmux.show("n1/j", "#{pane_pid}") == before
    nx("restart", "--force", "n1/j")
    assert nx("wait", "n1/j", "--for", "first|up").out == "up\n"


@pytest.mark.core
@pytest.mark.both_engines
def test_grep_searches_every_pane_of_every_node(nx, tmux):
    nx("new", "n1/a", f"echo 'loss=nan {'x' * 200}'; seq 5000")
    tmux.start("n2/b", "echo 'loss=0.5'; cat")
    tmux("n2", "new-window", "-d", "-t", "=b:", "echo '-e loss=inf'; cat")
    tmux.await_exit("n1/a")
    eventually(
        lambda: nx("grep", "loss=(nan|inf)( x+)?$", code=None).out, f"n1/a:loss=nan {'x' * 200}\nn2/b:-e loss=inf\n"
    )
    assert nx("grep", "--json", "--", "-e").json["matches"][0]["pane"] == "1.0"
    assert nx("grep", "--on", "n3", "loss", code=1).out == ""
    assert "regular expression" in nx("grep", "(", code=2).err


def test_grep_reads_more_panes_than_fit_in_one_tmux_call(nx, tmux):
    for number in range(60):
        tmux.start(f"n1/s{number}", f"echo mark{number}; exec cat")
    eventually(
        lambda: sorted(nx("grep", "^mark", code=None).out.split()), sorted(f"n1/s{n}:mark{n}" for n in range(60))
    )


def test_grep_that_finds_nothing_does_not_hide_an_unreachable_node(nx, refusing_node):
    assert "down is unreachable" in nx("grep", "x", code=5).err
