"""zellij's sessions: their list, and the exact lookup of a name in it."""

from __future__ import annotations

import re

from ...errors import NexusError
from ...model import EXITED, RUNNING, Session, timestamp
from ..program import NOT_FOUND

# zellij takes a prefix for a name in places, so the shell matches. nx_note reads what a server notes about itself.
FUNCTIONS = f"""unset ZELLIJ ZELLIJ_SESSION_NAME ZELLIJ_PANE_ID
nx_action() {{ "$nx_program" --session="$nx_session" action "$@"; }}
nx_sessions() {{
  nx_answer=$("$nx_program" list-sessions --no-formatting 2>&1) && return
  case $nx_answer in 'No active zellij sessions'*) nx_answer= ;; *) printf '%s\\n' "$nx_answer"; return 1 ;; esac
}}
nx_note() {{
  cat "${{XDG_CACHE_HOME:-$HOME/.cache}}"/zellij/*/session_info/"$1"/session-metadata.kdl 2>/dev/null |
    awk -v key="$2" '$1 == key && $2 > most {{ most = $2 }} END {{ print most }}'
}}
nx_find() {{
  nx_sessions || return
  nx_session=; nx_exited=; set -f; IFS='
'
  for nx_row in $nx_answer; do
    [ "${{nx_row% \\[Created *}}" = "$1" ] || continue
    nx_session=$1
    case ${{nx_row##* \\[Created }} in *EXITED*) nx_exited=yes ;; esac
  done
  set +f; unset IFS
  [ -n "$nx_session" ] || return {NOT_FOUND}
}}"""

LIST = r"""nx_sessions || return
date +%s
[ -z "$nx_answer" ] || printf '%s\n' "$nx_answer" | while IFS= read -r nx_row; do
  printf '%s %s\n' "$(nx_note "${nx_row% \[Created *}" connected_clients)" "$nx_row"
done"""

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
