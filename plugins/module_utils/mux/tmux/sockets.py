"""The user's own tmux servers: naming one, and finding them all."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import replace
from urllib.parse import quote as escape
from urllib.parse import unquote

from ... import budget
from ...errors import Invalid, NexusError
from ...shell import Plan, Reply, quote, token
from ..base import Listings
from .listing import list_sessions
from .server import Server

DASH_SOCKET = "nx_dash"  # its sessions are only views of others


def users_server(nexus: Server, spelled: str) -> Server:
    """`spelled` is what follows `tmux@`: the socket's name, with what an address cannot hold written as %XX."""
    socket = unquote(spelled)
    if socket in ("", ".", "..") or re.search("[/\0]", socket):
        raise Invalid(f"'{nexus.mux}@{spelled}' names no socket. Write the name that `tmux -L` takes: tmux@default.")
    if socket == nexus.socket:
        raise Invalid(f"'{nexus.mux}@{spelled}' is this node's nexus server. Call it {nexus.mux}.")
    return replace(nexus, mux=f"{nexus.mux}@{spelled}", socket=socket, users_own=True)


def list_others(nexus: Server, listed: Collection[str]) -> Plan[Listings]:
    """The sessions on every socket that is not `listed` already. All are asked at once, each within its budget."""
    listing, mark = list_sessions(nexus), token()
    named = [unquote(name.partition("@")[2]) for name in listed if name.startswith(f"{nexus.mux}@")]
    known = [nexus.socket, DASH_SOCKET, *named]
    script = f"""{nexus.setup}
nx_list() {{
  case $("$nx_tmux" -V 2>/dev/null) in 'tmux '*) ;; *) return 127 ;; esac
  {listing.script}
}}
nx_count=0
for nx_path in "${{TMUX_TMPDIR:-/tmp}}/tmux-$(id -u)"/*; do
  nx_socket=${{nx_path##*/}}
  case $nx_socket in {" | ".join(map(quote, known))}) continue ;; esac
  [ -S "$nx_path" ] || continue
  {{
    printf '%s\\n' "$nx_socket/"; nx_within {budget.SECONDS} nx_list; printf '\\n%s{mark}' $?
  }} >"$nx_scratch/socket$nx_count" &
  nx_count=$((nx_count + 1))
done
wait
[ "$nx_count" = 0 ] || cat "$nx_scratch"/socket*"""

    def parse(reply: Reply) -> Listings:
        found: Listings = {}
        for part in nexus.checked(reply).split(mark)[:-1]:
            socket, _, answer = part.partition("/\n")
            text, _, status = answer.rpartition("\n")
            mux = f"{nexus.mux}@{escape(socket, safe='@+=')}"
            try:
                if int(status) == budget.OUT_OF_TIME:
                    raise budget.out_of_time(mux, budget.SECONDS)
                found[mux] = [replace(session, mux=mux) for session in listing.parse(Reply(int(status), text.encode()))]
            except NexusError as error:
                found[mux] = error
        return found

    return budget.budgeted(Plan(script, parse, seconds=2 * budget.SECONDS), "the search for tmux sockets")
