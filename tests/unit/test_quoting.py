"""Any text comes back whole from each layer that quotes or frames it."""

import shlex
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError, ReplyLost
from ansible_collections.nexus.fleet.plugins.module_utils.jobs import pipes
from ansible_collections.nexus.fleet.plugins.module_utils.mux.tmux import quoting
from ansible_collections.nexus.fleet.plugins.module_utils.mux.tmux.formats import Table, variables
from ansible_collections.nexus.fleet.plugins.module_utils.node import Node, Settings
from ansible_collections.nexus.fleet.plugins.module_utils.shell import Plan, ShellOutput, compose, quote, split_replies
from ansible_collections.nexus.fleet.plugins.module_utils.shell_library import with_functions
from ansible_collections.nexus.fleet.plugins.plugin_utils.transport.channel_shell import ChannelShell
from ansible_collections.nexus.fleet.plugins.plugin_utils.transport.pool import POOL
from ansible_collections.nexus.fleet.plugins.plugin_utils.transport.ssh_command import SCRIPT, SshCommand

TRAPS = ["'", '"', "\\", "$x", "$(id)", "`id`", "#{pid}", "%s", "\n", "!", ";", "~", "-n", "\\c", "\\012", "é", "%end"]
TEXT = st.lists(st.sampled_from(TRAPS) | st.text(st.characters(codec="utf-8", min_codepoint=1), max_size=5)).map(
    "".join
)
quick = settings(max_examples=40, derandomize=True, deadline=None, database=None)


def sh(script, noise=""):
    done = subprocess.run(["/bin/sh"], input=with_functions(script).encode(), capture_output=True)
    return ShellOutput(done.returncode, noise.encode() + done.stdout, done.stderr.decode())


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
    *_, command = SshCommand(["ssh"], f"/bin/sh -c {shlex.quote(inner)}").argv(
        f"printf %s {quote(said)}", terminal=True
    )
    bare = {"zsh": ["-f"], "fish": ["--no-config"], "tcsh": ["-f"]}.get(shell, [])
    assert subprocess.run([shell, *bare, "-c", command], capture_output=True).stdout == said.encode()


@quick
@given(TEXT, TEXT, st.booleans())
def test_a_row_is_read_back_exactly_whichever_way_tmux_prints_dollars(first, second, escaping):
    table = Table(variables("a", "b"))
    before, middle, after = table.format.replace("#{b}", "#{a}").split("#{a}")
    printed = before + first + middle + second + after
    assert table.rows(quoting.as_printed_by_3_4(printed) if escaping else printed) == [{"a": first, "b": second}]


def test_a_row_that_cannot_be_read_is_an_error_and_not_left_out():
    table = Table(variables("a", "b"))
    with pytest.raises(NexusError, match="cannot be read"):
        table.rows(table.format[:-5])


@settings(quick, max_examples=20)
@given(st.lists(st.binary(max_size=3000), min_size=1, max_size=3))
def test_any_bytes_reach_a_file_and_come_back_through_a_channel(tmp_path_factory, chunks):
    record = tmp_path_factory.mktemp("record")
    node = Node(
        "here", ChannelShell("here", SshCommand((), "printf noise; exec /bin/sh -s nx", identity="noisy")), Settings()
    )
    for number, chunk in enumerate(chunks, 1):
        node.run(pipes.put(str(record), number, chunk))
        assert node.run(Plan(f"cat {record}/stdin.{number}", lambda reply: reply.data)) == chunk
    POOL.close_idle()
