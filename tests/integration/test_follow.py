"""nx logs -f"""

import signal

import pytest

from tests.support.polling import eventually


def numbers(first, last):
    return [str(number) for number in range(first, last + 1)]


@pytest.mark.core
@pytest.mark.parametrize("node", ["local", "n1"])
def test_200_000_lines_arrive_across_a_full_screen_program_and_a_visitor(nx, tmux, stream, gate, terminal, node):
    first, second = gate(), gate()
    full_screen = r"printf '\033[?1049hpainted\nover\033[?1049l'"
    split = r"printf '\346\227'; sleep 0.1; printf '\245\n'"
    nx("new", f"{node}/j", f"seq 50; {first}; seq 51 90000; {full_screen}; {split}; {second}; seq 90001 200000")
    following = stream("logs", "-f", f"{node}/j")
    following.await_line("50")
    visitor = terminal(nx, "attach", f"{node}/j")
    visitor.expect("50")
    first.open()
    visitor.expect("日")
    visitor.type("\x02d")
    assert visitor.finish() == 0
    second.open()
    assert following.finish() == 0
    assert following.lines == [*numbers(1, 90000), "日", *numbers(90001, 200000)]
    assert following.notes == []


def test_the_end_is_whole_while_somebody_is_attached(nx, stream, gate, terminal):
    go = gate()
    nx("new", "n1/j", f"echo ready; {go}; seq 100000")
    following = stream("logs", "-f", "n1/j")
    following.await_line("ready")
    terminal(nx, "attach", "n1/j").expect("ready")
    go.open()
    assert following.finish() == 0
    assert following.lines[1:] == numbers(1, 100000)


@pytest.mark.core
@pytest.mark.parametrize("options", [[], ["--no-record"]])
def test_no_line_is_lost_or_doubled_at_the_seam_of_a_busy_job(nx, stream, tmp_path, options):
    stop = tmp_path / "stop"
    nx("new", *options, "n1/j", f'n=0; until [ -e {stop} ]; do printf "%s " $((n += 1)); echo end; sleep 0.001; done')
    followers = [stream("logs", "-f", "n1/j") for _ in range(3)]
    for following in followers:
        following.await_line("end")
    stop.touch()
    for following in followers:
        assert following.finish() == 0
        assert following.lines == [f"{number} end" for number in range(1, len(following.lines) + 1)]
    assert len({len(following.lines) for following in followers}) == 1


@pytest.mark.parametrize("options", [[], ["--no-record"]])
def test_a_line_that_was_begun_before_the_follower_came_is_whole(nx, tmux, stream, gate, options):
    go = gate()
    nx("new", *options, "n1/j", f"seq 5; printf 'Name: '; {go}; printf 'Ada\\nno newline'")
    tmux.await_text("n1/j", "Name:")
    following = stream("logs", "-f", "-n", 2, "n1/j")
    following.await_line("5")
    go.open()
    assert following.finish() == 0
    assert following.lines == ["4", "5", "Name: Ada", "no newline"]


@pytest.mark.both_engines
def test_an_exited_session_gives_its_lines_and_ends(nx, tmux):
    nx("new", "n1/j", "seq 3; exit 4")
    tmux.await_exit("n1/j")
    assert nx("logs", "-f", "j").out == "1\n2\n3\n"


def test_more_sessions_than_sshd_has_channels_share_one_and_keep_their_long_lines(nx, tmux, stream, tmp_path):
    go = tmp_path / "go"
    for number in range(12):
        job = f"echo ready; until [ -e {go} ]; do sleep 0.05; done; yes $(printf %05000d {number}) | head -n 40"
        nx("new", f"n1/s{number}", job)
    following = stream("logs", "-f", "--on", "n1")
    eventually(lambda: len(following.lines), 12)
    assert len(following.ssh_clients()) == 1
    go.touch()
    assert following.finish() == 0
    assert sorted(following.lines[12:]) == sorted(f"n1/s{n} | {n:05000d}" for n in range(12) for _ in range(40))


@pytest.mark.core
@pytest.mark.parametrize("options", [[], ["--no-record"]])
def test_lines_printed_while_the_link_was_cut_arrive_once(nx, fleet, tmux, stream, gate, options):
    during, after = gate(), gate()
    nx(
        "new",
        *options,
        "n1/j",
        f"yes same | head -n 300; {during}; yes same | head -n 300; seq 500; {after}; echo last",
    )
    following = stream("logs", "-f", "n1/j")
    eventually(lambda: len(following.lines), 300)
    fleet.await_follower("n1")
    following.process.send_signal(signal.SIGSTOP)
    following.signal_ssh(signal.SIGKILL)
    during.open()
    tmux.await_text("n1/j", "500")
    following.process.send_signal(signal.SIGCONT)
    following.await_line("500")
    after.open()
    assert following.finish() == 0
    assert following.lines == [*["same"] * 600, *numbers(1, 500), "last"]
    assert all("reconnecting" in note for note in following.notes)


def test_a_frozen_ssh_does_not_stop_the_job_and_the_follower_recovers(nx, fleet, tmux, stream, gate):
    go = gate()
    nx("new", "local/j", f"echo ready; {go}; seq -f %0070g 90000")
    following = stream("logs", "-f", "local/j")
    following.await_line("ready")
    following.process.send_signal(signal.SIGSTOP)  # a sleeping laptop
    go.open()
    tmux.await_exit("local/j")
    following.process.send_signal(signal.SIGCONT)
    assert following.finish() == 0
    assert following.lines[1:] == [f"{number:070d}" for number in range(1, 90001)]


def test_a_reader_that_stalls_gets_every_line_afterwards(nx, fleet, tmux, stream, gate):
    go = gate()
    nx("new", "n1/j", f"{go}; seq -f %078g 300000")
    following = stream("logs", "-f", "n1/j", read=False)
    fleet.await_follower("n1")
    go.open()
    eventually(lambda: tmux.show("n1/j", "#{pane_dead}"), "1", timeout=60)
    following.begin_reading()
    assert (following.finish(), following.notes) == (0, [])
    assert following.lines == [f"{number:078d}" for number in range(1, 300001)]


def test_without_a_record_it_says_where_lines_have_left_the_scrollback(nx, tmux, stream, gate):
    go = gate()
    tmux.start("n1/j", f"echo ready; {go}; seq 9000; cat")
    following = stream("logs", "-f", "n1/j")
    following.await_line("ready")
    following.process.send_signal(signal.SIGSTOP)
    go.open()
    tmux.await_text("n1/j", "9000")
    following.process.send_signal(signal.SIGCONT)
    following.await_line("9000")
    following.await_note("may be missing")
    assert following.lines[1:] == numbers(int(following.lines[1]), 9000)


def test_a_session_of_another_tool_is_followed_until_it_goes(nx, tmux, stream, gate):
    go, end = gate(), gate()
    tmux.start("n1/j", f"echo one; {go}; echo two; {end}")
    following = stream("logs", "-f", "n1/j")
    following.await_line("one")
    go.open()
    following.await_line("two")
    end.open()
    assert following.finish() == 0
    assert following.lines == ["one", "two"]


def test_escape_sequences_of_a_job_do_not_reach_the_terminal(nx, stream, gate):
    go = gate()
    nx("new", "n1/j", rf"echo ready; {go}; printf '\033]52;c;aGk=\007\033[31mred\033[0m 10%%\rRED\n\033[6n'")
    plain, colored = stream("logs", "-f", "n1/j"), stream("logs", "-f", "--color", "n1/j")
    for following in (plain, colored):
        following.await_line("ready")
    go.open()
    assert (plain.finish(), colored.finish()) == (0, 0)
    assert plain.lines[1] == "RED 10%"
    assert "52;" not in "".join(colored.lines)
