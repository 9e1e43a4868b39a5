"""zellij behind the multiplexer interface."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ...model import HISTORY_LINES, Session
from ...node import Node
from ...shell import Plan, call
from ...typed_input import PASTE_END, PASTE_START, check_paste, needs_paste
from ..base import BySession
from ..driver import SESSION, DrivenMultiplexer
from ..keystrokes import check_typable, key_bytes
from . import sessions

# A pane that outlived its command would run it again at the next Enter, so it closes.
_LAYOUT = """layout {
  default_tab_template {
    pane size=1 borderless=true { plugin location="zellij:tab-bar"; }
    children
    pane size=1 borderless=true { plugin location="zellij:status-bar"; }
  }
  tab { pane command="/bin/sh" name=%s close_on_exit=true { args "-c" %s; }; }
}"""
_OPTIONS = (
    *("--scroll-buffer-size", HISTORY_LINES, "--session-serialization", "false"),
    *("--show-startup-tips", "false", "--show-release-notes", "false"),
)


class Zellij(DrivenMultiplexer):
    name = "zellij"

    def parse_list(self, output: str) -> list[Session]:
        return sessions.parse(output, self.name)

    def start_command(self, name: str, script: str) -> str:
        return call("nx_zellij_start", name, _LAYOUT % (_kdl(name), _kdl(script)), *_OPTIONS)

    def send_text(self, name: str, text: str, enter: bool) -> Plan[None]:
        check_typable(text, self.name)
        # zellij drops the brackets for a program that does not know pastes, if each comes by itself.
        pieces = [PASTE_START, check_paste(text), PASTE_END] if needs_paste(text) else [text]
        if enter:
            pieces.append("\r")
        return self._type(name, [piece.encode() for piece in pieces if piece])

    def send_keys(self, name: str, keys: Sequence[str]) -> Plan[None]:
        return self._type(name, [key_bytes(key, self.name) for key in keys])

    def reap(self, node: Node, sessions: Sequence[Session]) -> BySession[bool]:
        return self.reap_each(node, sessions, "nx_zellij_reap")

    def _type(self, name: str, pieces: Sequence[bytes]) -> Plan[None]:
        actions = "".join(f"Write {' '.join(map(str, piece))}; " for piece in pieces)
        return self.typing(name, b"".join(pieces), call("nx_zellij_type", SESSION, actions))


def _kdl(text: str) -> str:
    return '"' + re.sub(r'[^ -~]|["\\]', lambda found: f"\\u{{{ord(found[0]):x}}}", text) + '"'
