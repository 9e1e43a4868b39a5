"""abduco's share of the multiplexers' contract: it has no screen to read, and takes no text."""

# ruff: noqa: F811 - the fixtures are imported
import pytest

from tests.integration.test_text_safety import EVERY_TRAP
from tests.support.muxes import needs_abduco, source  # noqa: F401
from tests.support.polling import eventually
from tests.support.processes import alive
from tests.support.workspaces import await_content

pytestmark = needs_abduco


@pytest.fixture(params=["local", "n1"])
def here(request, source):
    return source(request.param, "abduco")


def test_a_job_gets_its_words_and_is_not_held_up_by_its_output(nx, here, tmp_path):
    script = f'seq 100000; printf "%s|" "$1" "$VALUE" "$PWD" >{tmp_path}/report; exec sleep 600'
    nx("new", "--dir", tmp_path, "--env", f"VALUE={EVERY_TRAP}", here / "api", "sh", "-c", script, "sh", EVERY_TRAP)
    await_content(tmp_path / "report", f"{EVERY_TRAP}|{EVERY_TRAP}|{tmp_path}|")
    assert "abduco cannot" in nx("peek", here / "api", code=1).err
    assert "abduco cannot" in nx("send", here / "api", "x", code=1).err


def test_kill_ends_that_sessions_processes_and_no_others(nx, here, source, tmp_path):
    twin = source("n2", "abduco")
    names = ["10", "10.0", "my job|日本 café"]
    for name in names:
        nx("new", here / name, "sleep 600")
    nx("new", twin / "1", "sleep 600")
    assert "Session not found" in nx("kill", here / "1", code=3).err
    nx("new", here / "1", f"trap '' HUP TERM; echo $$ >{tmp_path}/pid; exec sleep 600")
    assert "already exists" in nx("new", here / "1", code=1).err
    pid = int(eventually(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text()))
    nx("kill", "--grace", 0.3, here / "1", here / "10", here / names[2])
    assert (alive(pid), list(here.sessions()), list(twin.sessions())) == (False, ["10.0"], ["1"])


def test_a_terminal_attaches_and_the_session_outlives_it(nx, here, terminal):
    typed = here.record("api")
    screen = terminal(nx, "attach", here / "api")
    screen.expect("\x1b[?1049h")
    screen.type("hello")
    eventually(typed.read_bytes, b"hello")
    assert here.sessions()["api"]["attached"]
    screen.close()
    assert here.sessions()["api"]["status"] == "running"


def test_an_exited_session_stays_until_gc(nx, here):
    nx("new", here / "over", "exit 3")
    eventually(lambda: here.sessions()["over"]["status"], "exited")
    assert nx("gc", here / "over").out.startswith("Reaped")
    assert here.sessions() == {}
