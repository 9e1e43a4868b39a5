"""nx dash, on a real terminal."""

import os
import signal

import pytest

from tests.support.polling import eventually


def dash(tmux, *args):
    return tmux("local", *args, socket="nx_dash", check=False)


def tiles(tmux):
    """Each tile's pane and window, by its target."""
    rows = dash(tmux, "list-panes", "-a", "-F", "#{pane_id} #{window_id} #{@nx_target}").splitlines()
    return {target: (pane, window) for pane, window, target in (row.split(" ", 2) for row in rows)}


def shown(tmux, target):
    return dash(tmux, "capture-pane", "-p", "-t", tiles(tmux)[target][0]) if target in tiles(tmux) else ""


def open_dash(terminal, nx, tmux, *args, count=1):
    screen = terminal(nx, "dash", *args, size=(50, 200))
    screen.expect("nx dash")
    screen.drain()
    eventually(lambda: len(dash(tmux, "list-clients").splitlines()), count)
    return screen


def test_an_empty_fleet_has_nothing_to_display(nx):
    assert nx("dash").out == "No active sessions to display\n"


@pytest.mark.parametrize(
    "counts", [pytest.param([1], marks=pytest.mark.core), [16], [16, 8, 8, 8]], ids=lambda counts: str(sum(counts))
)
def test_each_session_has_a_live_tile_and_keeps_its_size(nx, tmux, terminal, counts):
    targets = [f"n{node}/s{number}" for node, count in enumerate(counts, 1) for number in range(count)]
    for target in targets:
        tmux.start(target, f"seq 50; echo I am {target}.; exec cat")

    def sizes():
        return [tmux(f"n{n + 1}", "list-panes", "-a", "-F", "#{pane_width}x#{pane_height}") for n in range(len(counts))]

    before = sizes()
    screen = open_dash(terminal, nx, tmux)
    for target in targets:
        eventually(lambda target=target: f"I am {target}." in shown(tmux, target))
    windows = [window for _, window in tiles(tmux).values()]
    assert [windows.count(window) for window in dict.fromkeys(windows)] == {1: [1], 16: [16], 40: [16, 16, 8]}[
        len(targets)
    ]
    nx("send", targets[-1], "fresh")
    eventually(lambda: "fresh" in shown(tmux, targets[-1]))
    assert sizes() == before
    screen.type("q")
    assert screen.finish() == 0
    assert sizes() == before
    assert dash(tmux, "list-sessions") == ""


def test_no_key_reaches_a_target_and_tiles_come_and_go(nx, tmux, terminal, recorder):
    typed = recorder("n1/r")
    screen = open_dash(terminal, nx, tmux)
    screen.type("rm x\x04\x1a\x02c")
    nx("new", "n2/#(x) é", "exit 3")
    eventually(lambda: "n2/#(x) é [EXITED 3]" in dash(tmux, "list-panes", "-a", "-F", "#{pane_title}"))
    nx("gc")
    eventually(lambda: list(tiles(tmux)), ["n1/r"])
    assert typed.take() == b""
    nx("kill", "n1/r")
    assert screen.finish() == 0


def test_enter_attaches_to_the_chosen_session(nx, tmux, terminal):
    for address in ("n1/a", "n2/b"):
        tmux.start(address)
    screen = open_dash(terminal, nx, tmux)
    screen.type("\t\r")
    eventually(lambda: tmux.clients("n2"), ["b"])
    assert dash(tmux, "list-sessions") == ""


def test_two_are_open_at_once_one_inside_tmux_and_a_killed_one_leaves_nothing(nx, fleet, tmux, terminal):
    tmux.start("n1/a")
    screen = open_dash(terminal, nx, tmux)
    tmux.start("local/outer", f"exec {nx.path} dash --on n1", socket="mine")
    eventually(lambda: "n1/a" in tmux.screen("local/outer", socket="mine"))
    os.kill(screen.child.pid, signal.SIGKILL)
    eventually(lambda: len(dash(tmux, "list-sessions").splitlines()), 1)
    tmux("local", "send-keys", "-t", "=outer:", "Enter", socket="mine")
    eventually(lambda: tmux.clients("n1"), ["a"])
    assert dash(tmux, "list-sessions") == ""
