"""What the first release has started and stored works with this one."""

# ruff: noqa: F811 - the fixtures are imported
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.checkout import ROOT
from tests.support.client import Nx
from tests.support.polling import eventually
from tests.support.processes import alive
from tests.support.programs import write_script
from tests.support.workspaces import await_content, no_snapshots, one_pane, saved, workspace  # noqa: F401

RELEASE = "1307817"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    place = tmp_path_factory.mktemp("released")
    collection = place / "ansible_collections/nexus/fleet"
    collection.mkdir(parents=True)
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("this copy does not have the project's history")
    subprocess.run(["tar", "-x", "-C", collection], input=archive.stdout, check=True)
    return write_script(place / "nx", f'PYTHONPATH={collection}/src:{place} NX_WARM=0 exec {sys.executable} -m nx "$@"')


@pytest.fixture
def old(fleet, released):
    return Nx(released, fleet.env, fleet.home())


@pytest.mark.core
def test_its_sessions_work_in_every_command(nx, old, fleet, tmux, stream, gate, tmp_path):
    go, log = gate(), tmp_path / "log"
    fleet.configure(["n1"], "auto_reap_clean_exit = true")
    old("new", "--env", "K=v", "--log", log, "n1/job", f"echo $K; {go}; echo end; exit 3")
    old("new", "n1/service", f"trap 'exit 0' TERM; echo $$ >>{tmp_path}/pids; nohup sleep 900 >/dev/null & wait")
    old("new", "n1/shell")
    assert tmux.show("n1/job", "#{@nx_job}") == ""
    assert {row["status"] for row in nx.sessions().values()} == {"running"}
    assert nx("send", "--wait-for", "^4", "n1/shell", "echo $((2 + 2))").out == "4\n"
    following = stream("logs", "-f", "n1/job")
    following.await_line("v")
    go.open()
    assert (following.finish(), following.lines) == (0, ["v", "end"])
    nx("wait", "n1/job", code=3)
    await_content(log, "v\nend\n[exited 3]\n")
    nx("restart", "n1/job")
    go.open()
    nx("wait", "n1/job", code=3)
    assert log.read_text() == "v\nend\n[exited 3]\n--- restarted by nx ---\nv\nend\n[exited 3]\n"
    assert nx("logs", "n1/job").out == "v\nend\n--- restarted by nx ---\nv\nend\n"
    nx("restart", "--force", "n1/service")
    eventually(lambda: [alive(int(pid)) for pid in (tmp_path / "pids").read_text().split()], [False, True])
    assert nx("gc").out == "Reaped n1/job\n"
    nx("kill", "n1/service", "n1/shell")
    assert nx.sessions() == {}


def test_its_workspace_snapshot_and_fates_are_honoured(nx, old, fleet, tmux, saved, workspace, tmp_path):
    if tmux("n1", "-V") >= "tmux 3.8":
        pytest.skip("the first release cannot take a snapshot of this tmux")
    file = workspace(**one_pane("w", f"echo up >>{tmp_path}/out; sleep 600", nodes="n1"))
    old("apply", file)
    for address in ("n1/job", "n2/killed", "n3/forgotten"):
        old("new", "--env", "K=v", address, "echo $K; sleep 600")
    await_content(tmp_path / "out", "up\n")
    eventually(lambda: tmux.show("n1/w", "#{pane_current_command}"), "sleep")
    assert nx("apply", file).out == "n1/w is up to date\n"
    old("snapshot")
    old("kill", "n2/killed")
    fleet.kill_tmux_servers()
    old("kill", "n3/forgotten")
    fates = Path(fleet.home(), ".local/state/nexus/fates.json")
    written = fates.read_bytes()
    assert "n3/forgotten" not in nx("restore", "--dry-run").out
    assert list(saved()) == ["n1/job", "n1/w"]
    nx("restore")
    assert nx("wait", "n1/job", "--for", ".").out == "v\n"
    assert "Ran the commands" in nx("apply", file).out
    await_content(tmp_path / "out", "up\nup\n")
    assert fates.read_bytes() == written
