"""Ending all the processes of a session. sh/stop.sh is the node's side."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import Invalid, NexusError

LONGEST_GRACE = 86400
SECONDS_AFTER_GRACE = 20
_SURVIVOR = re.compile(r"^survivor ([^:]+):(\d+):.*:(\S*)$", re.MULTILINE)


@dataclass(frozen=True)
class Stop:
    """The options of `kill` and `restart`."""

    grace: float = 10  # the most seconds from SIGTERM to SIGKILL
    force: bool = False  # a restart may stop what still runs

    def __post_init__(self) -> None:
        if not 0 <= self.grace <= LONGEST_GRACE:
            raise Invalid("The grace period must lie between 0 and a day.")

    @property
    def argument(self) -> str:
        """The first of `nx_stop`."""
        return f"{self.grace:f}"

    def seconds(self, panes: int = 1) -> float:
        """The most that it takes."""
        return self.grace + SECONDS_AFTER_GRACE + panes / 10


def survivors(said: str) -> dict[str, list[str]]:
    """By owner, from the output of `nx_print_survivors`."""
    found: dict[str, list[str]] = {}
    for owner, pid, name in _SURVIVOR.findall(said):
        found.setdefault(owner, []).append(f"{name} (pid {pid})")
    return found


def survival(processes: Sequence[str]) -> NexusError | None:
    return NexusError(f"Still running after SIGKILL: {', '.join(processes)}") if processes else None
