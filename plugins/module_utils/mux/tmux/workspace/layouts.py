"""tmux's layout strings."""

from __future__ import annotations

import json
import re
from typing import Any

_NAMED = re.compile(r"tiled|even-(horizontal|vertical)|main-(horizontal|vertical)(-mirrored)?")
_PANE = re.compile(r"(\d+x\d+,\d+,\d+),(\d+)(?=[,\]}]|$)")


def is_layout(text: str) -> bool:
    return bool(_NAMED.fullmatch(text) or size(text))


def size(layout: str) -> tuple[int, int] | None:
    """None for a layout that is only a name."""
    found = re.fullmatch(r"[0-9a-f]{4},(\d{1,4})x(\d{1,4}),[\dx,\[\]{}]+", layout)
    return (int(found[1]), int(found[2])) if found else None


def classic(printed: str) -> str:
    """A window's layout in the form that every version takes. tmux 3.8 prints JSON."""
    return "0000," + _classic_cell(json.loads(printed)["L"]) if printed.startswith("{") else printed


def _classic_cell(cell: dict[str, Any]) -> str:
    place = "{w}x{h},{x},{y}".format_map(cell)
    if cell["t"] == "p":
        return f"{place},{cell['I'].removeprefix('%')}"
    parts = ",".join(map(_classic_cell, cell["c"]))
    return f"{place}[{parts}]" if cell["t"] == "v" else f"{place}{{{parts}}}"


def pane_ids(layout: str) -> list[str]:
    """In the order in which tmux fills the layout."""
    return [f"%{number}" for _, number in _PANE.findall(layout)]


def without_ids(layout: str) -> str:
    """With the panes numbered from 0, so that it is equal on any server."""
    if not size(layout):
        return layout
    numbers = iter(range(len(layout)))
    body = _PANE.sub(lambda found: f"{found[1]},{next(numbers)}", layout[5:])
    checksum = 0
    for char in body:
        checksum = ((checksum >> 1) + ((checksum & 1) << 15) + ord(char)) & 0xFFFF
    return f"{checksum:04x},{body}"
