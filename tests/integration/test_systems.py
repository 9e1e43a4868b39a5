"""A day's commands on nodes that are not Debian with OpenSSH."""

import json

import pytest

from tests.support.polling import eventually
from tests.support.processes import alive
from tests.support.workspaces import await_content

SYSTEMS = {
    "BusyBox": {"system": "busybox", "shell": "ash", "sh": "busybox"},
    "mksh, the one true awk and no /proc": {"system": "bsd", "shell": "mksh", "sh": "mksh"},
    "bash as sh, and no /proc": {"system": "bsd", "sh": "bash", "lived_in": True},
    "Dropbear": {"dropbear": True, "lived_in": True},
}


@pytest.fixture(params=SYSTEMS)
def node(request, odd_node):
    return odd_node(**SYSTEMS[request.param])


def test_a_job_lives_its_whole_life(nx, node, tmp_path):
    job, log = f"{node}/job", tmp_path / "log"
    nx("nodes", "sync", node)
    nx("doctor", node)
    nx("new", "--log", log, "--env", "WORD=é $x", job, 'echo "$WORD"; read -r line; echo "got $line"; exit 3')
    nx("wait", job, "--for", "é")
    assert (nx("peek", job).out, nx("grep", "--on", node, "é").out) == ("é $x\n", f"{job}:é $x\n")
    nx("send", job, "this")
    nx("wait", job, code=3)
    assert (nx("logs", job).out, log.read_text()) == ("é $x\nthis\ngot this\n", "é $x\nthis\ngot this\n[exited 3]\n")
    nx("restart", job)
    nx("send", "--wait-for", "got", job, "that")
    nx("wait", job, code=3)
    assert nx("gc", job).out == f"Reaped {job}\n"
    assert nx("logs", "--history", "-n", 1, job).out == "got that\n"


def test_ctrl_c_reaches_a_job_and_ctrl_z_does_not_end_it(nx, node):
    nx("new", f"{node}/job", "echo ready; exec cat")
    nx("wait", f"{node}/job", "--for", "ready")
    nx("send", "--raw", f"{node}/job", "C-z")
    nx("send", "--wait-for", "alive", f"{node}/job", "alive")
    nx("send", "--raw", f"{node}/job", "C-c")
    nx("wait", f"{node}/job", code=130)


def test_run_passes_bytes_through(nx, node):
    data = bytes(range(256)) * 400
    done = nx.piped("run", "--on", node, "cat; echo said >&2; exit 4", stdin=data)
    assert (done.stdout == data, done.stderr.splitlines()[0], done.returncode) == (True, b"said", 4)


def test_kill_ends_what_ignores_signals(nx, node, tmp_path):
    nx("new", f"{node}/job", f"trap '' HUP TERM; sleep 600 & echo $! >{tmp_path}/pid; wait")
    nx("new", f"{node}/shell")
    pid = int(eventually(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text()))
    nx("kill", "--grace", 0.3, f"{node}/job")
    nx("kill", "--grace", 100, f"{node}/shell")
    assert (alive(pid), nx.sessions("--on", node)) == (False, {})


def test_work_comes_back_after_its_server_has_gone(nx, fleet, node, tmp_path):
    workspace = {"session_name": "api", "windows": [{"panes": [f"echo up >>{tmp_path}/service; sleep 600"]}]}
    (tmp_path / "api.json").write_text(json.dumps(workspace))
    nx("apply", "--on", node, tmp_path / "api.json")
    nx("new", f"{node}/job", f"echo up >>{tmp_path}/job; exec sleep 600")
    await_content(tmp_path / "service", "up\n")
    await_content(tmp_path / "job", "up\n")
    nx("snapshot")
    fleet.kill_tmux_servers()
    eventually(lambda: nx.sessions("--on", node)[f"{node}/job"]["status"], "lost")
    nx("restore")
    await_content(tmp_path / "job", "up\nup\n")
    assert sorted(nx.sessions("--on", node)) == [f"{node}/api", f"{node}/job"]


def test_a_terminal_attaches_and_a_playbook_lists(nx, fleet, playbook, node, terminal):
    nx("new", f"{node}/job", "echo ready; exec cat")
    terminal(nx, "attach", f"{node}/job").expect("ready")
    fleet.inventory.write_text(node)
    assert [row["name"] for row in playbook("list")[node]["sessions"]] == ["job"]
