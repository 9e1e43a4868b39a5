"""One node: its settings, and the round trip that runs plans there."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from .errors import Invalid, NexusError, ReplyLost, Stalled
from .shell import UNKNOWN_OUTCOME, Plan, Shell, compose, split_replies, token

T = TypeVar("T")

SECONDS_PER_TRIP, SECONDS_PER_PLAN = 6, 0.25
MOST_OF_A_LIMIT, MOST_SLOTS = 10_000_000, 1024


@dataclass(frozen=True)
class Settings:
    """The host variables of these names with the prefix `nexus_`, and what the connection adds."""

    socket: str = "nexus"
    tmux: str = ""
    muxes: tuple[str, ...] = ("tmux",)
    record: bool = True
    records_dir: str = "~/.local/state/nexus/jobs"
    job_output_mib: int = 256
    node_output_mib: int = 2048
    history_days: int = 14
    slots: int | None = None
    gpus: tuple[str, ...] = ()
    remote: bool = True  # false: the shell has the user's own environment already

    def __post_init__(self) -> None:
        for name, least in (("job_output_mib", 1), ("node_output_mib", 1), ("history_days", 0)):
            if not least <= getattr(self, name) <= MOST_OF_A_LIMIT:
                raise Invalid(f"{name} must be a whole number from {least} to {MOST_OF_A_LIMIT:,}.")
        if not self.records_dir.startswith(("/", "~")) or "\n" in self.records_dir:
            raise Invalid(f"records_dir must begin with / or ~, and be one line, not '{self.records_dir}'.")
        if not 1 <= self.slot_count <= MOST_SLOTS:
            raise Invalid(f"slots must be a whole number from 1 to {MOST_SLOTS:,}.")
        for gpu in self.gpus:
            if not re.fullmatch(r"[\w,-]{1,200}", gpu, re.ASCII):
                raise Invalid(f"gpus must be a list of numbers or UUIDs, and '{gpu}' is neither.")

    @property
    def slot_count(self) -> int:
        return (len(self.gpus) or 1) if self.slots is None else self.slots


@dataclass(frozen=True)
class Node:
    name: str
    shell: Shell
    settings: Settings
    exports: str = ""  # shell that sets the task's `environment`

    def path(self, given: str, remote_start: str = "~") -> str:
        """A relative path starts at the current directory on this machine, and at `remote_start` on any other."""
        if given.startswith(("/", "~")):
            return given
        if not self.settings.remote:
            return str(Path(given).absolute())
        return f"{remote_start.rstrip('/')}/{given}".rstrip("/")

    def attempt(self, plans: Sequence[Plan[T]]) -> list[T | NexusError]:
        """Run the plans in one round trip. Each has its own result or error."""
        if not plans:
            return []
        mark = token()
        seconds = SECONDS_PER_TRIP + sum(plan.seconds or SECONDS_PER_PLAN for plan in plans)
        changes, fresh_login = any(plan.changes for plan in plans), any(plan.fresh_login for plan in plans)
        try:
            script = self.exports + compose(plans, mark)
            output = self.shell.run(script, seconds, changes=changes, fresh_login=fresh_login)
            replies = split_replies(output, mark, len(plans))
        except ReplyLost as lost:
            reason = str(lost)
            if isinstance(lost, Stalled):
                reason += ": its session server may be stopped, or older than the program that is installed now"
            if changes:
                reason += f"; {UNKNOWN_OUTCOME}"
            raise type(lost)(reason) from None
        results: list[T | NexusError] = []
        for plan, reply in zip(plans, replies):
            try:
                results.append(plan.parse(reply))
            except NexusError as error:
                results.append(error)
        return results

    def each(self, names: Sequence[str], plan: Callable[[str], Plan[T]]) -> dict[str, T | NexusError]:
        """One round trip, with a plan for each name."""
        plans = [plan(name) for name in names]
        results: list[T | NexusError] = self.attempt(plans)
        return dict(zip(names, results))

    def run(self, plan: Plan[T]) -> T:
        return succeeded(self.attempt([plan])[0])


def succeeded(result: T | NexusError) -> T:
    if isinstance(result, NexusError):
        raise result
    return result
