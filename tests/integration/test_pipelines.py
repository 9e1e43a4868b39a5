"""nx run behaves like ssh in a pipeline."""

import os
import random
import signal
import subprocess

import pytest

from tests.support.polling import eventually
from tests.support.programs import write_script

NOISE = random.Random(0).randbytes(3_000_000)


@pytest.mark.core
@pytest.mark.parametrize("node", ["local", "n1"])
def test_any_bytes_go_in_and_come_out_with_stderr_apart(nx, node):
    done = nx.piped("run", "--on", node, "--", r"printf 'e\r\n\0' >&2; cat", stdin=NOISE)
    assert (done.returncode, done.stdout == NOISE, done.stderr) == (0, True, b"e\r\n\0")


def test_a_line_of_10_megabytes_gains_no_newline(nx):
    for options in ([], ["--json"]):
        out = nx("run", *options, "--on", "n1", "--", "head -c 10000000 /dev/zero | tr '\\0' x").out
        assert "x" * 10_000_000 in out


def test_input_and_output_are_streamed(stream):
    running = stream("run", "--on", "n1", "--", "cat", stdin=subprocess.PIPE)
    for word in ("one", "two"):
        os.write(running.process.stdin.fileno(), f"{word}\n".encode())
        running.await_line(word)
    running.process.stdin.close()
    assert (running.finish(), running.lines) == (0, ["one", "two"])


def test_a_job_that_reads_little_or_nothing_still_ends(nx):
    assert nx.piped("run", "--on", "n1", "--", "head", "-c", 3, stdin=NOISE * 4).stdout == NOISE[:3]
    assert nx.piped("run", "--on", "n1", "--", "true", stdin=NOISE * 4).returncode == 0


def test_no_stdin_leaves_the_input_to_the_caller(nx):
    loop = f'while read word; do {nx.path} run -n --on n1 -- "cat; echo $word"; done'
    assert subprocess.run(loop, shell=True, env=nx.env, input=b"a\nb\n", capture_output=True).stdout == b"a\nb\n"


def test_several_nodes_each_get_the_input_and_keep_their_lines_whole(nx):
    done = nx("run", "--on", "n1,n2", "--name", "j", "--", "cat; echo $NX_NODE >&2", stdin="a\nb")
    assert sorted(done.out.splitlines()) == ["n1/j | a", "n1/j | b", "n2/j | a", "n2/j | b"]
    assert {"n1/j | n1", "n2/j | n2"} <= set(done.err.splitlines())


def test_where_both_streams_go_to_one_place_they_keep_their_order(nx):
    job = "for n in $(seq 50); do echo $n; echo $n >&2; done"
    with nx.start("run", "--on", "n1", "--", job, stderr=subprocess.STDOUT) as process:
        assert process.stdout.read().split() == [b"%d" % (n // 2) for n in range(2, 102)]


@pytest.mark.parametrize("on_terminal", [False, True])
def test_no_pager_starts(nx, terminal, tmp_path, on_terminal):
    commits = "for n in $(seq 30); do git -c user.name=a -c user.email=a@localhost commit -qm c$n --allow-empty; done"
    words = ["run", "--on", "n1", "--dir", tmp_path, "--", f"git init -q; {commits}; git log"]
    if on_terminal:
        screen = terminal(nx, *words)
        assert (screen.finish(), screen.output.count("Author")) == (0, 30)
    else:
        assert nx(*words).out.count("Author") == 30


@pytest.mark.core
@pytest.mark.parametrize("crash", [r"\033[?1049h", r"\033]", r"\033]0;title", r"\033P", r"\033["])
def test_last_words_arrive_after_a_sequence_that_is_never_closed(nx, terminal, crash):
    job = f"printf 'a\\n{crash}\\nTraceback\\n'; exit 1"
    screen = terminal(nx, "run", "--name", "j", "--", job)
    assert (screen.finish(), "Traceback" in screen.output) == (1, True)
    assert nx("logs", "j").out.endswith("\nTraceback\n")


def test_at_the_cap_the_job_waits_for_a_slow_reader_and_nothing_is_lost(nx, fleet, stream, tmp_path):
    fleet.configure(["n1"], "job_output_mib = 1")
    running = stream("run", "--on", "n1", "--", f"seq 900000; touch {tmp_path}/done", read=False)
    eventually(lambda: sum(path.stat().st_size for each in fleet.records("n1") for path in each.glob("stdout.*")) > 1e6)
    assert not (tmp_path / "done").exists()
    running.begin_reading()
    assert (running.finish(), running.lines == [str(number) for number in range(1, 900001)]) == (0, True)
    assert not list(fleet.records("n1")[0].glob("std*"))


def test_a_job_whose_client_has_left_is_not_held_at_the_cap(nx, fleet, stream, gate):
    fleet.configure(["n1"], "job_output_mib = 1")
    go = gate()
    running = stream("run", "--on", "n1", "--name", "j", "--", f"echo first; {go}; seq 900000")
    running.await_line("first")
    assert running.interrupt() == 130
    go.open()
    nx("wait", "n1/j", "--timeout", 30)


def test_a_lost_link_loses_and_doubles_no_input(stream):
    running = stream("run", "--on", "n1", "--", "cat", stdin=subprocess.PIPE)
    for number in range(3):
        os.write(running.process.stdin.fileno(), b"%d\n" % number)
        running.await_line(str(number))
        running.signal_ssh(signal.SIGKILL)
    running.process.stdin.close()
    assert (running.finish(), running.lines) == (0, ["0", "1", "2"])


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_client_that_dies_is_no_end_of_file_and_stops_only_a_job_that_reads(nx, fleet, stream, gate, tmp_path, how):
    go = gate()
    busy = write_script(tmp_path / "busy", f'read word; echo "$word"; : "$({go})"')
    for name, job in (("reads", f"cat && touch {tmp_path}/committed"), ("busy", busy)):
        running = stream("run", "--on", "n1", "--name", name, "--", job, stdin=subprocess.PIPE)
        os.write(running.process.stdin.fileno(), b"half\n")
        running.await_line("half")
        running.process.send_signal(how)
        running.finish()
    for record in fleet.records("n1") if how == signal.SIGKILL else ():
        (record / "client").write_text("1\n")  # its lease has run out
    nx("wait", "n1/reads", "--timeout", 30, code=137)
    assert (not (tmp_path / "committed").exists(), "cut off" in nx("logs", "n1/reads").out) == (True, True)
    nx("wait", "n1/busy", "--timeout", 3, code=124)
    go.open()
    nx("wait", "n1/busy")


@pytest.mark.parametrize("options", [["-n"], [], ["--json"]])
def test_a_restart_of_its_job_is_a_failure(nx, stream, gate, options):
    running = stream("run", *options, "--on", "n1", "--name", "j", f"echo first; {gate()}", stdin=subprocess.PIPE)
    running.await_line("first")
    nx("restart", "--force", "n1/j")
    assert running.finish() == 3
    running.await_note("restarted")
    assert nx.sessions()["n1/j"]["status"] == "running"


def test_a_job_may_open_its_stdin_by_name_after_the_input_has_ended(nx):
    assert nx("run", "--on", "n1", "head -c 2; sleep 1; cat /dev/stdin; echo end", stdin="x\n").out == "x\nend\n"


def test_what_the_client_and_the_job_tell_each_other_never_changes_under_its_reader(fleet, stream):
    running = stream("run", "--on", "n1", "--", "cat", stdin=subprocess.PIPE)
    os.write(running.process.stdin.fileno(), b"one\n")
    [record] = eventually(lambda: fleet.records("n1"))
    eventually(lambda: (record / "fed").exists() and (record / "fed").read_text(), "1\n")
    with (record / "fed").open() as fed, (record / "client").open() as lease:
        written = os.fstat(lease.fileno()).st_mtime_ns
        running.process.stdin.close()
        assert running.finish() == 0
        assert (fed.read(), os.fstat(lease.fileno()).st_mtime_ns) == ("1\n", written)


def test_input_that_cannot_be_passed_on_ends_the_run_with_an_error(fleet, stream):
    running = stream("run", "--on", "n1", "--", "cat", stdin=subprocess.PIPE)
    [record] = eventually(lambda: fleet.records("n1"))
    (record / "stdin.new").mkdir()
    os.write(running.process.stdin.fileno(), b"one\n")
    assert running.finish(timeout=30) == 1
    running.await_note("cannot be stored")
