"""Searching the scrollback of every pane, on the node."""

from __future__ import annotations

from ...errors import NotFound
from ...follow.patterns import check_size, not_a_pattern
from ...model import Match, Search
from ...shell import Plan, Reply
from .formats import variables
from .panes.every_pane import EveryPane
from .panes.options import DEATH_NOTICE
from .server import Server

_BAD_PATTERN = 7


def grep(server: Server, search: Search) -> Plan[list[Match]]:
    panes = EveryPane(variables("pane_id", "session_name", "window_index", "pane_index"))
    script = panes.call("nx_grep_panes", check_size(search.pattern), "-i" if search.ignore_case else "")

    def parse(reply: Reply) -> list[Match]:
        if reply.status == _BAD_PATTERN:
            raise not_a_pattern(reply.text)
        try:
            found = panes.parse(server.checked(reply))
        except NotFound:
            return []
        return [
            Match(row["session_name"], f"{row['window_index']}.{row['pane_index']}", line)
            for row in found.rows
            for line in found.screens.get(row["pane_id"], "").split("\n")
            if line and not DEATH_NOTICE.match(line)
        ]

    return Plan(script, parse, server.setup, seconds=120)
