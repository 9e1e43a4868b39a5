"""A job's output and fate outlive tmux."""

import os
import subprocess
import time
from pathlib import Path

import pytest

from tests.support.fleet import CHANNEL
from tests.support.polling import eventually


def status(nx, address, *options):
    return nx.sessions(*options).get(address, {}).get("status")


def on_disk(fleet, node):
    return b"".join(path.read_bytes() for path in (fleet.home(node) / ".local/state").rglob("*") if path.is_file())


def fill(disk):
    subprocess.run(f"cat /dev/zero >{disk}/filler", shell=True, capture_output=True)


@pytest.mark.core
@pytest.mark.both_engines
def test_logs_gives_more_than_the_scrollback_holds_also_after_a_reboot(nx, fleet):
    nx("new", "n1/b", "echo FIRST; seq 150000")
    nx("wait", "b")
    everything = "FIRST\n" + "".join(f"{number}\n" for number in range(1, 150001))
    assert (result := nx("logs", "b"), result.out == everything, result.err)[1:] == (True, "")
    fleet.kill_tmux_servers()
    assert (result := nx("logs", "b"), result.out == everything, result.err)[1:] == (True, "")
    assert nx("logs", "-n", 2, "n1/b").out == nx("peek", "-n", 2, "b").out == "149999\n150000\n"
    assert nx("wait", "b").out == "n1/b exited 0\n"


def test_output_of_several_pages_and_segments_comes_whole(nx):
    nx("new", "n1/j", "seq -f 'é %070g' 300000")
    nx("wait", "n1/j")
    everything = [f"é {number:070d}" for number in range(1, 300001)]
    assert nx("logs", "n1/j").out.splitlines() == everything
    assert nx("logs", "--json", "-n", 150000, "n1/j").json["sessions"][0]["text"].splitlines() == everything[150000:]


def test_a_full_scrollback_with_no_record_is_not_passed_off_as_all(nx, tmux):
    tmux.start("n1/j", "seq 9000; cat")
    tmux.await_text("n1/j", "9000")
    assert "may be missing" in nx("logs", "n1/j").err
    assert nx("logs", "-n", 5, "n1/j").err == ""


@pytest.mark.core
def test_a_job_that_went_down_with_its_server_is_lost_and_can_run_again(nx, fleet, tmux, tmp_path):
    nx("new", "--dir", tmp_path, "--env", "K=v", "--size", "90x30", "n1/j", "trap 'exit 0' HUP; echo $K $PWD; cat")
    tmux.await_text("n1/j", "v /")
    fleet.kill_tmux_servers()
    eventually(lambda: status(nx, "n1/j"), "lost")
    listed = nx("list")
    assert ("[LOST]" in listed.out, "nx restart n1/j" in listed.err) == (True, True)
    assert "was lost" in nx("wait", "j", code=1).err
    assert "nx restart" in nx("send", "n1/j", "x", code=3).err
    nx("restart", "j")
    nx("wait", "j", "--for", "^v")
    assert nx("logs", "j").out == f"v {tmp_path}\n--- restarted by nx ---\nv {tmp_path}\n"
    assert (status(nx, "n1/j"), tmux.show("n1/j", "#{pane_width}x#{pane_height}")) == ("running", "90x30")


@pytest.mark.parametrize("words", [["gc"], ["kill", "n1/j"], ["new", "n1/j"]])
def test_a_lost_job_can_be_reaped_killed_or_replaced_and_stays_in_the_history(nx, fleet, tmux, words):
    nx("new", "--env", "K=hush-hush", "n1/j", "echo old; cat")
    tmux.await_text("n1/j", "old")
    fleet.kill_tmux_servers()
    eventually(lambda: status(nx, "n1/j"), "lost")
    nx(*words)
    assert nx.sessions("--status", "lost") == {}
    assert nx("logs", "--history", "j").out == "old\n"
    assert b"hush-hush" not in on_disk(fleet, "n1")


@pytest.mark.core
def test_a_job_that_a_user_ended_through_tmux_is_not_lost(nx, fleet, tmux):
    for name in ("ended", "other"):
        nx("new", f"n1/{name}", "echo up; cat")
        tmux.await_text(f"n1/{name}", "up")
    tmux("n1", "kill-session", "-t", "=ended")
    assert list(nx.sessions()) == ["n1/other"]
    eventually(lambda: status(nx, "n1/ended", "--history"), "killed")
    fleet.kill_tmux_servers()
    eventually(lambda: {address: row["status"] for address, row in nx.sessions().items()}, {"n1/other": "lost"})


def test_the_history_has_each_job_by_its_last_name_and_by_its_id(nx, tmux):
    for number in range(2):
        nx("new", "n1/first", f"echo run {number}; exit {number}")
        nx("wait", "n1/first", code=number)
        tmux("n1", "rename-session", "j")
        nx("gc")
    rows = nx("list", "--json", "--history").json["sessions"]
    assert [(row["name"], row["exit_code"], bool(row["removed"])) for row in rows] == [("j", 0, True), ("j", 1, True)]
    assert nx("logs", "--history", "n1/j").out == "run 1\n"
    assert nx("logs", "--history", rows[0]["job"]).out == "run 0\n"
    nx("logs", "n1/j", code=3)


@pytest.mark.parametrize("how", ["option", "file", "host"])
def test_no_record_keeps_the_output_off_the_disk_but_not_the_fate(nx, fleet, how):
    fleet.configure(["n1"], {"option": "", "file": "record = false", "host": "[hosts.n1]\nrecord = false"}[how])
    options, job = ["--no-record"] * (how == "option"), "echo hush-$((1 + 1))"
    nx("new", *options, "n1/j", job)
    nx("wait", "n1/j")
    nx("restart", "n1/j")
    nx("wait", "n1/j")
    assert nx("logs", "n1/j").out.count("hush-2") == 2
    assert nx("run", *options, "--on", "n1", "--", job).out == "hush-2\n"
    assert b"hush-2" not in on_disk(fleet, "n1")
    fleet.kill_tmux_servers()
    assert (status(nx, "n1/j"), "not recorded" in nx("logs", "n1/j").err) == ("exited", True)


def test_records_are_private_and_where_the_host_wants_them(nx, fleet, tmp_path):
    odd = tmp_path / "it's 100%d #[x] #{pid} $x"
    fleet.configure(["n1"], f'[hosts.n1]\nrecords_dir = "{odd}"')
    nx("new", "--env", "K=v", "n1/j", "echo word")
    nx("wait", "n1/j")
    fleet.kill_tmux_servers()
    assert nx("logs", "n1/j").out == "word\n"
    assert {path.stat().st_mode & 0o077 for path in [odd, *odd.rglob("*")]} == {0}


@pytest.mark.parametrize(
    "line",
    ['record = "seldom"', "job_output_mib = 0", "history_days = 1.5", 'records_dir = "x"', '[hosts.n1]\nrecord = "x"'],
)
def test_a_bad_setting_is_named(nx, fleet, line):
    fleet.configure(["n1"], line)
    assert line.split()[-3] in nx("new", "n1/j", "cat", code=2).err


def test_a_job_keeps_its_newest_output_and_says_what_it_dropped(nx, fleet):
    fleet.configure(["n1"], "job_output_mib = 1")
    nx("new", "n1/j", "seq 700000")
    nx("wait", "n1/j")
    result = nx("logs", "n1/j")
    lines = result.out.splitlines()[1:]
    assert lines == [str(number) for number in range(int(lines[0]), 700001)]
    assert "bytes of output are missing" in result.err
    assert 1 << 20 <= sum(path.stat().st_size for path in fleet.records("n1")[0].glob("output.*")) < 1.2 * (1 << 20)
    assert nx("logs", "-n", 3, "n1/j").err == ""


def test_a_node_drops_the_output_of_removed_jobs_first(nx, fleet):
    fleet.configure(["n1"], "job_output_mib = 8\nnode_output_mib = 3")
    for name in ("kept", "removed", "new"):
        nx("new", f"n1/{name}", "seq 170000")
        nx("wait", f"n1/{name}")
        if name == "removed":
            nx("gc", "n1/removed")
    eventually(lambda: "are missing" in nx("logs", "--history", "n1/removed").err)
    assert [nx("logs", f"n1/{name}").out.count("\n") for name in ("kept", "new")] == [170000, 170000]


def test_an_old_record_goes_but_its_job_is_still_not_run_again(nx, fleet, gate, tmp_path):
    go = gate()
    nx("new", "n1/j", f"{go}; echo x >>{tmp_path}/out")
    nx("snapshot", tmp_path / "s.json")
    go.open()
    nx("wait", "n1/j")
    nx("gc")
    [record] = fleet.records("n1")
    os.utime(record / "removed", (0, time.time() - 14.1 * 86400))
    (record.parents[1] / "swept").unlink()
    nx("new", "n1/other", "cat")
    eventually(lambda: not record.exists())
    assert "is not run" in nx("restore", tmp_path / "s.json").err
    assert (nx("wait", "n1/j").code, (tmp_path / "out").read_text()) == (0, "x\n")


def test_a_record_and_a_log_resume_after_a_full_disk_and_mark_the_gap(nx, fleet, tmux, gate, small_disk):
    fleet.configure(["n1"], f'records_dir = "{small_disk}/jobs"')
    full, free, log = gate(), gate(), small_disk / "log"
    nx("new", "--log", log, "n1/j", f"echo before; {full}; seq 20000; {free}; echo after; exit 3")
    eventually(lambda: nx("logs", "n1/j").out == log.read_text() == "before\n")
    fill(small_disk)
    full.open()
    tmux.await_text("n1/j", "20000")
    eventually(lambda: "full disk" in nx("logs", "n1/j").err)
    (small_disk / "filler").unlink()
    free.open()
    nx("wait", "n1/j", code=3)
    result = nx("logs", "n1/j")
    assert (result.out[:7], result.out[-6:], "full disk" in result.err) == ("before\n", "after\n", True)
    assert "[nx: output is missing here]" in log.read_text()
    assert log.read_text().endswith("after\n[exited 3]\n")


def test_a_job_runs_where_no_record_can_be_written(nx, fleet, small_disk):
    fleet.configure(["n1"], f'records_dir = "{small_disk}/jobs"')
    fill(small_disk)
    assert "without a record" in nx("new", "n1/j", "echo word; exit 3").err
    nx("wait", "n1/j", code=3)
    assert nx("logs", "n1/j").out == nx("run", "--on", "n1", "--", "echo word").out == "word\n"
    assert "stdin cannot be passed on" in nx("run", "--on", "n1", "--", "cat", stdin="x", code=1).err


def test_a_log_that_never_takes_anything_does_not_spin_or_hold_the_job(nx, fleet, odd_node):
    node = odd_node()
    nx("new", "--log", "/dev/full", f"{node}/j", "seq 200000")
    nx("wait", f"{node}/j", "--timeout", 30)
    assert nx("logs", f"{node}/j").out.count("\n") == 200000
    nx("gc")
    eventually(lambda: set(fleet.processes(node).values()) <= {CHANNEL})  # an idle channel


def test_a_relative_log_is_in_the_jobs_directory(nx, tmp_path):
    nx("new", "--dir", tmp_path, "--log", "t.log", "n1/j", "echo word")
    nx("wait", "n1/j")
    assert (tmp_path / "t.log").read_bytes() == b"word\r\n[exited 0]\n"


def test_somebody_elses_pipe_is_left_alone_and_the_gap_is_told(nx, tmux, tmp_path):
    nx("new", "n1/j", "echo up; cat")
    tmux.await_text("n1/j", "up")
    tmux("n1", "pipe-pane", "-t", "=j:", f"cat >{tmp_path}/theirs")
    eventually(lambda: "could not record" in nx("logs", "n1/j").err)
    nx("send", "n1/j", "word")
    eventually(lambda: "word" in (tmp_path / "theirs").read_text())


@pytest.mark.core
@pytest.mark.parametrize("own", [True, False])
def test_a_socket_that_a_cleaner_has_removed_is_made_again(nx, tmux, own):
    nx("new", "n1/j", "cat") if own else tmux.start("n1/j")
    server, socket = tmux.show("n1/j", "#{pid} #{socket_path}").split()
    for words, code in ((["list"], 0), (["new", "n1/j", "cat"], 1), (["peek", "n1/j"], 0)):
        Path(socket).unlink()
        nx(*words, code=code)
        assert tmux.show("n1/j", "#{pid}") == server
    assert status(nx, "n1/j") == "running"


@pytest.mark.core
def test_a_session_starts_wide_whatever_another_client_is_and_fits_whoever_attaches(nx, tmux, terminal, tmp_path):
    nx("new", "n1/seen", "echo up; cat")
    terminal(nx, "attach", "n1/seen", size=(20, 60)).expect("up")
    bar = "for n in 1 2 3; do printf '\\r%s%080d loss=nan' $n 0; done"
    nx("new", "n1/j", f"stty size; {bar}; cat")
    nx("new", "--size", "100x30", "n1/small", "stty size; cat")
    (tmp_path / "w.yml").write_text("session_name: w\nwindows: [{}, {}]\n")
    nx("apply", "--on", "n1", tmp_path / "w.yml")
    eventually(lambda: nx("peek", "n1/j").out, f"50 200\n3{0:080d} loss=nan\n")
    assert nx("grep", "^3.*loss=nan").out.startswith("n1/j:3")
    assert nx("wait", "n1/small", "--for", ".").out == "30 100\n"
    assert tmux("n1", "list-windows", "-t", "=w", "-F", "#{window_width}x#{window_height}") == "200x50\n200x50"
    terminal(nx, "attach", "n1/j", size=(31, 90)).expect("loss")
    eventually(lambda: tmux.show("n1/j", "#{pane_width}x#{pane_height}"), "90x30")
    assert "not a size" in nx("new", "--size", "wide", "n1/x", code=2).err


def test_the_modules_reach_records_also_under_async(nx, fleet, playbook):
    nx("new", "local/j", "echo word; exit 3")
    nx("wait", "local/j", code=3)
    fleet.kill_tmux_servers()
    read, waited = playbook.tasks(
        "local",
        {"nexus.fleet.session_capture": {"name": "j", "recorded": True, "lines": 0}},
        {"nexus.fleet.session_wait": {"name": "j", "pattern": "^w"}, "async": 60, "poll": 1},
        ansible_async_dir=str(fleet.root / "async"),
    )
    assert (read["sessions"][0]["text"], waited["sessions"][0]["line"]) == ("word\n", "word")
    playbook("gc", nexus_on="local")
    assert playbook("list", nexus_on="local", nexus_history=True)["local"]["sessions"][0]["exit_code"] == 3


def test_a_status_outlives_the_reuse_of_its_process_id(nx, fleet, tmux):
    """tmux gives a dead pane the status of any later child of its own that has the same id."""
    if subprocess.run(["unshare", "--pid", "--fork", "--mount-proc", "true"], capture_output=True).returncode:
        pytest.skip("choosing a process id needs root")
    start = f"{fleet.tmux} -L nexus -f /dev/null new-session -d -s keep && echo && cat; exit"
    argv = ["unshare", "--pid", "--fork", "--mount-proc", "sh", "-c", start]
    with subprocess.Popen(argv, env=fleet.node_env("n1"), stdin=subprocess.PIPE, stdout=subprocess.PIPE) as namespace:
        namespace.stdout.readline()
        nx("new", "n1/j", "exit 7")
        eventually(lambda: nx.sessions() and tmux.show("n1/j", "#{pane_dead_status}"), "7")
        choose = f"echo {int(tmux.show('n1/j', '#{@nx_pid}')) - 1} >/proc/sys/kernel/ns_last_pid"

        def status_after_reuse():
            tmux("n1", "run-shell", choose, ";", "run-shell", "true")
            return tmux.show("n1/j", "#{pane_dead_status}")

        if status_after_reuse() == status_after_reuse() == "7":
            pytest.skip("this tmux keeps the status")
        assert nx.sessions()["n1/j"]["exit_code"] == 7
        nx("wait", "n1/j", code=7)
        nx("gc", "--succeeded")
        assert "j" in tmux.names("n1")
