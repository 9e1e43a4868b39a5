"""What `nx_stop` could not end."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ..errors import NexusError

SECONDS_AFTER_GRACE = 20
_SURVIVOR = re.compile(r"^survivor ([^:]+):(\d+):.*:(\S*)$", re.MULTILINE)


def survivors(said: str) -> dict[str, list[str]]:
    """By owner, from the output of `nx_print_survivors`."""
    found: dict[str, list[str]] = {}
    for owner, pid, name in _SURVIVOR.findall(said):
        found.setdefault(owner, []).append(f"{name} (pid {pid})")
    return found


def survival(processes: Sequence[str]) -> NexusError | None:
    return NexusError(f"Still running after SIGKILL: {', '.join(processes)}") if processes else None
