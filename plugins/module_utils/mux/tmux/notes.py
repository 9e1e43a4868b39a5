"""What a workspace or a restore notes on the sessions, windows and panes that it makes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...blueprint import Line, as_data
from .text import pack, unpack, word

SESSION, WINDOW, PANE = "@nx_session", "@nx_window", "@nx_pane"
SERVER = "#{pid}-#{start_time}"  # differs for a later server on the same socket
_SCOPES = {SESSION: "", WINDOW: "-w ", PANE: "-p "}
_NOTED = {
    SESSION: ("owner", "environment", "options"),
    WINDOW: ("key", "digest", "options", "options_after"),
    PANE: ("digest", "conversation", "typed", "unread", "commands"),
}


def note(option: str, target: str, plan: object) -> str:
    noted = {name: as_data(value) for name in _NOTED[option] if (value := getattr(plan, name))}
    return f"set-option {_SCOPES[option]}-t {target} {option} {word(pack(noted))}"


def noted(option: str, row: Mapping[str, str]) -> dict[str, Any]:
    """As arguments for the plan's class. Nothing, if somebody has overwritten the option."""
    try:
        known = {name: value for name, value in unpack(row[option]).items() if name in _NOTED[option]}
        if "commands" in known:
            known["commands"] = tuple(Line(**{"text": "", "enter": False, **each}) for each in known["commands"])
        return known
    except (ValueError, TypeError, AttributeError):
        return {}


def grouped(rows: list[dict[str, str]], field: str) -> list[list[dict[str, str]]]:
    groups: dict[str, list[dict[str, str]]] = {}
    for row in rows:
        groups.setdefault(row[field], []).append(row)
    return list(groups.values())
