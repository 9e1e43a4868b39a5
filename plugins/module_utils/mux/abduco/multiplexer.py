"""abduco behind the multiplexer interface. It keeps no screen, and takes keys only from a terminal."""

from __future__ import annotations

import calendar
import re
import time
from collections.abc import Sequence

from ...errors import NexusError
from ...model import EXITED, RUNNING, Capture, Session, timestamp
from ...node import Node
from ...shell import Plan, call
from ..base import BySession
from ..driver import DrivenMultiplexer

# Versions after 0.6 put the server's process id before the name.
_ROW = re.compile(r"(?P<mark>[ *+]) \w+\t (?P<created>[\d-]+ [\d:]+)\t(?:\d+\t)?(?P<name>[^\t]+)")


class Abduco(DrivenMultiplexer):
    name = "abduco"

    def parse_list(self, output: str) -> list[Session]:
        return sorted(map(self._session, output.rstrip("\n").split("\n")[1:]), key=lambda session: session.name)

    def start_command(self, name: str, script: str) -> str:
        return call("nx_abduco_start", name, script)

    def capture(self, name: str, rows: int, color: bool) -> Plan[Capture]:
        raise self.cannot("show what a session has printed")

    def send_text(self, name: str, text: str, enter: bool) -> Plan[None]:
        raise self.cannot("type into a session")

    def send_keys(self, name: str, keys: Sequence[str]) -> Plan[None]:
        raise self.cannot("type into a session")

    def reap(self, node: Node, sessions: Sequence[Session]) -> BySession[bool]:
        return self.reap_each(node, sessions, "nx_abduco_reap")

    def _session(self, line: str) -> Session:
        row = _ROW.fullmatch(line)
        if not row:
            raise NexusError(f"abduco listed a session in a form that nx does not know: {line.strip()}")
        created = timestamp(calendar.timegm(time.strptime(row["created"], "%Y-%m-%d %H:%M:%S")))
        status = EXITED if row["mark"] == "+" else RUNNING
        return Session(row["name"], self.name, status=status, attached=row["mark"] == "*", created=created)
