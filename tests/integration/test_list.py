import json
import os
import re
from datetime import UTC, datetime

import pytest

from tests.support.polling import eventually


@pytest.mark.core
@pytest.mark.both_engines
def test_sessions_of_every_node_are_listed_with_their_status(nx, tmux):
    for node in ("local", "n1", "n2", "n3"):
        tmux.start(f"{node}/api")
    tmux.exited("n4/job", 3)
    found = {address: (row["status"], row["exit_code"]) for address, row in nx.sessions().items()}
    assert found == {f"{node}/api": ("running", None) for node in ("local", "n1", "n2", "n3")} | {
        "n4/job": ("exited", 3)
    }


@pytest.mark.core
def test_json_describes_a_session(nx, tmp_path):
    nx("new", "--on", "n1", "--dir", tmp_path, "api", "sleep", "600")
    eventually(lambda: nx.sessions()["n1/api"]["command"], "sleep")
    row = nx.sessions()["n1/api"]
    expected = {"directory": str(tmp_path), "command_line": "sleep 600", "windows": 1, "attached": False}
    assert {key: row[key] for key in expected} == expected
    for key in ("created", "last_output"):
        assert abs(datetime.now(UTC) - datetime.strptime(row[key], "%Y-%m-%dT%H:%M:%S%z")).total_seconds() < 120


@pytest.mark.parametrize("command", ["list", "ls", "l"])
def test_an_empty_fleet_says_so(nx, command):
    assert "No active sessions" in nx(command).out


def test_a_piped_table_is_plain_and_never_cut(nx, tmux):
    name = "long-" * 40
    tmux.start(f"n1/{name}")
    tmux.exited("n2/job", 1)
    out = nx.with_env(COLUMNS=40)("list").out
    assert out.splitlines()[0].split()[:6] == ["Node", "Session", "Directory", "Command", "Age", "Status"]
    assert re.search(rf"n1 +{name} .*\[RUNNING\]", out)
    assert re.search(r"n2 +job .*\[EXITED 1\]", out)
    assert "\x1b" not in out


def test_status_and_pattern_narrow_the_list(nx, tmux):
    tmux.start("n1/a")
    tmux.exited("n2/b")
    tmux.start("n3/c")
    assert list(nx.sessions("--status", "exited")) == ["n2/b"]
    assert list(nx.sessions("--status", "running", "--on", "n*:!n1")) == ["n3/c"]


@pytest.mark.core
def test_a_session_has_exited_only_when_all_its_panes_have(nx, tmux):
    tmux.exited("n1/job")
    tmux("n1", "new-window", "-d", "-t", "=job:", "sleep 600")
    row = nx.sessions()["n1/job"]
    assert (row["status"], row["windows"]) == ("running", 2)


@pytest.mark.core
def test_death_by_signal_is_128_plus_its_number(nx, tmux):
    nx("new", "--on", "n1", "job", "kill -9 $$")
    tmux.await_exit("n1/job")
    eventually(lambda: nx.sessions("--on", "n1")["n1/job"]["exit_code"], 137)


def test_another_tmux_server_is_not_listed(nx, tmux):
    tmux.start("n1/private", socket="default")
    assert json.loads(nx("list", "--json").out) == {"sessions": [], "unreachable": []}


def test_control_characters_in_a_path_do_not_reach_the_terminal(nx, tmp_path):
    directory = tmp_path / "a\x1b]0;title\x07b"
    directory.mkdir()
    nx("new", "--dir", directory, "api", "sleep 600")
    out = nx("list").out
    assert "title" in out
    assert not set(out) & {"\x1b", "\x07"}


def test_no_color_holds_on_a_terminal(nx, tmux, terminal):
    tmux.exited("n1/job", 1)
    screen = terminal(nx.with_env(NO_COLOR=1), "list")
    assert screen.finish() == 0
    assert "[EXITED 1]" in screen.output
    assert not re.search(r"\x1b\[(\d+;)*[349]\d[;m]", screen.output)


@pytest.mark.both_engines
def test_a_closed_pipe_ends_quietly(nx, tmux):
    tmux.start("n1/api")
    reader, writer = os.pipe()
    os.close(reader)
    process = nx.start("list", stdout=writer)
    os.close(writer)
    assert process.communicate()[1] == b""


def test_ansible_speaks_only_when_asked(nx):
    assert nx("list").err == ""
    verbose = nx("list", "-v", "--json", "--on", "local")
    assert "TASK" in verbose.err
    assert verbose.json["sessions"] == []


@pytest.mark.core
def test_it_tells_a_question_from_a_silence_and_shows_the_last_line(nx):
    asking = {"yes-no": "printf 'Overwrite? [y/N] '; read a", "label": "printf 'Name> '; read a"}
    silent = {
        "bar": r"printf 'first\n 10%%\r 50%%\n\n\n\n\n\n\n'",
        "slow": "printf 'Loading: '",
        "answered": "echo 'Overwrite? [y/N] '",
        "pressed": "printf 'Press any key'",
        "server": "echo 'Press Ctrl-C to quit'",
    }
    for name, line in {**asking, **{name: f"{line}; exec sleep 600" for name, line in silent.items()}}.items():
        nx("new", f"n3/{name}", line)
    nx("new", "n2/failed", "echo boom; exit 2")
    eventually(lambda: min(row["silent_for"] for row in nx.sessions().values()) > 5)
    found = nx.sessions()
    assert {row["name"] for row in found.values() if row["waiting"]} == set(asking)
    assert [found[name]["last_line"] for name in ("n3/bar", "n2/failed")] == ["50%", "boom"]
    assert (found["n3/label"]["status"], found["n2/failed"]["run_seconds"] < 5) == ("running", True)
    out = nx("list").out
    assert re.search(r"yes-no .*\[WAITING\] +\w+ \d+s +Overwrite\? \[y/N\]", out)
    assert out.endswith("\n8 sessions: 2 waiting, 1 failed, 5 running\n")
    assert list(nx.sessions("--status", "failed")) == ["n2/failed"]


def test_patterns_choose_and_numbers_sort_as_numbers(nx, tmux):
    for address in ("n3/seed10", "n3/seed2", "n3/other", "n4/seed1"):
        tmux.start(address)
    assert list(nx.sessions("seed*")) == ["n3/seed2", "n3/seed10", "n4/seed1"]
    assert list(nx.sessions("n3/seed2", "other", "seed")) == ["n3/other", "n3/seed2"]


def test_a_narrow_terminal_keeps_the_name_and_the_status(nx, terminal):
    name = "a-long-name-" * 3
    nx("new", f"n3/{name}", "echo the last words; exit 1")
    nx("wait", name, code=1)
    screen = terminal(nx.with_env(NO_COLOR=1), "list", size=(24, 80))
    assert screen.finish() == 0
    assert re.search(rf"n3 +{name} +\[EXITED 1\] +took \ds +the last words", screen.output)
