"""GNU screen behind the multiplexer interface."""

from __future__ import annotations

from collections.abc import Sequence

from ...model import HISTORY_LINES, Session
from ...shell import Plan, call
from ..driver import SESSION, DrivenMultiplexer
from ..keystrokes import check_typable, key_bytes
from . import sessions


class GnuScreen(DrivenMultiplexer):
    name = "screen"

    def parse_list(self, output: str) -> list[Session]:
        return sessions.parse(output, self.name)

    def start_command(self, name: str, script: str) -> str:
        return call("nx_screen", "-U", "-h", HISTORY_LINES, "-dmS", name, "/bin/sh", "-c", script)

    def send_text(self, name: str, text: str, enter: bool) -> Plan[None]:
        check_typable(text, self.name)
        return self._type(name, f"{text}\r".encode() if enter else text.encode())

    def send_keys(self, name: str, keys: Sequence[str]) -> Plan[None]:
        return self._type(name, b"".join(key_bytes(key, self.name) for key in keys))

    def _type(self, name: str, typed: bytes) -> Plan[None]:
        octal = "".join(f"\\{byte:03o}" for byte in typed)
        return self.typing(name, typed, call("nx_screen_type", SESSION, octal, len(typed)))
