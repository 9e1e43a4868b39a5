"""Turning a terminal's bytes into lines, and finding the place again in a scrollback."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nx.live.lines import LineAssembler
from nx.live.refill import Delivered

PIECES = ["word", "日本", " ", "\t", "\r\n", "\r", "\b", "\x1b[31m", "\x1b[K", "\x1b[2D", "\x1b]0;t\x07", "\x1b(B"]
PIECES += ["\x1b[?1049h", "\x1b[?1049l", "\x1b_x\x1b\\", "\x07"]
quick = settings(max_examples=200, derandomize=True, deadline=None, database=None)


@quick
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join), st.integers(1, 9), st.booleans())
def test_the_lines_do_not_depend_on_how_the_bytes_are_split(text, size, color):
    data, whole, split = text.encode(), LineAssembler(color), LineAssembler(color)
    pieces = [line for start in range(0, len(data), size) for line in split.feed(data[start : start + size])]
    assert (pieces, split.partial) == (whole.feed(data), whole.partial)
    assert color or all(char.isprintable() or char == "\t" for char in "".join(pieces))


@pytest.mark.parametrize(
    ("printed", "line"),
    [("10%\r100%", "100%"), ("loading\rok", "okading"), ("loading\r\x1b[Kok", "ok"), ("abc\b\bX", "aXc")],
)
def test_a_redraw_overwrites_as_on_a_screen(printed, line):
    assert LineAssembler(color=False).feed(f"{printed}\r\n".encode()) == [line]


@quick
@given(st.lists(st.sampled_from(["a", "b", "a\tb"]), min_size=1, max_size=400), st.data())
def test_the_place_is_found_among_repeated_lines(lines, data):
    seen = data.draw(st.integers(0, len(lines)))
    delivered = Delivered()
    delivered.add(lines[:seen])
    scrollback = [line.expandtabs() for line in lines]
    assert delivered.continuation(scrollback) == scrollback[seen:]


def test_a_trimmed_scrollback_gives_the_rest_or_admits_the_gap():
    delivered = Delivered()
    delivered.add([str(number) for number in range(1000)])
    assert delivered.continuation([str(number) for number in range(990, 1003)]) == ["1000", "1001", "1002"]
    assert delivered.continuation([str(number) for number in range(2000, 3000)]) is None
