import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError, Unsupported
from ansible_collections.nexus.fleet.plugins.module_utils.jobs import record
from ansible_collections.nexus.fleet.plugins.module_utils.mux.keystrokes import key_bytes
from ansible_collections.nexus.fleet.plugins.module_utils.mux.screen import sessions as screen
from ansible_collections.nexus.fleet.plugins.module_utils.mux.zellij import sessions as zellij
from ansible_collections.nexus.fleet.plugins.module_utils.typed_input import NAMED

PIECES = st.sampled_from([" [Created 1s ago] ", "(Attached)", "EXITED", "1.", " "])
NAMES = st.lists(PIECES | st.characters(exclude_categories=["Cs", "Cc"]), min_size=1, max_size=6).map("".join)


@settings(derandomize=True, database=None, deadline=None)
@given(NAMES)
def test_any_name_is_listed_as_it_is(name):
    (first,) = screen.parse(f"There is a screen on:\r\n\t12.{name}\t(Detached)\n1 Socket in /s.\r\n", "screen")
    (second,) = zellij.parse(f"90061\n0 {name} [Created 1day 1h 1m 1s ago] \n", "zellij")
    assert [(each.name, each.status, each.attached) for each in (first, second)] == [(name, "running", False)] * 2
    assert second.created == "1970-01-01T00:00:00Z"


def test_dead_sockets_and_those_of_queries_are_no_screen_sessions():
    rows = "\t1.api\t(Multi, attached)\n\t1.api-queryA\t(Detached)\n\t2.old\t(01/02/27 04:55:05)\t(Dead ???)\n"
    assert [(each.name, each.attached) for each in screen.parse(rows, "screen")] == [("api", True)]


@pytest.mark.parametrize("parser", [screen, zellij])
def test_a_row_of_unknown_form_is_an_error(parser):
    with pytest.raises(NexusError, match="does not know"):
        parser.parse("1\n\tsomething new\n", "mux")


def test_keys_are_pressed_as_xterm_sends_them():
    keys = {"C-c": b"\x03", "^D": b"\x04", "^": b"^", "M--": b"\x1b-", "C-Up": b"\x1b[1;5A", "F5": b"\x1b[15~"}
    assert {key: key_bytes(key, "screen") for key in keys} == keys
    assert [key for key in NAMED if key_bytes(key, "screen") == key.encode()] == []
    with pytest.raises(Unsupported, match="screen cannot press C-Enter"):
        key_bytes("C-Enter", "screen")


def test_jobs_of_the_same_second_sort_as_they_were_started(monkeypatch):
    ids = []
    for moment in range(100):
        monkeypatch.setattr(record.time, "time", lambda moment=moment: 1_800_000_000.5 + moment / 100)
        ids.append(record.new_id())
    assert ids == sorted(ids)
    assert all(map(record.JOB_ID.fullmatch, ids))
