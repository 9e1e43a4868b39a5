"""From a terminal's raw bytes to the lines that its scrollback would hold."""

import codecs
import re

_SEQUENCE = r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b[\]P_^Xk][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b[ -/]*[0-OQ-WYZ\\`-jl-~]"
_CONTROL = re.compile(rf"({_SEQUENCE}|[\x00-\x08\x0a-\x1f\x7f-\x9f])")
_UNFINISHED = re.compile(r"\x1b(?:\[[0-?]*[ -/]*|[\]P_^Xk][^\x07\x1b]*\x1b?|[ -/]*)\Z")
_NOT_PLAIN = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_FULL_SCREEN = re.compile(r"\x1b\[\?(?:\d+;)*(?:1049|1047|47)(?:;\d+)*([hl])")
LONGEST_LINE = 1 << 20


class LineAssembler:
    """Redraws overwrite, and what a full-screen program paints is left out. No control sequence passes but colours."""

    def __init__(self, color: bool, partial: str = "", column: int = 0, full_screen: bool = False) -> None:
        self._color, self._full_screen = color, full_screen
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._held = ""  # a sequence that is not complete yet
        self._line, self._column = partial, column

    @property
    def partial(self) -> str:
        return self._line.rstrip(" ")

    def feed(self, data: bytes) -> list[str]:
        text = self._held + self._decoder.decode(data)
        unfinished = _UNFINISHED.search(text) if "\x1b" in text else None
        cut = unfinished.start() if unfinished and len(text) - unfinished.start() < LONGEST_LINE else len(text)
        text, self._held = text[:cut].replace("\r\n", "\n"), text[cut:]
        first, newline, rest = text.partition("\n")
        middle, _, last = rest.rpartition("\n")
        if not middle or self._full_screen or _NOT_PLAIN.search(first + middle):
            return self._interpret(text)
        # Nearly all output is plain lines, which need no look at each character.
        plain = [line.rstrip(" ") for line in middle.split("\n")]
        return [*self._interpret(first + newline), *plain, *self._interpret(last)]

    def _interpret(self, text: str) -> list[str]:
        lines = []
        for index, piece in enumerate(_CONTROL.split(text)):
            if index % 2 and (switch := _FULL_SCREEN.fullmatch(piece)):
                self._full_screen = switch[1] == "h"
            elif self._full_screen or not piece:
                continue
            elif index % 2 == 0:
                self._write(piece)
            else:
                self._control(piece)
            if not self._full_screen and (piece == "\n" or len(self._line) > LONGEST_LINE):
                lines.append(self.partial)
                self._line, self._column = "", 0
        return lines

    def _write(self, text: str) -> None:
        end = self._column + len(text)
        # With colours in the line, positions no longer count characters, so a redraw replaces all the rest.
        rest = "" if self._color and "\x1b" in self._line else self._line[end:]
        self._line, self._column = self._line[: self._column].ljust(self._column) + text + rest, end

    def _control(self, piece: str) -> None:
        final, number = piece[-1], piece[2:-1]
        steps = min(int(number), 1000) if number.isdigit() and len(number) < 10 else 0
        if piece == "\r":
            self._column = 0
        elif piece == "\b":
            self._column = max(0, self._column - 1)
        elif not piece.startswith("\x1b["):
            return
        elif final == "m" and self._color and re.fullmatch(r"[\d;:]*", number):
            self._write(piece)
        elif final == "K":
            self._line = {0: self._line[: self._column], 1: " " * self._column + self._line[self._column :]}.get(
                steps, ""
            )
        elif final in "CDG":
            moved = {"C": self._column + (steps or 1), "D": self._column - (steps or 1), "G": steps - 1}
            self._column = max(0, moved[final])
