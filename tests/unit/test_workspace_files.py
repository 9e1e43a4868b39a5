"""Reading workspaces and snapshots, and replacing a snapshot."""

import json
import os
import signal
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid
from ansible_collections.nexus.fleet.plugins.module_utils.mux.tmux.panes.programs import as_one_line
from ansible_collections.nexus.fleet.plugins.plugin_utils.workspaces import snapshot, snapshot_store, workspace
from ansible_collections.nexus.fleet.plugins.plugin_utils.workspaces.expansion import Expansion

quick = settings(max_examples=60, derandomize=True, database=None, deadline=None)
BOMB = "x-0: &a0 [x, x]\n" + "".join(f"x-{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
WORDS = ["session_name", "windows", "panes", "shell_command", "cmd", "sessions", "node", "name", "environment", "argv"]
documents = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(WORDS), inner, max_size=3),
)


def specs(text):
    parsed = workspace.parse(text, "w.yml")
    return parsed.specs(list(parsed.sessions), Expansion({"HOME": "/h"}, "/start", "/file"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("session_name: a\nplugins: [x]\nwindows: [{}]", "plugins is not a key"),
        ("session_name: a\nwindows: [{pane: [x]}]", r"windows\[0\].pane .* Did you mean 'panes'"),
        ("session_name: a.b\nwindows: [{}]", "session_name .* Try 'a_b'"),
        ("session_name: a\nwindows: [{layout: round}]", "layout must be"),
        ("session_name: a\nwindows: [{panes: [[echo a: b]]}]", "put it in quotes"),
        ("session_name: a\nsession_name: b", "line 2: the key 'session_name' appears twice"),
        ("session_name: a\nwindows:\n\t- x", "line 3, column 1"),
        ("session_name: !!python/object/apply:os.getpid []", "line 1"),
        ("name: a\nwindows:\n  - editor: vim", "tmuxp import"),
        ("sessions: [&s {session_name: a, windows: [{}]}, *s]", "appears twice for one node"),
        ("x-a: &a [*a]", "alias"),
        (BOMB, "aliases"),
        ("[" * 5000, "nested"),
        ('{"a": ' + "[" * 500_000, "nested"),
        ("#" * (2 << 20), "larger than 1 MiB"),
        ("", "empty"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_workspace_is_refused_with_its_cause(text, cause):
    with pytest.raises(Invalid, match=cause):
        specs(text)


def test_yaml_scalars_stay_as_written_and_anchors_merge():
    text = "x-w: &w {start_directory: ~}\nsession_name: 010\nwindows: [{<<: *w, panes: [yes, 1e3]}]"
    (spec,) = specs(text)
    assert spec.name == "010"
    assert [(pane.launch.directory, pane.lines[0].text) for pane in spec.panes] == [("/h", " yes"), ("/h", " 1e3")]


@quick
@given(documents)
def test_any_document_is_read_or_refused_in_words(inner):
    pane = {"node": "n", "name": "x", "windows": [{"panes": [inner]}]}
    for parse, data in (
        (workspace.parse, inner),
        (workspace.parse, {"session_name": "x", "windows": [{"panes": [inner]}]}),
        (snapshot.parse, inner),
        (snapshot.parse, {"sessions": [pane]}),
    ):
        try:
            assert parse(json.dumps(data), "file")
        except Invalid as error:
            assert str(error).startswith("file: ")


@quick
@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=8), min_size=1, max_size=4))
def test_an_argv_is_typed_as_one_line_that_gives_it_back(argv):
    line = as_one_line(argv)
    printed = subprocess.check_output(["bash", "-c", f"printf '%s\\0' {line}"]).decode()
    assert (printed.split("\0")[:-1], "\n" in line) == (argv, False)


def test_a_snapshot_of_another_version_is_refused():
    with pytest.raises(Invalid, match="version is 2"):
        snapshot.parse('{"version": 2, "sessions": []}', "file")


def test_a_kill_before_any_system_call_of_a_save_leaves_the_old_file_or_the_new(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    path = tmp_path / "snapshot.json"

    def save(name):
        answer = {"sessions": [{"name": name}], "place": "p", "server_id": "s", "timestamp": ""}
        snapshot_store.save(path, {"n1": answer}, (), ["n1"])

    def killed_at(step):
        calls = iter(range(step, -1, -1))

        def count(_, event, function):
            if event == "c_call" and (function.__module__ in ("posix", "io", "_io") or function.__name__ == "write"):
                next(calls) or os.kill(os.getpid(), signal.SIGKILL)

        if not (child := os.fork()):
            try:
                sys.setprofile(count)
                save("new")
            finally:
                os._exit(0)
        return os.WIFSIGNALED(os.waitpid(child, 0)[1])

    seen = []
    for step in range(1000):
        save("old")
        killed = killed_at(step)
        seen.append(snapshot.load(path).entries[0].name)
        if not killed:
            break
    assert seen == ["old"] * seen.count("old") + ["new"] * seen.count("new")
    assert min(seen.count("old"), seen.count("new")) > 1
    assert not list(tmp_path.glob(".*.new"))
