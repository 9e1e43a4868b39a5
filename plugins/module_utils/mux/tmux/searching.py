"""Searching the scrollback of every pane, on the node."""

from __future__ import annotations

from ...errors import NotFound
from ...filters import check_pattern, define_grep
from ...model import Match
from ...shell import Plan, Reply, token
from .pane import DEATH_NOTICE
from .server import Server
from .table import Table, variables


def search(server: Server, pattern: str, ignore_case: bool) -> Plan[list[Match]]:
    panes, mark = Table(variables("pane_id", "session_name", "window_index", "pane_index", "pane_dead")), token()
    # One tmux call reads 50 panes. If a pane has just gone, that call stops short, so its panes are read one by one.
    script = f"""{define_grep(pattern, ignore_case)}
nx_read list-panes -a -F {panes.argument} || return
printf '%s\\n' "$nx_answer"
nx_read list-panes -a -F '#{{pane_id}}' || return
nx_capture() {{
  nx_batch=$*; set --
  for nx_pane in $nx_batch; do
    set -- "$@" display-message -p "{mark} ${{nx_pane#%}}" \\; capture-pane -p -J -S - -t "$nx_pane" \\;
  done
  nx_tmux "$@" 2>/dev/null
}}
printf '%s\\n' $nx_answer | xargs -n 50 | while read -r nx_panes; do
  nx_capture $nx_panes || for nx_one in $nx_panes; do nx_capture "$nx_one"; done
done | LC_ALL=C sed '/ $/s/ *$//' | nx_grep -e '^{mark} '
return 0"""

    def parse(reply: Reply) -> list[Match]:
        try:
            listing, *sections = server.checked(check_pattern(reply)).split(f"\n{mark} ")
        except NotFound:
            return []
        found = {f"%{pane}": lines for pane, *lines in (section.split("\n") for section in sections)}
        return [
            Match(row["session_name"], f"{row['window_index']}.{row['pane_index']}", line)
            for row in panes.rows(listing)
            for line in found.get(row["pane_id"], ())
            if line and not (row["pane_dead"] == "1" and DEATH_NOTICE.match(line))
        ]

    return Plan(script, parse, server.setup, seconds=120)
