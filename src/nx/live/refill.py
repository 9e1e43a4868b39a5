"""Finding where the scrollback goes on from the lines that were already delivered."""

import re
from collections import deque
from collections.abc import Sequence

REMEMBERED = 200
_NOT_COMPARED = re.compile(r"\x1b\[[\d;:]*m|\s")  # the scrollback has spaces for tabs, and colours of its own


class Delivered:
    def __init__(self) -> None:
        self._last: deque[str] = deque(maxlen=REMEMBERED)
        self._position = 0  # how many lines of the scrollback lie behind, unless it has been trimmed since

    def add(self, lines: Sequence[str]) -> None:
        self._last.extend(lines[-REMEMBERED:])
        self._position += len(lines)

    def continuation(self, scrollback: Sequence[str]) -> Sequence[str] | None:
        """The lines that follow, or None if the last ones delivered are not there."""
        known = [_NOT_COMPARED.sub("", line) for line in self._last]
        if not known:
            return scrollback
        lines = [_NOT_COMPARED.sub("", line) for line in scrollback]
        # Where lines repeat, the count decides; trimming only moves the place towards the start.
        expected = min(self._position, len(lines))
        ends = [*range(expected, 0, -1), *range(expected + 1, len(lines) + 1)]
        for size in (REMEMBERED, 20, 3, 1):
            tail = known[-size:]
            if not any(tail):
                continue
            for end in ends:
                if lines[end - 1] == tail[-1] and lines[max(0, end - len(tail)) : end] == tail:
                    self._position = end
                    return scrollback[end:]
        return None
