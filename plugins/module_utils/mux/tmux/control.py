"""What a tmux control client prints."""

from __future__ import annotations

import codecs
from collections.abc import Iterable, Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Output:
    pane: str
    data: bytes


@dataclass(frozen=True)
class Block:
    """A command's reply."""

    text: str
    failed: bool


@dataclass(frozen=True)
class Notice:
    text: str


class Parser:
    def __init__(self) -> None:
        self._guard: bytes | None = None
        self._block: list[bytes] = []

    def feed(self, lines: Iterable[bytes]) -> Iterator[Output | Block | Notice]:
        for line in lines:
            if self._guard is not None:
                # A captured screen may itself hold a line that starts with %end.
                if line in (b"%end" + self._guard, b"%error" + self._guard):
                    yield Block(b"\n".join(self._block).decode(errors="replace"), line.startswith(b"%error"))
                    self._guard, self._block = None, []
                else:
                    self._block.append(line)
            elif line.startswith(b"%output "):
                _, pane, data = line.split(b" ", 2)
                yield Output(pane.decode(), codecs.decode(data, "unicode_escape").encode("latin-1"))
            elif line.startswith(b"%begin "):
                self._guard = line[len(b"%begin") :]
            else:
                yield Notice(line.decode(errors="replace"))
