"""Comparing a node's tmux.conf with the one that it should have, and mending it."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass

from ..mux.tmux import conf_file
from ..mux.tmux.server import Server
from ..node import Node

OK, DRIFT, MISSING = "ok", "drift", "missing"

_NAME_LINE = re.compile(r'^set-option -g @nx_node "(.*)"$', re.MULTILINE)
_SHARED_LINE = "set-option -g @nx_node '' # several nodes share this file, so each shows its host name"


@dataclass(frozen=True)
class Comparison:
    found: str | None
    wanted: str

    @property
    def state(self) -> str:
        return MISSING if self.found is None else OK if self.found == self.wanted else DRIFT


@dataclass(frozen=True)
class Mended:
    backup: str = ""
    reloaded: bool = False
    reload_problem: str = ""


def compare(found: str | None, content: str, node: str, fleet: Collection[str]) -> Comparison:
    """Nodes with one home would overwrite each other's name for ever, so their file names none of them."""
    theirs, ours = _NAME_LINE.search(found or ""), _NAME_LINE.search(content)
    if found and ours and ours[1] == node:
        nameless = _NAME_LINE.sub(_SHARED_LINE, content, 1)
        if _SHARED_LINE in found or (theirs and theirs[1] != node and theirs[1] in fleet):
            return Comparison(found, nameless)
    return Comparison(found, content)


def mend(node: Node, wanted: str) -> Mended:
    server = Server.of(node.settings)
    backup = node.run(conf_file.replace(server, wanted))
    return Mended(backup, *node.run(conf_file.reload(server)))
