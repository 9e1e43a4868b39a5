"""Searching the scrollback of every pane, on the node."""

from __future__ import annotations

from ...errors import NotFound
from ...filters import check_pattern, define_grep
from ...model import Match
from ...shell import Plan, Reply
from .every_pane import EveryPane
from .pane import DEATH_NOTICE
from .server import Server
from .table import Table, variables


def search(server: Server, pattern: str, ignore_case: bool) -> Plan[list[Match]]:
    table = Table(variables("pane_id", "session_name", "window_index", "pane_index"))
    panes = EveryPane(table)
    script = f"""{define_grep(pattern, ignore_case)}
{panes.listing}
{panes.captures("-S -")} | LC_ALL=C sed '/ $/s/ *$//' | nx_grep -e '^{panes.mark} '
return 0"""

    def parse(reply: Reply) -> list[Match]:
        try:
            listing, found = panes.split(server.checked(check_pattern(reply)))
        except NotFound:
            return []
        return [
            Match(row["session_name"], f"{row['window_index']}.{row['pane_index']}", line)
            for row in table.rows(listing)
            for line in found.get(row["pane_id"], "").split("\n")
            if line and not DEATH_NOTICE.match(line)
        ]

    return Plan(script, parse, server.setup, seconds=120)
