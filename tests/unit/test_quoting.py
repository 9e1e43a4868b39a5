"""Any text comes back whole from each layer that quotes or frames it."""

import shlex
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ansible_collections.nexus.fleet.plugins.module_utils import lanes
from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError, ReplyLost
from ansible_collections.nexus.fleet.plugins.module_utils.mux.tmux import control, text
from ansible_collections.nexus.fleet.plugins.module_utils.mux.tmux.table import Table, variables
from ansible_collections.nexus.fleet.plugins.module_utils.shell import Output, Plan, compose, quote, split_replies
from ansible_collections.nexus.fleet.plugins.plugin_utils.reach import SCRIPT, Reach

TRAPS = ["'", '"', "\\", "$x", "$(id)", "`id`", "#{pid}", "%s", "\n", "!", ";", "~", "-n", "\\c", "\\012", "é", "%end"]
TEXT = st.lists(st.sampled_from(TRAPS) | st.text(st.characters(codec="utf-8", min_codepoint=1), max_size=5)).map(
    "".join
)
quick = settings(max_examples=40, derandomize=True, deadline=None, database=None)


def sh(script, noise=""):
    done = subprocess.run(["/bin/sh"], input=script.encode(), capture_output=True)
    return Output(done.returncode, noise + done.stdout.decode(), done.stderr.decode())


@quick
@given(st.lists(TEXT, min_size=1, max_size=3), TEXT)
def test_each_plan_gets_its_own_output_and_status_through_noise(texts, noise):
    plans = [Plan(f"printf %s {quote(each)}; return {number}", str) for number, each in enumerate(texts)]
    replies = split_replies(sh(compose(plans, "MARK"), noise), "MARK", len(plans))
    assert [(reply.status, reply.text) for reply in replies] == list(enumerate(texts))


def test_a_script_that_is_cut_anywhere_runs_nothing(tmp_path):
    script = compose([Plan(f"touch {tmp_path}/ran", str)], "MARK")
    for length in range(0, script.rindex("}"), 3):
        with pytest.raises(ReplyLost):
            split_replies(sh(script[:length]), "MARK", 1)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("shell", ["sh", "bash", "zsh", "fish", "tcsh"])
@settings(quick, max_examples=10)
@given(TEXT)
def test_a_script_for_a_terminal_passes_any_login_shell_and_a_become(shell, said):
    inner = f"""/bin/sh -c 'eval "$(printf "{SCRIPT}")"'"""
    *_, command = Reach(["ssh"], f"/bin/sh -c {shlex.quote(inner)}").argv(f"printf %s {quote(said)}", terminal=True)
    bare = {"zsh": ["-f"], "fish": ["--no-config"], "tcsh": ["-f"]}.get(shell, [])
    assert subprocess.run([shell, *bare, "-c", command], capture_output=True).stdout == said.encode()


@quick
@given(TEXT, TEXT, st.booleans())
def test_a_row_is_read_back_exactly_whichever_way_tmux_prints_dollars(first, second, escaping):
    table = Table(variables("a", "b"))
    before, middle, after = table.format.replace("#{b}", "#{a}").split("#{a}")
    printed = before + first + middle + second + after
    assert table.rows(text.as_printed_by_3_4(printed) if escaping else printed) == [{"a": first, "b": second}]


def test_a_row_that_cannot_be_read_is_an_error_and_not_left_out():
    table = Table(variables("a", "b"))
    with pytest.raises(NexusError, match="cannot be read"):
        table.rows(table.format[:-5])


@quick
@given(st.binary())
def test_the_control_parser_undoes_tmuxs_escapes(data):
    escaped = b"".join(b"\\%03o" % byte if byte < 32 or byte == 92 else bytes([byte]) for byte in data)
    assert list(control.Parser().feed([b"%output %3 " + escaped])) == [control.Output("%3", data)]


def test_a_captured_screen_cannot_end_its_own_block():
    lines = [b"%begin 1 2 0", b"%end 1 3 0", b"%output %1 x", b"%end 1 2 0"]
    assert list(control.Parser().feed(lines)) == [control.Block("%end 1 3 0\n%output %1 x", failed=False)]


@settings(quick, max_examples=10)
@given(st.lists(TEXT, min_size=2, max_size=4), st.integers(1, 700))
def test_lanes_that_write_at_once_stay_apart(texts, chunk):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "start_new_session": True, "bufsize": 0}
    splitter, got, open_lanes = lanes.Splitter(), {}, len(texts)
    with subprocess.Popen(["/bin/sh", "-c", f"printf noise; {lanes.server(5)}"], **pipes) as node:
        for number, each in enumerate(texts, 1):
            node.stdin.write(lanes.request(number, f"for n in $(seq 50); do printf '%s\\n' {quote(each * 40)}; done"))
        while open_lanes:
            for lane, piece in splitter.feed(node.stdout.read(chunk)):
                got.setdefault(int(lane), bytearray()).extend(piece or b"")
                open_lanes -= piece is None
    assert [got[number].decode() for number in range(1, len(texts) + 1)] == [f"{each * 40}\n" * 50 for each in texts]
