"""Keeping the wall in step with the fleet. It only ever reads the sessions, so no key or size can reach one."""

import contextlib
from collections.abc import Sequence

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError
from ansible_collections.nexus.fleet.plugins.module_utils.model import EXITED, status_label
from ansible_collections.nexus.fleet.plugins.module_utils.mux.registry import DEFAULT
from ansible_collections.nexus.fleet.plugins.plugin_utils.agent_states import rules
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.model import State
from nx.address import Address
from nx.dash.wall import Wall
from nx.glance import Glance, glances
from nx.live.link import Link
from nx.live.monitor import monitor

LOOK_SECONDS = 0.5
REACT_SECONDS = 0.1  # to a resize, or to the person leaving
_COLORS = {State.BLOCKED: "red", State.OVER_LIMIT: "red", State.IDLE: "green", State.BUSY: "yellow"}


def show(links: dict[str, Link], addresses: Sequence[Address]) -> Address | None:
    """Until the person leaves or the last session goes. Returns the session that they chose."""
    agents = rules()
    screens: dict[Address, list[str]] = {}
    with contextlib.closing(Wall()) as wall:
        for address in addresses:
            wall.add(address)
        client = wall.attach()
        for update in monitor(links, [(node, DEFAULT) for node in links], LOOK_SECONDS, REACT_SECONDS):
            if client.poll() is not None or not wall.tiles:
                break
            if update:
                view = update.view
                _update(
                    wall, screens, update.node, view if isinstance(view, NexusError) else glances(view.panes, agents)
                )
            for address in wall.tiles:
                wall.draw(address, screens.get(address, []))
        client.wait()
        return wall.choice() if wall.tiles else None


def _update(wall: Wall, screens: dict[Address, list[str]], node: str, view: list[Glance] | NexusError) -> None:
    shown = [address for address in wall.tiles if address.node == node]
    if isinstance(view, NexusError):
        for address in shown:
            wall.entitle(address, "[UNREACHABLE]", "red")
        return
    current = {Address(node, glance.name, DEFAULT): glance for glance in view}
    for address, glance in current.items():
        if address not in wall.tiles:
            wall.add(address)
        screens[address] = glance.lines
        wall.entitle(address, *_state(glance))
    for address in shown:
        if address not in current:
            wall.remove(address)
            screens.pop(address, None)


def _state(glance: Glance) -> tuple[str, str | None]:
    if glance.exited:
        return (
            status_label(EXITED, glance.exit_code),
            "blue" if glance.exit_code == 0 else "red",
        )
    if not glance.agents:
        return "", None
    state = State(min(glance.agents, key=lambda agent: agent.urgency).state)
    return f"[{state}]", _COLORS.get(state)
