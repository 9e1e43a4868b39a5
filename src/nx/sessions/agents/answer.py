"""Answering an agent's dialog."""

from dataclasses import replace

from nx.fleet import Fleet
from nx.resolve import Names, resolve_to_change
from nx.results import Results, play_on
from nx.sessions.agents.listing import agents_at


def answer(fleet: Fleet, names: Names, choice: str, dialog: str | None) -> Results:
    """Without a dialog's id, the one that is open now."""
    address = resolve_to_change(fleet, replace(names, only_one=True), "Answer").one()
    if dialog is None:
        dialog = agents_at(fleet, address).agents[0][1].dialog or ""
    return play_on(fleet, "answer", [address], choice=choice, dialog=dialog)
