"""Following a pane that has no record, by comparing its scrollback with what was read before."""

from __future__ import annotations

import re
import time
import unicodedata
from collections.abc import Callable
from itertools import accumulate

from ..errors import NotFound
from ..model import RESTART_NOTICE
from ..shell import Plan, Reply
from .source import Gap, Look, Position, Reader, Scrollback, Text

MARGIN = 300  # rows that a pane may print between a look and the read
ANCHOR_LINES = 30
ACTIVITY_STEP = 1.1  # tmux notes the time of output in whole seconds, so a redraw within one shows in no look
_COLOR = re.compile(r"\x1b\[[\d;:]*m")

ReadRows = Callable[["int | None"], Plan[Scrollback]]


class ScrollbackReader(Reader):
    """It begins with the `last` so many lines, or with None with all. `this_run` leaves out earlier runs."""

    def __init__(self, capture: ReadRows, pane: str, last: int | None, this_run: bool = False) -> None:
        super().__init__()
        self._capture, self._pane, self._last, self._this_run = capture, pane, last, this_run
        self._begun = False
        self._position: Position | None = None
        self._unsettled_until = 0.0
        self._needs_all = last is None
        self._history = 0
        self._anchor_row = 0  # where `_seen` begins
        self._anchor_size = 0  # how many lines of `_seen` were in the history, and so cannot have changed
        self._seen: list[str] = []
        self._rest: list[str] = []  # the unfinished line and what is below it, or a full-screen program

    @property
    def is_unsettled(self) -> bool:
        return time.monotonic() < self._unsettled_until

    def is_behind(self, look: Look) -> bool:
        return self._pane in look.panes and (self._needs_all or look.panes[self._pane] != self._position)

    def plan(self, look: Look) -> tuple[Plan[None], int] | None:
        if not (self.is_behind(look) or (self._unsettled_until and self._pane in look.panes)):
            return None
        position = look.panes[self._pane]
        rows = max(0, position.history - self._anchor_row) if self._begun else 10 * (self._last or 0)
        capture = self._capture(None if self._needs_all else rows + MARGIN)

        def parse(reply: Reply) -> None:
            try:
                found = capture.parse(reply)
            except NotFound:  # the next look tells what became of it
                self._needs_all, self._position = False, position
                return
            if self._begun and position.activity != (self._position or position).activity and position.alone:
                self.items.append(Text([]))  # it has printed, if only the same again
            if position != self._position:
                self._unsettled_until = time.monotonic() + ACTIVITY_STEP
            elif not self.is_unsettled:
                self._unsettled_until = 0
            self._take(found, position)
            self._position = position

        size = 100 * (position.history if self._needs_all else rows)
        return Plan(capture.script, parse, capture.setup, seconds=capture.seconds), size

    def finish(self) -> None:
        if any(self._rest):
            self.items.append(Text("\n".join(self._rest).rstrip("\n").split("\n")))

    def _take(self, found: Scrollback, position: Position) -> None:
        rows = list(accumulate((_height(line, found.width) for line in found.lines), initial=found.first_row))
        start = self._continuation(found, rows) if self._begun else self._beginning(found, rows, position)
        self._needs_all = start is None
        if start is None:
            return
        end = max(start, found.finished)
        lines, rest = found.lines[start:end], found.painted or found.lines[end:]
        redrawn = [line for line in rest if line and line not in self._rest]
        if not self._begun and self._last == 0:
            redrawn = []
        if lines or rest != self._rest:
            partial = rest[0] if rest and not found.painted else ""
            self.items.append(Text(lines, partial, [*lines, *redrawn], min(1, len(lines))))
        in_history = min(end, sum(row <= found.history for row in rows[1:]))
        anchor = max(1 if found.first_row else 0, in_history - ANCHOR_LINES)
        self._anchor_row, self._anchor_size = rows[min(anchor, len(rows) - 1)], max(0, in_history - anchor)
        self._seen, self._rest, self._history, self._begun = found.lines[anchor:end], rest, found.history, True

    def _beginning(self, found: Scrollback, rows: list[int], position: Position) -> int | None:
        if self._last is None:
            notices = [at for at, line in enumerate(found.lines) if line == RESTART_NOTICE and self._this_run]
            if found.trimmed and not notices:
                self.items.append(Gap("its oldest lines may be missing: it has no record, and its scrollback is full"))
            return notices[-1] + 1 if notices else 0
        looked_at = position.history + position.row
        if found.first_row > looked_at:
            return None
        return max(0, min(found.finished, sum(row <= looked_at for row in rows[1:])) - self._last)

    def _continuation(self, found: Scrollback, rows: list[int]) -> int | None:
        """Where the new lines begin. None if that lies further back than was read."""
        anchor = self._seen[: self._anchor_size]
        if found.first_row > max(0, self._anchor_row - 1):
            return None
        if anchor:
            places = [at for at, line in enumerate(found.lines) if line == anchor[0]]
            places = [at for at in places if found.lines[at : at + len(anchor)] == anchor]
        else:
            places = [] if found.first_row or found.trimmed else [0]
        if not places:
            if found.first_row:
                return None
            self.items.append(Gap("lines may be missing here: it has no record, and they have left its scrollback"))
            overlaps = (size for size in range(len(self._seen), 0, -1) if self._seen[-size:] == found.lines[:size])
            return next(overlaps, 0)
        # Where lines repeat, the row decides. It no longer can once the history has been trimmed.
        at = min(places, key=lambda place: abs(rows[place] - self._anchor_row))
        if len(places) > 1 and found.trimmed and found.history < self._history:
            self.items.append(Gap("lines may be missing or repeated here: it has no record, and they look alike"))
        same = 0
        for before, now in zip(self._seen, found.lines[at:]):
            if before != now:
                break
            same += 1
        return at + same


def _height(line: str, width: int) -> int:
    if len(line) * 2 <= width:
        return 1
    plain = _COLOR.sub("", line)
    cells = len(plain) if plain.isascii() else sum(map(_cells, plain))
    return max(1, -(-cells // width))


def _cells(char: str) -> int:
    if unicodedata.combining(char):
        return 0
    return 2 if unicodedata.east_asian_width(char) in ("W", "F") else 1
