"""screen's list of sockets, as sessions."""

from __future__ import annotations

import calendar
import re
import string
import time
from collections import Counter

from ...errors import NexusError
from ...model import Session, timestamp

_ROW = re.compile(r"\t(?P<socket>\d+\.(?P<name>[^\t]*))(?:\t\((?P<created>\d[^)]*)\))?\t\((?P<state>[^)]*)\)\r?")


def parse(output: str, mux: str) -> list[Session]:
    rows = []
    for line in output.split("\n"):
        row = _ROW.fullmatch(line)
        if line.startswith("\t") and not row:
            raise NexusError(f"screen listed a session in a form that nx does not know: {line.strip()}")
        if row and "dead" not in row["state"].lower():
            rows.append(row)
    # While a query runs, it has a socket beside its session's.
    sockets = {row["socket"] for row in rows}
    queries = {f"{socket}-query{letter}" for socket in sockets for letter in string.ascii_uppercase}
    rows = [row for row in rows if row["socket"] not in queries]
    uses = Counter(row["name"] for row in rows)
    sessions = [
        Session(
            name=row["name"] if uses[row["name"]] == 1 and row["name"] else row["socket"],
            mux=mux,
            attached="attached" in row["state"].lower(),
            created=_created(row["created"] or ""),
        )
        for row in rows
    ]
    return sorted(sessions, key=lambda session: session.name)


def _created(printed: str) -> str | None:
    """Only some builds print it."""
    try:
        return timestamp(calendar.timegm(time.strptime(printed, "%m/%d/%y %H:%M:%S")))
    except ValueError:
        return None
