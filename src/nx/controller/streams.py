"""A worker's stdin, stdout and stderr, which are its client's."""

import io
import sys
from collections.abc import Sequence
from typing import Any

from nx.ui import terminal


class _Descriptor(io.RawIOBase):
    def __init__(self, number: int) -> None:
        self._number = number
        self.is_terminal = False

    def isatty(self) -> bool:
        return self.is_terminal

    def readable(self) -> bool:
        return self._number == 0

    def writable(self) -> bool:
        return self._number != 0

    def readinto(self, buffer: Any) -> int:
        data = terminal.read(len(buffer)) or b""
        buffer[: len(data)] = data
        return len(data)

    def write(self, data: Any) -> int:
        terminal.write(self._number, data)
        return len(data)


class Streams:
    """The outputs serve every command, since click keeps hold of each one that it has seen."""

    def __init__(self) -> None:
        self._raw = [_Descriptor(1), _Descriptor(2)]
        self._outputs = [io.TextIOWrapper(io.BufferedWriter(raw, 1 << 16), encoding="utf-8") for raw in self._raw]

    def install(self, terminals: Sequence[bool]) -> None:
        stdin = _Descriptor(0)
        for raw, is_terminal in zip((stdin, *self._raw), terminals, strict=True):
            raw.is_terminal = is_terminal
        sys.stdin = io.TextIOWrapper(io.BufferedReader(stdin), encoding="utf-8", errors="replace")
        sys.stdout, sys.stderr = self._outputs

    def flush(self) -> None:
        for stream in self._outputs:
            stream.flush()
