"""Writing what followers receive, from many threads."""

import json
import sys
import threading
from collections.abc import Sequence

import click
from rich.cells import set_cell_size

from nx.address import Address
from nx.ui import output, terminal

_COLORS = ("cyan", "green", "yellow", "magenta", "blue")
_DESCRIPTORS = {"stdout": 1, "stderr": 2}


class Printer:
    """The lines of several sessions stay whole. A terminal also shows the line that is still being written."""

    def __init__(self, prefixed: Sequence[Address], as_json: bool = False) -> None:
        self._prefixes = {
            address: output.colored(output.printable(str(address)), _COLORS[number % len(_COLORS)]) + " | "
            for number, address in enumerate(prefixed)
        }
        self._as_json, self._live = as_json, sys.stdout.isatty() and not as_json
        self._lock = threading.Lock()
        self._erase = ""
        self._unfinished: dict[tuple[Address, str], bytearray] = {}

    def lines(self, address: Address, lines: Sequence[str], partial: str = "") -> None:
        prefix = self._prefixes.get(address, "")
        if self._as_json:
            lines = [json.dumps({"node": address.node, "name": address.name, "line": line}) for line in lines]
        elif prefix:
            lines = [prefix + line for line in lines]
        text = "\n".join([*lines, ""])
        with self._lock:
            text, self._erase = self._erase + text + ("\x1b[0m" if "\x1b" in text else ""), ""
            if self._live and partial:
                # On one row, so that it can be erased again.
                shown = click.unstyle(prefix + partial).expandtabs()
                text += set_cell_size(shown, terminal.columns() - 1).rstrip()
                self._erase = "\r\x1b[K"
            terminal.write(1, text.encode())

    def data(self, address: Address, stream: str, data: bytes) -> None:
        if prefix := self._prefixes.get(address, "").encode():
            held = self._unfinished.setdefault((address, stream), bytearray())
            finished, newline, rest = (data or (b"\n" if held else b"")).rpartition(b"\n")
            data = prefix + (held + finished).replace(b"\n", b"\n" + prefix) + newline if newline else b""
            if newline:
                held.clear()
            held += rest
        with self._lock:
            terminal.write(_DESCRIPTORS[stream], data)

    def gap(self, address: Address, what: str) -> None:
        with self._lock:
            terminal.write(1, self._erase.encode())
            self._erase = ""
            output.note(f"--- {address}: {what} ---")
