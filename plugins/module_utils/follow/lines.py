"""From a terminal's raw bytes to the lines that its scrollback would hold."""

from __future__ import annotations

import codecs
import re
from collections import deque

from ..model import RESTART_NOTICE
from .source import Text

# A string that is never closed ends with its line, and is then text.
_STRING = r"\x1b[\]P_^Xk][^\x07\x1b\n]*"
_SEQUENCE = rf"\x1b\[[0-?]*[ -/]*[@-~]|{_STRING}(?:\x07|\x1b\\)|\x1b[ -/]*[0-~]"
_CONTROL = re.compile(rf"({_SEQUENCE}|[\x00-\x08\x0a-\x1f\x7f-\x9f])")
_UNFINISHED = re.compile(rf"(?:{_STRING}\x1b?|\x1b\[[0-?]*[ -/]*|\x1b[ -/]*)\Z")
_NOT_PLAIN = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_COLOR = re.compile(r"\x1b\[[\d;:]*m")
_FULL_SCREEN = re.compile(r"\x1b\[\?(?:\d+;)*(?:1049|1047|47)(?:;\d+)*([hl])")
_END_MARK = "\x1b]7979;"
LONGEST_SEQUENCE = 1 << 20
LONGEST_LINE = 64 << 20
EDITABLE = 1 << 14  # of a long line, only so many of the last characters can still be overwritten
LAST_WORDS = 200  # lines that are kept of a full-screen program, in case it never gives the screen back


class LineAssembler:
    """Redraws overwrite, and what a full-screen program paints is left out. No control sequence passes but colours."""

    def __init__(self, color: bool = False, versions: bool = False) -> None:
        self._color, self._wants_versions = color, versions
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._held = ""  # a sequence that is not complete yet
        self._settled: list[str] = []  # the start of a long line
        self._line, self._column = "", 0
        self._covered: tuple[list[str], str, int] | None = None  # the line under a full-screen program
        self._painted: deque[str] = deque(maxlen=LAST_WORDS)
        self._lines: list[str] = []
        self._versions: list[str] = []
        self._first_line_end = 0

    @property
    def between_lines(self) -> bool:
        return not (self._held or self._settled or self._line or self._covered)

    def feed(self, data: bytes) -> Text:
        text = self._held + self._decoder.decode(data)
        start = max(text.rfind("\n") + 1, len(text) - LONGEST_SEQUENCE)
        unfinished = _UNFINISHED.search(text, start)
        cut = unfinished.start() if unfinished else len(text)
        text, self._held = text[:cut].replace("\r\n", "\n"), text[cut:]
        self._take(text)
        return self._text()

    def finish(self) -> Text:
        held, self._held = self._held + self._decoder.decode(b"", final=True), ""
        self._interpret(held)
        self._end_run()
        return self._text()

    def _text(self) -> Text:
        # The sign keeps the end of a long line from matching as the start of one.
        partial = ("…" if self._settled else "") + self._line.rstrip(" ")
        if self._wants_versions and partial:
            self._versions.append(partial)
        text = Text(self._lines, "" if self._covered else partial, self._versions, self._first_line_end)
        self._lines, self._versions, self._first_line_end = [], [], 0
        return text

    def _take(self, text: str) -> None:
        first, *rows = text.split("\n")
        self._interpret(first)
        if not rows:
            return
        self._new_line()
        last = rows.pop()
        # Nearly all output is plain lines, which need no look at each character.
        if not (self._covered or _NOT_PLAIN.search(text, len(first), len(text) - len(last)) or RESTART_NOTICE in text):
            self._deliver([row.rstrip(" ") for row in rows])
        else:
            for row in rows:
                self._interpret(row)
                self._new_line()
        self._interpret(last)

    def _interpret(self, text: str) -> None:
        plain = _COLOR.sub("", text)
        if not self._color and not _NOT_PLAIN.search(plain):
            self._write(plain)
            return
        for index, piece in enumerate(_CONTROL.split(text)):
            if index % 2:
                self._control(piece)
            else:
                self._write(piece)

    def _write(self, text: str) -> None:
        if not text:
            return
        if self._wants_versions and self._column == 0 and self._line:
            self._versions.append(self._line.rstrip(" "))
            self._line = ""
        end = self._column + len(text)
        # With colours in the line, positions no longer count characters, so a redraw replaces all the rest.
        rest = "" if self._color and "\x1b" in self._line else self._line[end:]
        self._line, self._column = self._line[: self._column].ljust(self._column) + text + rest, end
        if self._column > 2 * EDITABLE:
            self._settle()

    def _settle(self) -> None:
        size = (self._column // EDITABLE - 1) * EDITABLE
        if self._wants_versions:
            self._versions.append(("…" if self._settled else "") + self._line + "…")
        self._settled += [self._line[at : at + EDITABLE] for at in range(0, size, EDITABLE)]
        self._line, self._column = self._line[size:], self._column - size
        if len(self._settled) * EDITABLE > LONGEST_LINE:
            self._new_line()

    def _new_line(self) -> None:
        line = "".join([*self._settled, self._line]).rstrip(" ")
        self._settled, self._line, self._column = [], "", 0
        if line.endswith(RESTART_NOTICE):  # the run before may have been cut off anywhere
            self._line = line.removesuffix(RESTART_NOTICE)
            self._end_run()
            line = RESTART_NOTICE
        if self._covered:
            self._painted.append(line)
            self._versions += [line] if self._wants_versions else []
        else:
            self._deliver([line])

    def _deliver(self, lines: list[str]) -> None:
        if self._wants_versions and lines:
            self._first_line_end = self._first_line_end or len(self._versions) + 1
            self._versions += lines
        self._lines += lines

    def _end_line(self) -> None:
        if self._settled or _COLOR.sub("", self._line).strip(" "):
            self._new_line()
        self._line, self._column = "", 0

    def _end_run(self) -> None:
        self._end_line()
        if self._covered:
            last_words = list(self._painted)
            self._uncover()
            self._end_line()
            self._lines += last_words

    def _uncover(self) -> None:
        if self._covered:
            (self._settled, self._line, self._column), self._covered = self._covered, None
            self._painted.clear()

    def _control(self, piece: str) -> None:
        if piece == "\r":
            self._column = 0
        elif piece == "\b":
            self._column = max(0, self._column - 1)
        elif piece.startswith(_END_MARK):
            self._end_run()
        elif piece == "\x1bc":
            self._uncover()
        elif switch := _FULL_SCREEN.fullmatch(piece):
            if switch[1] == "l":
                self._uncover()
            elif not self._covered:
                self._covered = (self._settled, self._line, self._column)
                self._settled, self._line, self._column = [], "", 0
        elif piece.startswith("\x1b[") and len(piece) > 2:
            self._command(piece[-1], piece[2:-1])

    def _command(self, final: str, number: str) -> None:
        steps = min(int(number), 1000) if number.isdigit() and len(number) < 10 else 0
        if final == "m" and self._color and re.fullmatch(r"[\d;:]*", number):
            self._write(f"\x1b[{number}m")
        elif final == "K":
            erased = {0: self._line[: self._column], 1: " " * self._column + self._line[self._column :]}.get(steps, "")
            if self._wants_versions and self._line and not erased:
                self._versions.append(self._line.rstrip(" "))
            self._line = erased
        elif final in "CDG":
            moved = {"C": self._column + (steps or 1), "D": self._column - (steps or 1), "G": steps - 1}
            self._column = max(0, moved[final])
        elif final in "Hfd":
            self._end_line()
        elif final == "J" and self._covered and steps >= 2:
            self._painted.clear()
