"""What every multiplexer does alike, on this machine and over ssh."""

import shlex

import pytest

from tests.integration.test_text_safety import EVERY_TRAP
from tests.support.client import unsafe
from tests.support.muxes import ZELLIJ_CASE, source  # noqa: F401
from tests.support.polling import eventually

pytestmark = pytest.mark.parametrize("mux", ["tmux", "tmux@default", "screen", ZELLIJ_CASE])
TYPED = [EVERY_TRAP, "^C \\012 ${HOME}", "find . -exec true {} \\;", "-----BEGIN X-----", "Enter", "C-c", "select 1;"]


@pytest.fixture(params=["local", "n1"])
def here(request, source, mux):  # noqa: F811
    return source(request.param, mux)


def test_odd_text_arrives_unchanged_and_is_read_back_exactly(nx, here, fleet, tmp_path):
    directory, report, typed = tmp_path / f"d{EVERY_TRAP}", tmp_path / "report", tmp_path / "typed"
    directory.mkdir()
    shown = ["café 日本 😀 Привет $HOME ^C \\n", "wide" * 100]
    script = (
        f'printf "%s|" "$1" "$VALUE" "$PWD" > {report}; seq 300; printf "%s\\n" {shlex.join(shown)}; '
        f"stty raw -echo; exec cat > {typed}"
    )
    nx("new", "--dir", directory, "--env", f"VALUE={EVERY_TRAP}", here / "api", "sh", "-c", script, "sh", EVERY_TRAP)
    eventually(typed.exists)
    assert report.read_text() == f"{EVERY_TRAP}|{EVERY_TRAP}|{directory}|"
    assert nx("logs", here / "api").out.splitlines() == [*map(str, range(1, 301)), *shown]
    nx("send", here / "api", "--", *TYPED)
    nx("send", "--raw", here / "api", "C-c", "Up", "M-x")
    # A terminal may get a line break as a carriage return.
    expected = " ".join(TYPED).replace("\n", "\r").encode()
    eventually(lambda: typed.read_bytes().replace(b"\n", b"\r"), expected + b"\r\x03\x1b[A\x1bx")
    assert [*tmp_path.rglob("ran"), *fleet.home(here.node).glob("ran"), *fleet.root.glob("tmp/tmp.*")] == []


def test_a_name_means_that_session_and_no_other(nx, here):
    others = ["build-10", "my job|日本 café"]
    for name in others:
        nx("new", here / name, "sleep 600")
    for command in (["kill", here / "build-1"], ["peek", here / "my"], ["send", here / "build", "x"]):
        assert "Session not found" in nx(*command, code=3).err
    nx("new", here / "build-1", "echo one; sleep 600")
    assert "already exists" in nx("new", here / "build-1", code=1).err
    eventually(lambda: nx("peek", here / "build-1").out, "one\n")
    assert nx("kill", here / "build-1", here / others[1]).out.splitlines() == [
        f"Killed session {here / name}" for name in ("build-1", others[1])
    ]
    assert list(here.sessions()) == ["build-10"]


def test_a_terminal_attaches_and_the_session_outlives_it(nx, here, terminal):
    typed = here.record("api")
    screen = terminal(nx, "attach", here / "api")
    screen.expect("recording")
    screen.drain()
    screen.type("hello")
    eventually(typed.read_bytes, b"hello")
    assert nx("peek", here / "api").out == "recording\n"
    assert here.sessions()["api"]["attached"]
    screen.close()
    assert here.sessions()["api"]["status"] == "running"
    assert typed.read_bytes() == b"hello"


def test_the_modules_serve_it_with_honest_changes(playbook, source, mux):  # noqa: F811
    api = {"name": "api", "mux": mux}
    start = {"nexus.fleet.session": {**api, "command": "exec cat"}}
    end = {"nexus.fleet.session": {**api, "state": "absent"}}
    results = playbook.tasks(
        "n1",
        {**start, "check_mode": True},
        start,
        start,
        {"nexus.fleet.session_send": {**api, "text": unsafe("{{ é }}")}},
        {"nexus.fleet.session_capture": api},
        {"nexus.fleet.session_info": {"all": True}},
        end,
        end,
    )
    assert [result["changed"] for result in results] == [True, True, False, True, False, False, True, False]
    assert "{{ é }}" in results[4]["sessions"][0]["text"]
    assert [(row["mux"], row["name"]) for row in results[5]["sessions"]] == [(mux, "api")]
