"""The node's tmux.conf: comparing it with the one that it should have, and mending it."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass

from ....errors import Invalid, NexusError
from ....node import Node
from ....shell import Plan, Reply, call, quote_path
from ..server import Server
from .health import PATIENCE_SECONDS, trouble

OK, DRIFT, MISSING = "ok", "drift", "missing"
MAX_BYTES = 1 << 20
_ABSENT, _REFUSED, _UNWRITABLE = 4, 5, 6
_NAME_LINE = re.compile(r'^set-option -g @nx_node "(.*)"$', re.MULTILINE)
_SHARED_LINE = "set-option -g @nx_node '' # several nodes share this file, so each shows its host name"


@dataclass(frozen=True)
class Comparison:
    found: str | None
    wanted: str

    @property
    def state(self) -> str:
        if self.found is None:
            return MISSING
        return OK if self.found == self.wanted else DRIFT


@dataclass(frozen=True)
class Mended:
    backup: str = ""
    reloaded: bool = False
    reload_problem: str = ""


class ConfFile:
    directory = "~/.config/nexus"
    path = f"{directory}/tmux.conf"

    def __init__(self, server: Server) -> None:
        self._server = server

    def read(self) -> Plan[str | None]:
        """None if there is no file."""

        def parse(reply: Reply) -> str | None:
            if reply.status not in (0, _ABSENT):
                raise NexusError(f"{self.path} cannot be read: {reply.text.strip().rpartition(': ')[2]}")
            return None if reply.status else reply.text

        return Plan(call("nx_print_conf", quote_path(self.path), MAX_BYTES + 1), parse, self._server.setup)

    def compare(self, found: str | None, content: str, node: str, fleet: Collection[str]) -> Comparison:
        """Nodes with one home would overwrite each other's name for ever, so their file names none of them."""
        theirs, ours = _NAME_LINE.search(found or ""), _NAME_LINE.search(content)
        names_another = theirs and theirs[1] != node and theirs[1] in fleet
        if found and ours and ours[1] == node and (names_another or _SHARED_LINE in found):
            return Comparison(found, _NAME_LINE.sub(_SHARED_LINE, content, 1))
        return Comparison(found, content)

    def mend(self, node: Node, comparison: Comparison, check: bool) -> Mended:
        """A live server reads the new file at once."""
        if check or comparison.state == OK:
            return Mended()
        backup = node.run(self._replace(comparison.wanted))
        reload = call("nx_tmux_briefly", PATIENCE_SECONDS, "source-file", quote_path(self.path))

        def parse(reply: Reply) -> Mended:
            return Mended(backup, reply.status == 0, trouble(reply))

        return node.run(Plan(reload, parse, self._server.setup, changes=True, seconds=PATIENCE_SECONDS))

    def _replace(self, content: str) -> Plan[str]:
        """The path of the old file's backup, if there was a file."""
        if len(content.encode()) > MAX_BYTES:
            raise Invalid(f"The new tmux.conf is larger than {MAX_BYTES >> 20} MiB.")

        def parse(reply: Reply) -> str:
            said = "; ".join(reply.text.strip().splitlines())
            if reply.status == _REFUSED:
                why = said or "it did not finish"
                raise NexusError(f"tmux refuses the new tmux.conf, so nothing was changed: {why}")
            if reply.status == _UNWRITABLE:
                raise NexusError(f"{self.path} cannot be written: {said}")
            return self._server.checked(reply)

        trial = call("nx_try_conf", PATIENCE_SECONDS, content)
        script = f"{trial} && {call('nx_replace_conf', quote_path(self.path), content)}"
        return Plan(script, parse, self._server.setup, changes=True, seconds=PATIENCE_SECONDS)
