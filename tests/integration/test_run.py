"""nx run, and starting, typing into and killing many sessions at once."""

import json
import signal

import pytest


@pytest.mark.core
@pytest.mark.both_engines
def test_run_returns_the_status_and_keeps_only_what_failed(nx):
    assert "0 succeeded, 5 failed" in nx("run", "--on", "all", "--", "exit 7", code=7).err
    done = nx(
        "run", "--on", "n1,n2", "--name", "mixed", "--", 'echo "$NX_NODE $NX_RANK/$NX_COUNT"; exit $NX_RANK', code=1
    )
    assert sorted(done.out.splitlines()) == ["n1/mixed | n1 0/2", "n2/mixed | n2 1/2"]
    assert [address for address in nx.sessions() if "mixed" in address] == ["n2/mixed"]


@pytest.mark.core
def test_run_shows_more_than_the_scrollback_holds_and_then_removes_its_session(nx):
    assert nx("run", "--on", "n1", "--", "seq", 150000).out.split() == [str(n) for n in range(1, 150001)]
    assert nx.sessions() == {}


def test_keep_and_json(nx):
    *lines, result = map(json.loads, nx("run", "--keep", "--json", "--name", "k", "--", "echo", "a b").out.splitlines())
    assert lines == [{"node": "local", "name": "k", "line": "a b"}]
    assert (result["sessions"][0]["exit_code"], result["errors"]) == (0, [])
    assert nx.sessions()["local/k"]["status"] == "exited"


def test_a_job_whose_ssh_is_killed_half_way_finishes(stream, gate):
    go = gate()
    running = stream("run", "--on", "n1", "--", f"echo first; {go}; echo second; exit 3")
    running.await_line("first")
    running.signal_ssh(signal.SIGKILL)
    go.open()
    assert (running.finish(), running.lines) == (3, ["first", "second"])


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_the_job_goes_on_without_the_client(nx, stream, gate, how):
    go = gate()
    running = stream("run", "--on", "n1", "--name", "j", "--", f"echo first; {go}; echo second")
    running.await_line("first")
    running.process.send_signal(how)
    if running.finish() == 130:
        assert "nx logs -f n1/j" in running.notes[-1]
    go.open()
    assert nx("logs", "-f", "n1/j").out == "first\nsecond\n"


def test_an_unreachable_node_fails_a_run_but_not_the_others(nx, refusing_node):
    done = nx("run", "--on", "n1,down", "--", "echo $NX_COUNT", code=5)
    assert (done.out, "down is unreachable" in done.err) == ("2\n", True)


def test_all_leaves_out_a_local_that_the_configuration_does_not_name(nx, fleet):
    fleet.configure(["n1", "n2"])
    nx("new", "--on", "all", "a", "cat")
    nx("new", "--on", "all,local", "b", "cat")
    assert sorted(nx.sessions()) == ["local/b", "n1/a", "n1/b", "n2/a", "n2/b"]


def test_a_glob_lists_its_targets_and_needs_a_yes(nx, tmux, terminal):
    for name in ("train-1", "train-2", "api"):
        nx("new", "--on", "n1,n2", name, "cat")
    refused = nx("kill", "n*/train-*", code=4)
    assert "n1/train-1, n1/train-2, n2/train-1, n2/train-2" in refused.err
    assert nx("send", "--yes", "n?/train-1", "hi").out == "Sent to n1/train-1\nSent to n2/train-1\n"
    tmux.await_text("n2/train-1", "hi\nhi")
    assert nx("peek", "n2/train-[1]").out == "==> n2/train-1 <==\nhi\nhi\n"
    asking = terminal(nx, "kill", "train-*")
    asking.expect("Kill 4 sessions? [y/N]")
    asking.type("y\n")
    assert asking.finish() == 0
    assert sorted(nx.sessions()) == ["n1/api", "n2/api"]


def test_an_exact_name_beats_a_glob(nx):
    for name in ("a*", "ab"):
        nx("new", f"n1/{name}", "cat")
    nx("kill", "n1/a*")
    assert list(nx.sessions()) == ["n1/ab"]


def test_two_names_for_one_account_get_a_broadcast_once(nx, fleet, recorder):
    fleet.alias("twin", fleet.ports["n1"])
    fleet.configure(["n1", "twin"])
    typed = recorder("n1/r")
    nx("send", "--yes", "*/r", "once")
    assert typed.take() == b"once\r"
    assert nx("run", "--on", "all", "--", "echo $NX_COUNT").out == "1\n"


def test_the_playbook_gives_each_session_its_rank_too(nx, playbook):
    playbook("new", nexus_on="n2,n3", nexus_name="j", nexus_command="echo $NX_NODE $NX_RANK $NX_COUNT")
    assert nx("logs", "-f", "n3/j").out == "n3 1 2\n"
