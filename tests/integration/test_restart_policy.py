"""Jobs that their node runs again."""

import pytest

from tests.support.polling import eventually


@pytest.mark.core
@pytest.mark.parametrize("node", ["local", "n2", "bash", "mksh"])
def test_a_failing_job_is_run_again_until_it_succeeds(nx, odd_node, tmp_path, node):
    node = odd_node(sh=node) if node.endswith("sh") else node
    nx("new", "--restart", "on-failure", "--env", "A=b", f"{node}/j", f"echo $A; ! mkdir {tmp_path}/once 2>/dev/null")
    nx("wait", "j")
    assert nx("logs", "j").out == "b\n--- exited 1; nx runs it again in 1 s ---\nb\n"
    assert (nx.sessions()[f"{node}/j"]["restarts"], "1 restart" in nx("list").out) == (1, True)


def test_the_retries_end_with_back_off_and_the_job_keeps_its_slot_until_then(nx, tmp_path):
    nx("submit", "--retries", 2, "n3/j", f"echo j$NX_SLOT >>{tmp_path}/trace; exit 3")
    nx("submit", "n3/k", f"echo k >>{tmp_path}/trace")
    nx("wait", "j", "k", code=3)
    assert (tmp_path / "trace").read_text().split() == ["j0", "j0", "j0", "k"]
    assert [line.split()[-3] for line in nx("logs", "j").out.splitlines()] == ["1", "2"]


@pytest.mark.parametrize(("command", "sign"), [("echo up; exec sleep 600", "up"), ("true", "again")])
def test_kill_ends_it_for_good(nx, fleet, command, sign):
    nx("new", "--restart", "always", "n4/service", command)
    nx("wait", "--for", sign, "service")
    nx("kill", "service")
    nx("new", "n4/change", "true")
    assert {name: each["status"] for name, each in nx.sessions("--status", "killed").items()} == {
        "n4/service": "killed"
    }
    assert list(nx.sessions()) == ["n4/change"]
    assert not [line for line in fleet.processes("n4").values() if line == "sleep 600"]


def test_a_lost_service_comes_back_under_its_last_name_with_the_next_change(nx, fleet):
    nx("new", "--retries", 1, "--env", "A=b", "n3/old", "echo $A; exec sleep 600")
    nx("wait", "--for", "b", "old")
    nx("rename", "old", "service")
    for number, status in enumerate(["running", "lost"]):
        fleet.kill_tmux_servers()
        eventually(lambda: "sleep 600" not in fleet.processes("n3").values())
        nx(*[("gc", "--yes"), ("new", "n3/change", "true")][number])
        assert (nx.sessions()["n3/service"]["status"], nx.sessions()["n3/service"]["restarts"]) == (status, 1)
        eventually(lambda: nx("logs", "service").out, "b\n--- restarted by nx ---\nb\n")


def test_a_policy_needs_a_command_that_is_there(nx):
    assert "no program 'pyton'" in nx("new", "--restart", "always", "n3/j", "pyton x", code=1).err
    assert "not for a shell" in nx("new", "--restart", "always", "n3/j", code=2).err
    assert nx.sessions() == {}


def test_replace_starts_even_the_same_command_anew(nx):
    nx("new", "--replace", "n3/j", "exec sleep 600")
    before = nx.sessions()["n3/j"]["job"]
    assert "in place of the old one" in nx("new", "--replace", "n3/j", "exec sleep 600").out
    assert nx.sessions()["n3/j"]["job"] != before
