"""GNU screen behind the multiplexer interface."""

from __future__ import annotations

from collections.abc import Sequence

from ...model import HISTORY_LINES, Capture, Created, Launch, Session, Start
from ...node import Node, Settings
from ...shell import Plan, quote
from ..base import Multiplexer, Results
from ..keystrokes import check_typable, key_bytes
from ..program import Program
from . import sessions
from .history import DUMP

MAX_NAME = 60  # its socket's name, with a process id and a query's suffix, must fit screen's 80

# `stuff` would expand $, ^ and \, and drops what does not fit its buffer. A register is pasted as it is, and a paste
# of two works on a copy, so that the text can be forgotten at once. The hardcopy is the sign that screen has read it.
_PASTE = r"""nx_screen -X eval "readreg \375 '$nx_scratch/typed'" 'register \374 ""' 'paste \375\374' \
  'register \375 ""' "hardcopy '$nx_scratch/done'" || return
nx_await test -e "$nx_scratch/done" || { echo 'it did not take the text'; return 1; }"""
# The session goes by itself with its last window.
_QUIT = """nx_socket=$nx_session
nx_gone() { ! nx_find "$nx_socket" >/dev/null; }
nx_screen -X quit >/dev/null
nx_await nx_gone"""


class Screen(Multiplexer):
    name = "screen"

    def __init__(self, settings: Settings) -> None:
        self._program = Program(self.name, "-v", "Screen version", sessions.FUNCTIONS, settings.remote)

    def list_sessions(self, history: bool = False) -> Plan[list[Session]]:
        return self._program.plan(sessions.LIST, lambda output: sessions.parse(output, self.name))

    def find(self, name: str) -> Plan[None]:
        return self._program.on(name, "")

    def create(
        self, node: Node, names: Sequence[str], launch: Launch, start: Start, check: bool
    ) -> Results[Created | None]:
        def run(name: str, script: str) -> str:
            return f'"$nx_program" -U -h {HISTORY_LINES} -dmS {quote(name)} /bin/sh -c {quote(script)}'

        return self._program.create(
            node, [self._program.check_name(name, MAX_NAME) for name in names], launch, start, run, check
        )

    def capture(self, name: str, rows: int, color: bool) -> Plan[Capture]:
        return self._program.capture(name, DUMP, rows, color)

    def send_text(self, name: str, text: str, enter: bool) -> Plan[None]:
        return self._type(name, (check_typable(text, self.name) + "\r" * enter).encode())

    def send_keys(self, name: str, keys: Sequence[str]) -> Plan[None]:
        return self._type(name, b"".join(key_bytes(key, self.name) for key in keys))

    def kill(self, node: Node, names: Sequence[str], grace: float | None, check: bool) -> Results[None]:
        return self._program.kill(node, names, grace, "nx_pid=${nx_session%%.*}", _QUIT, check)

    def attach(self, name: str, read_only: bool) -> str:
        return self._program.attach(name, 'exec "$nx_program" -U -x "$nx_session"', read_only)

    def _type(self, name: str, typed: bytes) -> Plan[None]:
        octal = "".join(f"\\{byte:03o}" for byte in typed)
        return self._program.on(name, f"printf '{octal}' >\"$nx_scratch/typed\" &&\n{_PASTE}", changes=True, seconds=10)
