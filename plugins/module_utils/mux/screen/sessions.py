"""screen's sessions: the list of its sockets, and the exact lookup of a name in it."""

from __future__ import annotations

import calendar
import re
import string
import time
from collections import Counter

from ...errors import NexusError
from ...model import Session, timestamp
from ..program import NOT_FOUND, REFUSED

# The status of -ls says nothing. A socket is PID.NAME, and -S takes any prefix of either, so the shell matches.
# A session is also found by its whole socket name, which tells two of one name apart.
FUNCTIONS = f"""unset STY WINDOW
nx_screen() {{ "$nx_program" -S "$nx_session" "$@"; }}
nx_sockets() {{
  nx_answer=$(LC_ALL=C TZ=UTC0 "$nx_program" -ls 2>&1)
  case $nx_answer in *'No Sockets found'* | *Socket*' in '*) ;; *) printf '%s\\n' "$nx_answer"; return 1 ;; esac
}}
nx_find() {{
  nx_sockets || return
  nx_session=; nx_twins=; nx_whole=; nx_tab=$(printf '\\t'); set -f; IFS='
'
  for nx_row in $nx_answer; do
    case $nx_row in *'(Dead ???)' | *'(Remote or dead)') continue ;; "$nx_tab"*) ;; *) continue ;; esac
    nx_row=${{nx_row#?}}; nx_row=${{nx_row%%"$nx_tab"*}}
    [ "$nx_row" != "$1" ] || nx_whole=$nx_row
    [ "${{nx_row#*.}}" != "$1" ] || {{
      nx_twins=${{nx_session:+${{nx_twins:-$nx_session}}, $nx_row}}; nx_session=$nx_row
    }}
  done
  set +f; unset IFS
  if [ -n "$nx_twins" ]; then
    printf 'screen has several of that name. Name one of %s\\n' "$nx_twins"; return {REFUSED}
  fi
  nx_session=${{nx_session:-$nx_whole}}
  [ -n "$nx_session" ] || return {NOT_FOUND}
}}"""

LIST = """nx_sockets && printf '%s\\n' "$nx_answer" """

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
