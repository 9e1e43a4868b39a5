"""Keeping the wall in step with the fleet. It only ever reads the sessions, so no key or size can reach one."""

import contextlib
import re
from collections.abc import Sequence

from rich.cells import cell_len, set_cell_size

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError
from ansible_collections.nexus.fleet.plugins.module_utils.model import EXITED, status_label
from ansible_collections.nexus.fleet.plugins.module_utils.mux.registry import DEFAULT, NexusServer
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.model import State
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.states import rules
from nx.address import Address
from nx.live.link import Link
from nx.live.monitor import View, monitor
from nx.live.session_view import SessionView, session_views
from nx.ui.output import printable

LOOK_SECONDS = 0.5
REACT_SECONDS = 0.1  # to a resize, or to the person leaving
_COLORS = {State.BLOCKED: "red", State.ERROR: "red", State.OVER_LIMIT: "red", State.IDLE: "green", State.BUSY: "yellow"}
_ESCAPE = re.compile(r"(\x1b\[[\d;:]*m|\x1b\]8;.*?\x1b\\)")


def show(links: dict[str, Link], addresses: Sequence[Address]) -> Address | None:
    """Until the person leaves or the last session goes. Returns the session that they chose."""
    agents, tiles = rules(), _Tiles()
    with contextlib.closing(tiles.wall) as wall:
        for address in addresses:
            tiles.add(address)
        client = wall.attach()
        for update in monitor(links, [(node, DEFAULT) for node in links], LOOK_SECONDS, REACT_SECONDS):
            if client.poll() is not None or not wall.tiles:
                break
            if update and isinstance(update.view, NexusError):
                tiles.lose(update.node)
            elif update and isinstance(update.view, View):
                tiles.update(update.node, session_views(update.view.panes, agents))
            for address, lines in tiles.screens.items():
                wall.draw(_label(address), lines, _cut)
        client.wait()
        chosen = wall.choice() if wall.tiles else None
        return next((address for address in tiles.screens if _label(address) == chosen), None)


class _Tiles:
    def __init__(self) -> None:
        self.wall = NexusServer.wall()
        self.screens: dict[Address, list[str]] = {}

    def add(self, address: Address) -> None:
        self.screens[address] = []
        self.wall.add(_label(address))

    def lose(self, node: str) -> None:
        for address in self._on(node):
            self.wall.entitle(_label(address), "[UNREACHABLE]", "red")

    def update(self, node: str, sessions: list[SessionView]) -> None:
        current = {Address(node, session.name, DEFAULT): session for session in sessions}
        for address, session in current.items():
            if address not in self.screens:
                self.add(address)
            self.screens[address] = session.lines
            self.wall.entitle(_label(address), *_state(session))
        for address in self._on(node):
            if address not in current:
                self.wall.remove(_label(address))
                del self.screens[address]

    def _on(self, node: str) -> list[Address]:
        return [address for address in self.screens if address.node == node]


def _label(address: Address) -> str:
    return printable(str(address))


def _cut(line: str, width: int) -> str:
    """The colours of what is cut off stay, since the next line counts on them."""
    pieces = _ESCAPE.split(line)
    for index in range(0, len(pieces), 2):
        if cell_len(pieces[index]) > width:
            pieces[index] = set_cell_size(pieces[index], width)
        width -= cell_len(pieces[index])
    return "".join(pieces)


def _state(session: SessionView) -> tuple[str, str | None]:
    if session.exited:
        return (
            status_label(EXITED, session.exit_code),
            "blue" if session.exit_code == 0 else "red",
        )
    if not session.agents:
        return "", None
    state = State(min(session.agents, key=lambda agent: agent.urgency).state)
    return f"[{state}]", _COLORS.get(state)
