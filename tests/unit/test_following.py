"""Turning a terminal's bytes into lines, and finding the place again in a scrollback."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ansible_collections.nexus.fleet.plugins.module_utils.follow.lines import LineAssembler
from ansible_collections.nexus.fleet.plugins.module_utils.follow.scrollback_reader import ScrollbackReader
from ansible_collections.nexus.fleet.plugins.module_utils.follow.source import Gap, Look, Position, Scrollback, Text
from ansible_collections.nexus.fleet.plugins.module_utils.jobs.record import parse_records
from ansible_collections.nexus.fleet.plugins.module_utils.shell import Plan, Reply

PIECES = ["word", "日本", " ", "\t", "\r\n", "\r", "\b", "\x1b[31m", "\x1b[K", "\x1b[2D", "\x1b]0;t\x07", "\x1b(B"]
PIECES += ["\x1b[?1049h", "\x1b[?1049l", "\x1b_x\x1b\\", "\x07", "\x1b]", "\x1b[2;1H", "\x1b"]
quick = settings(max_examples=200, derandomize=True, deadline=None, database=None)


def lines_of(chunks, color=False):
    assembler = LineAssembler(color)
    return [line for text in [*map(assembler.feed, chunks), assembler.finish()] for line in text.lines]


@quick
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join), st.integers(1, 9), st.booleans())
def test_the_lines_do_not_depend_on_how_the_bytes_are_split(text, size, color):
    data = text.encode()
    lines = lines_of([data[start : start + size] for start in range(0, len(data), size)], color)
    assert lines == lines_of([data], color)
    assert color or all(char.isprintable() or char == "\t" for char in "".join(lines))


@pytest.mark.parametrize(
    ("printed", "line"),
    [("10%\r100%", "100%"), ("loading\rok", "okading"), ("loading\r\x1b[Kok", "ok"), ("abc\b\bX", "aXc")],
)
def test_a_redraw_overwrites_as_on_a_screen(printed, line):
    assert lines_of([f"{printed}\r\n".encode()]) == [line]


class Terminal:
    """A pane of 10 by 5, with a history that loses its tenth part when it is full."""

    def __init__(self, limit):
        self.rows, self.limit = [("", False)], limit
        self.reader = ScrollbackReader(lambda rows: Plan("", lambda _: self.capture(rows)), "%0", None)

    @property
    def history(self):
        return max(0, len(self.rows) - 5)

    def print(self, line):
        pieces = [line[at : at + 10] for at in range(0, len(line) or 1, 10)]
        self.rows[-1:] = [*((piece, True) for piece in pieces[:-1]), (pieces[-1], False), ("", False)]
        if self.history >= self.limit:
            del self.rows[: self.limit // 10]

    def capture(self, rows):
        first = 0 if rows is None else max(0, self.history - rows)
        lines = "".join(text if wraps else f"{text}\n" for text, wraps in self.rows[first:]).split("\n")[:-1]
        return Scrollback(lines, len(lines) - 1, [], first, self.history, self.history >= self.limit * 0.9 - 4, 10)

    def look(self, second):
        look = Look("", {"%0": Position("", self.history, len(self.rows) - 1 - self.history, 0, second, False)}, {})
        while self.reader.is_behind(look):
            self.reader.plan(look)[0].parse(Reply(0, b""))


@quick
@given(st.lists(st.lists(st.sampled_from(["a", "b", "", "c" * 25]), max_size=60), min_size=1, max_size=12))
def test_a_scrollback_gives_each_line_once_however_they_repeat(bursts):
    terminal = Terminal(limit=100_000)
    for second, burst in enumerate(bursts):
        for line in burst:
            terminal.print(line)
        terminal.look(second)
    assert [line for text in terminal.reader.items for line in text.lines] == [line for each in bursts for line in each]


@quick
@given(st.lists(st.integers(0, 150), min_size=1, max_size=12))
def test_a_trimmed_scrollback_gives_every_line_or_admits_the_gap(bursts):
    terminal, printed = Terminal(limit=100), 0
    for second, burst in enumerate(bursts):
        for printed in range(printed + 1, printed + burst + 1):  # noqa: B020
            terminal.print(str(printed))
        terminal.look(second)
    seen = [int(line) for item in terminal.reader.items if isinstance(item, Text) for line in item.lines]
    assert seen == sorted(set(seen))
    assert len(seen) == printed or any(isinstance(item, Gap) for item in terminal.reader.items)


@quick
@given(st.data())
def test_a_record_that_was_cut_short_anywhere_can_be_read(data):
    job = "0" * 16
    lines = ["status:begin 0 17", "status:run b:1:2 b:3:4 b:5:6", "status:exited 3 18", "status:removed reaped 19"]
    lines += ['launch:{"version": 1, "size": [9, 9], "launch": {"argv": ["a"]}}', 'environment:{"K": "v"}']
    cut = [line[: data.draw(st.integers(len(line.partition(":")[0]) + 1, len(line)))] for line in lines]
    record = parse_records("".join(f"{job}/{line}\n" for line in cut))[job]
    assert record.exit_code in (None, 3)
    assert all(record.pid(who) for who in record.processes)
