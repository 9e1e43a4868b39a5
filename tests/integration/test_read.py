import pytest


def numbers(first, last):
    return [str(number) for number in range(first, last + 1)]


@pytest.mark.core
@pytest.mark.both_engines
@pytest.mark.parametrize("address", ["local/job", "n1/job"])
def test_peek_gives_the_last_30_lines_and_piped_logs_give_all(nx, tmux, address):
    tmux.start(address, "seq 500; sleep 600")
    tmux.await_text(address, "500")
    assert nx("peek", address).out.splitlines() == numbers(471, 500)
    assert nx("logs", address).out.splitlines() == numbers(1, 500)


@pytest.mark.parametrize("command", ["peek", "logs"])
def test_lines_are_counted_without_the_blank_rows_below(nx, tmux, command):
    tmux.start("n1/job", "seq 5; sleep 600")
    tmux.await_text("n1/job", "5")
    assert nx(command, "n1/job", "-n", "2").out == "4\n5\n"


def test_logs_on_a_terminal_give_100_lines(nx, tmux, terminal):
    tmux.start("n1/job", "seq 500; sleep 600")
    tmux.await_text("n1/job", "500")
    screen = terminal(nx, "logs", "n1/job")
    assert screen.finish() == 0
    assert screen.output.split() == numbers(401, 500)


@pytest.mark.core
def test_wrapped_lines_are_joined_and_colour_is_kept_on_request(nx, tmux):
    tmux.start("n1/job", rf"printf '\033[31m{'x' * 300}\033[0m\ndone\n'; sleep 600")
    tmux.await_text("n1/job", "done")
    assert nx("logs", "n1/job").out == f"{'x' * 300}\ndone\n"
    assert "\x1b[31m" in nx("logs", "--color", "n1/job").out


@pytest.mark.both_engines
def test_piped_logs_give_all_of_100000_lines(nx, tmux):
    nx("new", "--on", "n1", "job", "seq -f 'line %g' 100000")
    tmux.await_exit("n1/job")
    assert nx("logs", "n1/job").out.splitlines() == [f"line {number}" for number in range(1, 100_001)]


@pytest.mark.core
def test_an_address_names_a_pane_or_means_the_active_one(nx, tmux):
    tmux.start("n1/api", "echo first; sleep 600")
    tmux("n1", "split-window", "-t", "=api:", "echo second; sleep 600")
    tmux.await_text("n1/api", "second")
    assert nx("peek", "n1/api").out == "second\n"
    assert nx("peek", "n1/api:0.0").out == "first\n"
    assert nx("peek", "n1/api:0.9", code=3).out == ""


def test_peek_has_json(nx, tmux):
    tmux.start("n1/job", "echo hello; sleep 600")
    tmux.await_text("n1/job", "hello")
    [row] = nx("peek", "--json", "n1/job").json["sessions"]
    assert (row["node"], row["name"], row["text"].strip()) == ("n1", "job", "hello")
