"""GNU screen behind the multiplexer interface."""

from __future__ import annotations

from collections.abc import Sequence

from ...model import HISTORY_LINES, Capture, Launch, Session
from ...node import Settings
from ...shell import Plan, quote
from ..base import Multiplexer
from ..keystrokes import check_typable, key_bytes
from ..program import Program
from . import history, sessions

MAX_NAME = 60  # its socket's name, with a process id and a query's suffix, must fit screen's 80

# `stuff` would expand $, ^ and \, and drops what does not fit its buffer. A register is pasted as it is, and a paste
# of two works on a copy, so that the text can be forgotten at once. The hardcopy is the sign that screen has read it.
_PASTE = r"""nx_screen -X eval "readreg \375 '$nx_scratch/typed'" 'register \374 ""' 'paste \375\374' \
  'register \375 ""' "hardcopy '$nx_scratch/done'" || return
nx_await test -e "$nx_scratch/done" || { echo 'it did not take the text'; return 1; }"""


class Screen(Multiplexer):
    name = "screen"

    def __init__(self, settings: Settings) -> None:
        self._program = Program(self.name, "-v", "Screen version", sessions.FUNCTIONS, settings.remote)

    def list_sessions(self) -> Plan[list[Session]]:
        return self._program.plan(sessions.LIST, lambda output: sessions.parse(output, self.name))

    def find(self, name: str) -> Plan[None]:
        return self._program.on(name, "")

    def create(self, name: str, launch: Launch, check: bool) -> Plan[bool]:
        start = f'"$nx_program" -U -h {HISTORY_LINES} -dmS {quote(self._program.check_name(name, MAX_NAME))}'
        return self._program.create(name, launch, lambda script: f"{start} /bin/sh -c {quote(script)}", check)

    def capture(self, name: str, rows: int, color: bool) -> Plan[Capture]:
        return self._program.capture(name, history.DUMP, rows, color)

    def send_text(self, name: str, text: str, enter: bool) -> Plan[None]:
        return self._type(name, (check_typable(text, self.name) + "\r" * enter).encode())

    def send_keys(self, name: str, keys: Sequence[str]) -> Plan[None]:
        return self._type(name, b"".join(key_bytes(key, self.name) for key in keys))

    def kill(self, name: str) -> Plan[None]:
        gone = 'nx_gone() { ! nx_find "$nx_socket" >/dev/null; }; nx_socket=$nx_session'
        return self._program.on(name, f"{gone}\nnx_screen -X quit && nx_await nx_gone", changes=True)

    def attach(self, name: str, read_only: bool) -> str:
        return self._program.attach(name, 'exec "$nx_program" -U -x "$nx_session"', read_only)

    def _type(self, name: str, typed: bytes) -> Plan[None]:
        octal = "".join(f"\\{byte:03o}" for byte in typed)
        return self._program.on(name, f"printf '{octal}' >\"$nx_scratch/typed\" &&\n{_PASTE}", changes=True, seconds=10)
