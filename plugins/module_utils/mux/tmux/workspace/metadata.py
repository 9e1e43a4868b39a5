"""What a workspace or a restore notes on the sessions, windows and panes that it makes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ....workspace.spec import Line, as_data
from ..quoting import pack, unpack, word

SESSION, WINDOW, PANE = "@nx_session", "@nx_window", "@nx_pane"
_SCOPES = {SESSION: "", WINDOW: "-w ", PANE: "-p "}
_NOTED = {
    SESSION: ("owner", "environment", "options"),
    WINDOW: ("key", "digest", "options", "options_after"),
    PANE: ("digest", "conversation", "typed", "unread", "commands"),
}


def note(option: str, target: str, spec: object) -> str:
    noted = {name: as_data(value) for name in _NOTED[option] if (value := getattr(spec, name))}
    return f"set-option {_SCOPES[option]}-t {target} {option} {word(pack(noted))}"


def noted(option: str, row: Mapping[str, str]) -> dict[str, Any]:
    """As arguments for the spec's class. Nothing, if somebody has overwritten the option."""
    try:
        known = {name: value for name, value in unpack(row[option]).items() if name in _NOTED[option]}
        if "commands" in known:
            known["commands"] = tuple(Line(**{"text": "", "enter": False, **each}) for each in known["commands"])
        return known
    except (ValueError, TypeError, AttributeError):
        return {}
