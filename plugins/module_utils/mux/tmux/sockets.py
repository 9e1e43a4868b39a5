"""The user's own tmux servers: naming one, and finding them all."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import replace
from urllib.parse import quote as escape
from urllib.parse import unquote

from ... import timeout
from ...errors import Invalid, NexusError
from ...shell import Plan, Reply, call, function, token
from ..base import Listings
from .listing import list_sessions
from .server import Server


def users_server(nexus: Server, spelled: str) -> Server:
    """`spelled` is what follows `tmux@`: the socket's name, with what an address cannot hold written as %XX."""
    socket = unquote(spelled)
    if socket in ("", ".", "..") or re.search("[/\0]", socket):
        raise Invalid(f"'{nexus.mux}@{spelled}' names no socket. Write the name that `tmux -L` takes: tmux@default.")
    if socket == nexus.socket:
        raise Invalid(f"'{nexus.mux}@{spelled}' is this node's nexus server. Call it {nexus.mux}.")
    return replace(nexus, mux=f"{nexus.mux}@{spelled}", socket=socket, users_own=True)


def list_others(nexus: Server, listed: Collection[str]) -> Plan[Listings]:
    """The sessions on every socket that is not `listed` already. All are asked at once, each within its time limit."""
    listing, mark = list_sessions(nexus), token()
    named = [unquote(name.partition("@")[2]) for name in listed if name.startswith(f"{nexus.mux}@")]
    known = [nexus.socket, *named]
    asking = function("nx_list_server", f"nx_is_tmux && {listing.script}")
    how = (nexus.program, nexus.settings.remote, timeout.SECONDS, mark)
    script = f"{asking}\n{call('nx_for_other_servers', *how, 'nx_list_server', *known)}"

    def parse(reply: Reply) -> Listings:
        found: Listings = {}
        for part in nexus.checked(reply).split(mark)[:-1]:
            socket, _, answer = part.partition("/\n")
            text, _, status = answer.rpartition("\n")
            mux = f"{nexus.mux}@{escape(socket, safe='@+=')}"
            try:
                if int(status) == timeout.OUT_OF_TIME:
                    raise timeout.out_of_time(mux, timeout.SECONDS)
                found[mux] = [replace(session, mux=mux) for session in listing.parse(Reply(int(status), text.encode()))]
            except NexusError as error:
                found[mux] = error
        return found

    return timeout.with_timeout(Plan(script, parse, seconds=2 * timeout.SECONDS), "the search for tmux sockets")
