"""nx wait, send --wait-for and the module session_wait."""

import signal

import pytest

from tests.support.polling import eventually


@pytest.mark.core
@pytest.mark.both_engines
def test_exit_returns_the_commands_own_status(nx, fleet, stream, gate):
    go = gate()
    nx("new", "n1/j", f"{go}; exit 7")
    waiting = stream("wait", "j", "--exit")
    fleet.await_follower("n1")
    go.open()
    assert waiting.finish() == 7
    assert nx.sessions()["n1/j"]["exit_code"] == 7
    assert nx("wait", "--json", "n1/j", code=7).json["sessions"][0]["exit_code"] == 7


@pytest.mark.core
@pytest.mark.parametrize(("ending", "status"), [("exit 5", 5), ("kill -9 $$", 137)])
def test_a_session_of_another_tool_gives_its_status_if_its_pane_stays(fleet, tmux, stream, gate, ending, status):
    go = gate()
    tmux.start("n1/j", f"{go}; {ending}")
    tmux("n1", "set-option", "-g", "remain-on-exit", "on")
    waiting = stream("wait", "n1/j")
    fleet.await_follower("n1")
    go.open()
    assert waiting.finish() == status


@pytest.mark.parametrize("condition", [["--exit"], ["--for", "never"], ["--quiet", "100"]])
def test_a_session_that_vanishes_is_never_a_success(nx, fleet, stream, condition):
    for name in ("j", "j-2"):
        nx("new", f"n1/{name}", "trap 'exit 0' TERM; sleep 600 & wait" if name == "j" else "cat")
    waiting = stream("wait", "n1/j", *condition)
    fleet.await_follower("n1")
    nx("kill", "n1/j")
    assert waiting.finish() == 3


def test_a_clean_exit_that_is_reaped_at_once_is_still_a_success(nx, fleet, tmux, stream, gate):
    fleet.configure(["n1"], "auto_reap_clean_exit = true")
    go = gate()
    nx("new", "n1/j", str(go))
    waiting = stream("wait", "n1/j")
    fleet.await_follower("n1")
    go.open()
    assert waiting.finish() == 0
    eventually(lambda: tmux.names("n1"), [])


@pytest.mark.core
@pytest.mark.parametrize(
    ("printed", "pattern", "line"),
    [
        (r"10%%\r50%%\r90%%\r", "^50%$", "50%"),
        (r"\033[1mport \033[32m8080\033[0m\n", "port [0-9]{4}$", "port 8080"),
        ("Password: ", "^Password:", "Password:"),
        (r"C:\\012\\x café\n", r"\\012.x caf.$", r"C:\012\x café"),
    ],
)
def test_a_pattern_matches_redraws_coloured_text_and_prompts(nx, fleet, stream, gate, printed, pattern, line):
    go = gate()
    nx("new", "n1/j", f"{go}; printf '{printed}'; cat")
    waiting = stream("wait", "n1/j", "--for", pattern)
    fleet.await_follower("n1")
    go.open()
    assert (waiting.finish(), waiting.lines) == (0, [line])


def test_a_pattern_matches_what_was_printed_before_and_fails_when_the_command_ends_without_it(nx, tmux):
    nx("new", "n1/j", "echo ready; seq 500")
    tmux.await_exit("n1/j")
    assert nx("wait", "n1/j", "--for", "^rea").out == "ready\n"
    assert "no line matched" in nx("wait", "n1/j", "--for", "dead", code=1).err


def test_quiet_waits_until_the_output_has_stopped(nx, tmux):
    nx("new", "n1/j", "for n in $(seq 15); do echo $n; sleep 0.1; done; cat")
    nx("wait", "n1/j", "--quiet", 0.8)
    assert "15" in tmux.screen("n1/j")


def test_the_time_limit_and_bad_input_have_their_own_exit_codes(nx):
    nx("new", "n1/j", "cat")
    assert "Timed out" in nx("wait", "n1/j", "--timeout", 0.3, code=124).err
    assert "regular expression" in nx("wait", "n1/j", "--for", "(", code=2).err
    assert "one thing" in nx("wait", "n1/j", "--exit", "--quiet", 1, code=2).err
    assert "Session not found" in nx("wait", "n1/other", code=3).err


def test_any_returns_with_the_first_and_otherwise_the_worst_status_counts(nx):
    for address, job in {"n1/a": "exit 0", "n2/b": "exit 6", "n3/c": "cat"}.items():
        nx("new", address, job)
    assert nx("wait", "--any", "c", "b", code=6).out == "n2/b exited 6\n"
    nx("wait", "a", "b", code=6)


def test_a_wait_outlives_its_connection(nx, fleet, stream, gate):
    go = gate()
    nx("new", "n1/j", f"{go}; exit 9")
    waiting = stream("wait", "n1/j")
    fleet.await_follower("n1")
    waiting.signal_ssh(signal.SIGKILL)
    go.open()
    assert waiting.finish() == 9


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish", "dash"])
def test_send_waits_for_the_answer_and_not_for_its_echo_or_older_output(nx, tmux, odd_node, shell):
    address = f"{odd_node(shell=shell)}/sh"
    nx("new", address)
    assert nx("send", "--wait-for", "^DONE", address, "echo DONE early").out == "DONE early\n"
    long_line = f"sleep 0.3; : {'x' * 100}; echo DONE late | tr l L"
    assert nx("send", "--wait-for", "DONE", "--timeout", 10, address, long_line).out == "DONE Late\n"


def test_send_takes_an_answer_that_repeats_the_text(nx, tmux):
    nx("new", "n1/j", "echo ready; cat")
    tmux.await_text("n1/j", "ready")
    assert nx("send", "--wait-for", "hello", "--timeout", 10, "n1/j", "hello").out == "hello\n"
    nx("new", "n1/mute", "echo ready; cat >/dev/null")
    nx("send", "--wait-for", "hello", "--timeout", 0.7, "n1/mute", "hello", code=124)


def test_the_module_waits(nx, playbook):
    nx("new", "n1/j", "echo up; sleep 1; exit 4")
    nx("new", "n1/idle", "cat")
    matched, exited, late = playbook.tasks(
        "n1",
        {"nexus.fleet.session_wait": {"name": "j", "pattern": "^up$"}},
        {"nexus.fleet.session_wait": {"name": "j"}},
        {"nexus.fleet.session_wait": {"name": "idle", "pattern": "x", "timeout": 0.3}, "ignore_errors": True},
    )
    assert (matched["sessions"][0]["line"], exited["sessions"][0]["exit_code"]) == ("up", 4)
    assert (late["error"], exited["changed"]) == ("timed_out", False)


def test_a_pane_that_takes_its_status_with_it_is_not_called_a_success(fleet, tmux, stream, gate):
    go = gate()
    tmux.start("n1/j", str(go))
    waiting = stream("wait", "n1/j")
    fleet.await_follower("n1")
    go.open()
    assert waiting.finish() == 3
    assert "status is unknown" in waiting.notes[-1]


@pytest.mark.core
@pytest.mark.parametrize("options", [[], ["--no-record"]])
@pytest.mark.parametrize("screen", ["", r"\033[?1049h\033[5;1H"])
def test_a_pattern_and_a_silence_are_seen_with_or_without_a_record(nx, fleet, stream, gate, options, screen):
    go = gate()
    nx(
        "new",
        *options,
        "n1/j",
        f"{go}; printf '{screen}'; for n in 1 2 3 4 5 6; do printf \"\\r$n of 6\"; sleep 0.2; done; cat",
    )
    waiting = stream("wait", "n1/j", "--for", "^2 of|^[3-6] of")
    fleet.await_follower("n1")
    go.open()
    assert waiting.finish() == 0
    nx("wait", "n1/j", "--quiet", 1)
    assert nx("peek", "n1/j").out.strip() == "6 of 6"


def test_a_line_of_10_megabytes_is_matched_whole(nx):
    nx("new", "n1/j", "printf start; head -c 10000000 /dev/zero | tr '\\0' x; echo end; cat")
    assert len(nx("wait", "n1/j", "--for", "^startx*end$").out) == 10_000_009


def test_a_wait_goes_on_through_a_forced_restart(nx, fleet, stream, tmp_path):
    nx("new", "--dir", tmp_path, "n1/j", "[ -e ran ] && exit 4; touch ran; cat")
    eventually((tmp_path / "ran").exists)
    waiting = stream("wait", "n1/j")
    fleet.await_follower("n1")
    nx("restart", "--force", "n1/j")
    assert waiting.finish() == 4
