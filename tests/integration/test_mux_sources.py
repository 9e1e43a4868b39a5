"""Several multiplexers on one node: which are reached, and that each fails by itself."""

import contextlib
import os
import re
import signal
from pathlib import Path

import pytest

from tests.support.fleet import ZELLIJ
from tests.support.muxes import ZELLIJ_CASE, needs_zellij, source  # noqa: F401
from tests.support.polling import eventually
from tests.support.programs import program, write_script

# ruff: noqa: F811


def serve(fleet, *muxes):
    fleet.configure(["n1"], f"[hosts.n1]\nmuxes = {list(muxes)}")


def listed(nx, *options):
    found = nx("list", "--json", "--on", "n1", *options).json
    return {(row["mux"], row["name"]) for row in found["sessions"]}, [row["mux"] for row in found["unreachable"]]


@contextlib.contextmanager
def frozen(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def processes_of(fleet, node):
    """The programs that run with the node's home."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if f"HOME={fleet.home(node)}".encode() in (process / "environ").read_bytes().split(b"\0"):
                found.append(int(process.name))
    return set(found)


def test_installed_multiplexers_with_no_sessions_list_as_empty(nx, source):
    assert nx("list", "--all", "--on", "local,n1").out == "No active sessions\n"


def test_a_missing_or_false_multiplexer_is_silent_unless_it_is_asked_for(nx, fleet, odd_node):
    node = odd_node(rc='PATH="$HOME/.local/bin:${PATH##*:}"')
    write_script(fleet.home(node) / ".local/bin/screen", "echo some other program")
    (fleet.home(node) / ".local/bin/tmux").symlink_to(fleet.tmux)
    assert nx("list", "--all", "--json", "--on", node).json == {"sessions": [], "unreachable": []}
    assert "screen is missing" in nx("attach", f"{node}+screen/api", code=1).err


def test_nothing_but_a_full_address_reaches_an_unconfigured_multiplexer(nx, tmux, source):
    tmux.start("n1/mine", socket="odd [sock]")
    tmux("n1", "set", "-g", "remain-on-exit", "on", ";", "new", "-d", "-s", "over", "true", socket="odd [sock]")
    source("n1", "screen").by_hand("-dmS", "mine", "sleep", 600)
    own = "tmux@odd%20%5Bsock%5D"
    everything = {("screen", "mine"), (own, "mine"), (own, "over")}
    eventually(lambda: listed(nx, "--all"), (everything, []))
    assert listed(nx) == (set(), [])
    for name in ("mine", "n1/mine", "n1/*", "n1+screen/*", "n*+screen/mine"):
        nx("kill", "--yes", name, code=3)
    nx("gc", "--yes")
    nx("kill", f"n1+{own}/mine")
    assert listed(nx, "--all") == (everything - {(own, "mine")}, [])


def test_a_plain_address_means_the_nexus_server_whatever_comes_first(nx, fleet, tmux, source):
    serve(fleet, "screen", "tmux")
    assert nx("new", "--on", "n1", "api", "sleep 600").out == "Created session n1+screen/api\n"
    nx("kill", "n1/api", code=3)
    assert nx("new", "n1/api", "echo found; sleep 600").out == "Created session n1/api\n"
    assert "n1+screen/api, n1/api" in nx("peek", "api", code=4).err
    found = nx("grep", "found")
    assert ("n1/api" in found.out, "n1+screen was left out" in found.err) == (True, True)
    nx("kill", "n1/api")
    assert listed(nx) == ({("screen", "api")}, [])


@needs_zellij
def test_sources_that_hang_fail_alone_and_leave_no_process(nx, fleet, tmux, source, tmp_path):
    tmux.start("n1/api")
    tmux.start("n1/stuck", socket="default")
    tmux.start("n1/fine", socket="work")
    nx("new", "n1+zellij/stuck", f"echo $PPID > {tmp_path}/pid; exec sleep 600")
    zellij = int(eventually(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text()))
    with frozen(int(tmux("n1", "display", "-p", "#{pid}", socket="default"))), frozen(zellij):
        before = processes_of(fleet, "n1")
        assert listed(nx, "--all") == ({("tmux", "api"), ("tmux@work", "fine")}, ["zellij", "tmux@default"])
        assert processes_of(fleet, "n1") <= before
    assert list(fleet.root.glob("tmp/tmp.*")) == []


def test_a_bare_name_is_never_certain_while_a_source_fails(nx, fleet, tmux, odd_node):
    node = odd_node()
    write_script(fleet.home(node) / ".local/bin/screen", '[ "$1" = -v ] && echo Screen version 4 || echo broken')
    fleet.configure([node], f'[hosts.{node}]\nmuxes = ["tmux", "screen"]')
    tmux.start(f"{node}/api")
    assert "[UNREACHABLE] screen failed: broken" in nx("list").out
    assert f"{node}+screen is unreachable" in nx("peek", "api").err
    assert f"{node}+screen" in nx("peek", "other", code=5).err
    nx("kill", "api", code=4)
    nx("kill", f"{node}/api")


def test_the_users_own_server_reads_their_configuration_and_keeps_its_options(nx, fleet, tmux, odd_node):
    node = odd_node()
    (fleet.home(node) / ".tmux.conf").write_text("set -g history-limit 777\n")
    nx("new", "--on", node, "--mux", "tmux@default", "first")
    show = ["show", "-g", ";", "show", "-gw", ";", "show", "-s", ";", "showenv", "-g", ";", "show-hooks", "-g"]
    tmux(node, "-f", fleet.home(node) / ".tmux.conf", "new", "-d", socket="plain", check=False)
    tmux(node, "source", fleet.home(node) / ".tmux.conf", socket="plain")
    before = tmux(node, *show, socket="plain")
    nx("new", "--env", "A=b", f"{node}+tmux@plain/second", "sleep 600")
    assert tmux(node, *show, socket="plain") == before
    assert tmux(node, "show", "-gv", "history-limit", socket="default") == "777"


@pytest.mark.parametrize("mux", ["screen", ZELLIJ_CASE])
def test_what_a_multiplexer_cannot_do_is_said(nx, source, mux):
    here = source("n1", mux)
    typed = here.record("api")
    for command in (
        ["restart", here / "api"],
        ["logs", "-f", here / "api"],
        ["peek", "--color", here / "api"],
        ["send", here / "api", "x" * 5000],
        ["new", "--log", "log", here / "other"],
    ):
        assert f"{mux} cannot" in nx(*command, code=1).err
    assert "Try 'a_b'" in nx("new", here / "a:b", code=2).err
    assert "does not exist" in nx("new", "--dir", "/nowhere", here / "other", code=1).err
    assert typed.read_bytes() == b""


@pytest.mark.parametrize("mux", ["screen", ZELLIJ_CASE])
def test_ctrl_c_ends_the_command_and_with_it_the_session(nx, source, mux):
    here = source("n1", mux)
    nx("new", here / "instant", "true")
    nx("new", here / "api", "sleep", 600)
    nx("send", "--raw", here / "api", "C-c")
    eventually(here.sessions, {})


def test_screen_sessions_of_one_name_are_told_apart(nx, source):
    screen = source("n1", "screen")
    for _ in range(2):
        screen.by_hand("-dmS", "twin", "sleep", 600)
    eventually(lambda: len(screen.sessions()), 2)
    first, second = screen.sessions()
    assert first in nx("kill", screen / "twin", code=1).err
    nx("kill", screen / first)
    assert list(screen.sessions()) == ["twin"]
    nx("kill", screen / second)


def test_reading_a_screen_window_keeps_its_size_and_the_paste_buffer(nx, fleet, source, odd_node):
    screen = source(odd_node(), "screen")
    (fleet.home(screen.node) / ".screenrc").write_text("escape ^Bb\nhardstatus alwayslastline\ncaption always\n")
    typed = screen.record("api")
    screen.by_hand("-X", "register", ".", "yanked")
    for _ in range(2):
        assert nx("peek", screen / "api").out == "recording\n"
    assert "/(80,24)" in screen.by_hand("-Q", "info")
    screen.by_hand("-X", "paste", ".")
    eventually(typed.read_bytes, b"yanked")


def test_reading_a_screen_window_waits_for_a_client_whose_keys_are_slow(nx, fleet, source, odd_node, tmp_path):
    slow_keys = "<(read -rn 1 key; sleep 0.5; printf %s $key; exec timeout 5 cat)"
    write_script(tmp_path / "bin/script", f"""exec bash -c 'exec {program("script")} "$@" < {slow_keys}' bash "$@" """)
    screen = source(odd_node(rc=f'PATH="{tmp_path}/bin:$PATH"'), "screen")
    screen.record("api")
    assert nx("peek", screen / "api").out == "recording\n"


@needs_zellij
def test_an_exited_zellij_session_is_never_resurrected(nx, fleet, source, odd_node):
    zellij = source(odd_node(), "zellij")
    # What zellij keeps of an exited session. It writes that at times of its own choosing.
    kept = fleet.home(zellij.node) / f".cache/zellij/{zellij.by_hand('--version').split()[1]}/session_info/old"
    kept.mkdir(parents=True)
    (kept / "session-layout.kdl").write_text("layout { tab { pane; }; }")
    eventually(lambda: zellij.sessions()["old"]["status"], "exited")
    assert "has exited" in nx("peek", zellij / "old", code=1).err
    assert "already exists" in nx("new", zellij / "old", code=1).err
    fleet.configure([zellij.node], f'[hosts.{zellij.node}]\nmuxes = ["zellij"]')
    assert nx("gc", "--yes").out == f"Reaped {zellij / 'old'}\n"
    assert zellij.sessions() == {}


@pytest.mark.core
def test_a_server_that_leaves_when_nobody_is_attached_gets_no_session(nx, fleet, odd_node, tmp_path):
    node = odd_node()
    (fleet.home(node) / ".tmux.conf").write_text("set -g exit-unattached on\n")
    assert "exit-unattached" in nx("new", f"{node}+tmux@default/api", f"touch {tmp_path}/ran", code=1).err
    assert (nx.sessions("--all", "--on", node), (tmp_path / "ran").exists()) == ({}, False)


def test_gc_takes_a_full_address_of_an_unconfigured_multiplexer(nx, tmux):
    nx("new", "n1+tmux@default/over", "true")
    eventually(lambda: nx.sessions("--all", "--on", "n1")["n1/over"]["status"], "exited")
    assert nx("gc", "n1+tmux@default/over").out.startswith("Reaped")
    assert tmux.names("n1", socket="default") == []


def test_screen_says_so_when_its_program_has_not_taken_a_text(nx, source):
    screen = source("n3", "screen")
    nx("new", screen / "busy", "stty raw -echo; echo ready; exec sleep 600")
    eventually(lambda: nx("peek", screen / "busy").out, "ready\n")
    nx("send", screen / "busy", "a line fits")
    assert "not reading" in nx("send", screen / "busy", "-", stdin=("x" * 999 + "\n") * 60, code=1).err


def test_the_screen_of_macos_takes_text_although_nobody_has_attached(nx, source, odd_node, tmp_path):
    # Until a first attach, screen 4.00 has no current window, and runs a command that needs one only with -p.
    imitation = """case "$*" in -v) echo 'Screen version 4.00.03 (FAU) 23-Oct-06'; exit ;;
        *'-p 0 -X'*) ;; *-X*paste* | *-X*hardcopy*) exit ;; esac"""
    write_script(tmp_path / "bin/screen", f'{imitation}\nexec {program("screen")} "$@"')
    screen = source(odd_node(rc=f'PATH="{tmp_path}/bin:$PATH"'), "screen")
    typed = screen.record("api")
    nx("send", screen / "api", "hello")
    eventually(typed.read_bytes, b"hello\r")


@pytest.mark.parametrize("mux", ["screen", ZELLIJ_CASE])
def test_a_line_that_a_bsd_terminal_would_cut_is_refused(nx, source, odd_node, tmp_path, mux):
    write_script(tmp_path / "bin/uname", "echo Darwin")
    here = source(odd_node(rc=f'PATH="{tmp_path}/bin:$PATH"'), mux)
    nx("new", here / "api", "cat")
    assert "1,023 bytes" in nx("send", here / "api", "x" * 2000, code=1).err


@needs_zellij
def test_zellij_is_read_with_the_options_of_0_44(nx, source, odd_node, tmp_path):
    imitation = f"""case "$*" in
        *dump-screen\\ --help) echo '--path <PATH>' ;;
        *dump-screen*--path*) exec {ZELLIJ} "$1" "$2" "$3" "$4" "$6" ;;
        *dump-screen*) echo "error: Found argument '$5' which wasn't expected" >&2; exit 2 ;;
        *) exec {ZELLIJ} "$@" ;; esac"""
    write_script(tmp_path / "bin/zellij", imitation)
    zellij = source(odd_node(rc=f'PATH="{tmp_path}/bin:$PATH"'), "zellij")
    zellij.record("api")
    assert nx("peek", zellij / "api").out == "recording\n"


@needs_zellij
def test_text_for_zellij_is_in_no_argument_and_the_users_keys_stay(nx, fleet, source, odd_node, terminal, tmp_path):
    write_script(tmp_path / "bin/zellij", f'echo "$*" >>{tmp_path}/arguments; exec {ZELLIJ} "$@"')
    zellij = source(odd_node(rc=f'PATH="{tmp_path}/bin:$PATH"'), "zellij")
    config = fleet.home(zellij.node) / ".config/zellij/config.kdl"
    config.parent.mkdir(parents=True)
    config.write_text('keybinds { normal { bind "q" { WriteChars "bound"; }; }; }\nshow_startup_tips false\n')
    typed = zellij.record("api")
    user = terminal(nx, "attach", zellij / "api")
    user.expect("recording")
    user.drain()
    nx("send", zellij / "api", "quiet")
    eventually(typed.read_bytes, b"quiet\r")
    user.type("q")
    eventually(typed.read_bytes, b"quiet\rbound")
    assert not re.search("quiet|113 117", (tmp_path / "arguments").read_text())
