"""Reading every pane of a server in a few tmux calls."""

from __future__ import annotations

from ...shell import token
from .server import COLLECT_STATUSES
from .table import Table


class EveryPane:
    def __init__(self, table: Table) -> None:
        self.mark = token()
        # It prints the table, and sets $nx_panes and $nx_pids.
        self.listing = f"""nx_read {COLLECT_STATUSES} \\; \\
  list-panes -a -F '#{{pane_id}} #{{?pane_dead,,#{{pane_pid}}}}' \\; \\
  display-message -p {self.mark} \\; list-panes -a -F {table.argument} || return
printf '%s\\n' "$nx_answer"
nx_panes=; nx_pids=
for nx_id in ${{nx_answer%%{self.mark}*}}; do
  case $nx_id in %*) nx_panes="$nx_panes $nx_id" ;; *) nx_pids="$nx_pids $nx_id" ;; esac
done"""

    def captures(self, flags: str) -> str:
        """Shell that prints each pane of $nx_panes under a heading.

        One call reads up to 50. If a pane has just gone, that call stops short, so its panes are read one by one.
        """
        return f"""{{
  nx_capture() {{
    nx_these=$*; set --
    for nx_id in $nx_these; do
      set -- "$@" display-message -p "{self.mark} ${{nx_id#%}}" \\; capture-pane -p -J {flags} -t "$nx_id" \\;
    done
    nx_tmux "$@" 2>/dev/null
  }}
  nx_batch() {{ [ $# = 0 ] || nx_capture "$@" || for nx_one; do nx_capture "$nx_one"; done; }}
  set --
  for nx_next in $nx_panes; do set -- "$@" "$nx_next"; [ $# -lt 50 ] || {{ nx_batch "$@"; set --; }}; done
  nx_batch "$@"
}}"""

    def split(self, output: str) -> tuple[str, dict[str, str]]:
        """What came before the captures, and each capture by its pane's id."""
        before, *sections = output.split(f"\n{self.mark} ")
        return before, {f"%{pane}": text for pane, _, text in (section.partition("\n") for section in sections)}
