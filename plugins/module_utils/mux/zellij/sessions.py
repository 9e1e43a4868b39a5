"""The output of `nx_zellij_list`, as sessions."""

from __future__ import annotations

import re

from ...errors import NexusError
from ...model import EXITED, RUNNING, Session, timestamp

_ROW = re.compile(r"(?P<clients>\d*) (?P<name>.*) \[Created (?P<age>[^]]*) ago\](?P<state>.*)")
_UNITS = {"year": 31_557_600, "month": 2_630_016, "day": 86_400, "h": 3600, "m": 60, "s": 1}


def parse(output: str, mux: str) -> list[Session]:
    now, *lines = output.rstrip("\n").split("\n")
    sessions = []
    for line in lines:
        row = _ROW.fullmatch(line)
        if not row:
            raise NexusError(f"zellij listed a session in a form that nx does not know: {line.strip()}")
        age = sum(int(count) * _UNITS[unit] for count, unit in re.findall(rf"(\d+)({'|'.join(_UNITS)})", row["age"]))
        exited = "EXITED" in row["state"]
        attached = not exited and int(row["clients"] or 0) > 0
        status = EXITED if exited else RUNNING
        sessions.append(Session(row["name"], mux, status=status, attached=attached, created=timestamp(int(now) - age)))
    return sorted(sessions, key=lambda session: session.name)
