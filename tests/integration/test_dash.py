"""nx dash, on a real terminal."""

import itertools
import re
import shlex

import pytest

from tests.support.agents import install_standin
from tests.support.camera import Camera
from tests.support.polling import eventually
from tests.support.relay import Relay


@pytest.fixture
def dash(nx, tmux):
    return lambda *args, env=(), **options: Camera(tmux).start("env", *env, nx.path, "dash", *args, **options)


def test_without_a_terminal_it_says_so(nx, tmux):
    assert nx("dash").out == "No active sessions to display\n"
    tmux.start("n1/a")
    assert "needs a terminal" in nx("dash", code=2).err


@pytest.mark.core
def test_who_needs_a_person_comes_first_and_the_preview_is_live(nx, tmux, dash, recorder):
    typed = recorder("n1/quiet")
    nx("new", "n2/crashed", r"printf '\033[31mred\033[0m alert\n'; exit 3")
    size = tmux.show("n1/quiet", "#{pane_width}x#{pane_height}")
    screen = dash()
    assert screen.shows("[EXITED 3]", "quiet", "│red alert").split("\n")[2].startswith(">n2 ")
    assert re.search(r"\x1b\[31m(\x1b\[\d+m)*red", screen.screen("-e"))
    screen.press("j", "C-d", "C-z", "y", "Space", "1")
    screen.shows("│recording")
    nx("gc", "--yes")
    screen.shows("1 session: 1 running")
    screen.press("q")
    screen.shows("ended 0")
    assert (typed.take(), tmux.show("n1/quiet", "#{pane_width}x#{pane_height}")) == (b"", size)


def test_forty_long_names_differ_at_80_columns_in_the_table_and_on_the_wall(nx, tmux, dash):
    name = "imagenet-resnet152-pretraining-lr{}-with-cosine-schedule-and-warmup-seed{}-final-attempt"
    tmux("n3", *(word for n in range(40) for word in ("new", "-d", "-s", name.format(n // 8, n % 8), "cat", ";")))
    screen = dash("--on", "n3", env=["NO_COLOR=1"])
    screen.shows("40 running")

    def seen_on_all_pages(pattern):
        seen, keys = set(), itertools.cycle("nnnng")

        def turn():
            seen.update(re.findall(pattern, screen.screen()))
            screen.press(next(keys))
            return len(seen)

        return eventually(turn, 40)

    assert seen_on_all_pages(r"(?m)^[ >]n3 +(\S+) +\[RUNNING\]")
    assert not re.search(r"\x1b\[(\d+;)*(3[1-6]|9[1-6])m", screen.screen("-e"))
    screen.press("g", "w")
    screen.shows("┏n3/")
    assert seen_on_all_pages(r"n3/(\S+) \[RUNNING\]")


def test_a_jobs_output_and_name_stay_in_their_place(nx, dash):
    output = r"[bold red]markup[/] [/oops] \033]8;;http://x\033\\link\033]8;;\033\\ \342\200\256x " + "日本" * 60
    nx("new", "n3/[b]a[i]", f"printf {shlex.quote(output)}; exec cat")
    rows = dash("--on", "n3").shows("│[bold red]markup[/] [/oops] link x", "n3/[b]a[i] [RUNNING]").split("\n")
    assert [row[-1] for row in rows[3:-1]] == ["┐", *"│" * 18, "┘"]


def test_the_keys_filter_send_read_restart_and_kill(nx, tmux, dash):
    nx("new", "n3/other", "exec cat")
    nx("new", "n3/job", "seq 500; exec cat")
    screen = dash()
    screen.shows("2 running")
    screen.press("/", "job", "Enter")
    assert "other" not in screen.shows("/job (1)")
    screen.press("s", "quix [x]", "Enter")
    screen.shows("Sent to n3/job", "│quix [x]")
    screen.press("o")
    screen.shows("/ search")
    screen.press("/", "123", "Enter")
    screen.shows("\n123\n", "Match 1 of 1")
    screen.press("q", "r", "y")
    screen.shows("Restarted n3/job")
    screen.press("x", "Enter", "?")
    screen.shows("A detach comes back")
    assert (tmux.names("n3"), tmux.clients("n3")) == (["job", "other"], [])
    screen.press("Space", "x", "y")
    screen.shows("Killed n3/job")
    assert tmux.names("n3") == ["other"]


def test_an_agents_dialog_is_shown_and_answered(nx, fleet, dash):
    install_standin(fleet, "n3")
    nx("new", "--agent", "claude", "--prompt", "block Run the tests?", "n3/review")
    screen = dash("--on", "n3", size=(200, 50))
    screen.shows("[RUNNING] blocked", "Run the tests?")
    screen.press("a")
    screen.shows("Press a number")
    screen.press("1")
    screen.shows("Answered n3/review")


def test_a_detach_comes_back_to_the_same_row(tmux, dash):
    for address in ("n1/a", "n2/b"):
        tmux.start(address)
    screen = dash()
    screen.shows("2 running")
    screen.press("Tab", "Enter")
    eventually(lambda: tmux.clients("n2"), ["b"])
    tmux("n2", "detach-client", "-s", "=b")
    screen.shows("\n>n2 ")
    screen.press("k")
    screen.shows("\n>n1 ")


def test_inside_tmux_a_second_attach_goes_to_the_window_of_the_first(tmux, dash):
    tmux.start("n1/a")
    screen = dash(inside_tmux=True)
    for _ in range(2):
        screen.shows("1 running")
        screen.press("Enter")
        eventually(lambda: screen("display", "-p", "-t", "=film:", "#{window_name} of #{session_windows}"), "n1/a of 2")
        eventually(lambda: tmux.clients("n1"), ["a"])
        screen("select-window", "-t", "=film:0")


def test_a_node_that_never_answers_holds_nothing_up_and_one_that_goes_is_named(fleet, tmux, dash, silent_node):
    tmux.start("n3/a")
    tmux.start("n4/b")
    relay = Relay(fleet, "n4", "far", 0)
    fleet.configure(["silent", "n3", "far"])
    screen = dash()
    screen.shows("2 running", "[CONNECTING]", timeout=8)
    relay.close()
    assert re.search(r"far +\[UNREACHABLE\] \w", screen.shows("1 running", "[UNREACHABLE]"))


def test_a_line_goes_to_the_pane_that_waits_and_a_kill_spares_a_later_session(nx, tmux, dash):
    nx("new", "n3/j", "printf 'Overwrite? [y/N] '; read a; echo got $a; exec cat")
    tmux("n3", "new-window", "-t", "=j:", "exec cat")
    screen = dash("--on", "n3")
    screen.shows("[WAITING]", "│Overwrite?")
    screen.press("s", "y", "Enter")
    eventually(lambda: "got y" in nx("peek", "n3/j:0").out)
    screen.press("x")
    screen.shows("Kill n3/j?")
    nx("new", "--replace", "n3/j", "echo later; exec cat")
    screen.shows("│later")
    screen.press("y")
    screen.shows("nothing was done")
    assert tmux.names("n3") == ["j"]
