"""What became of sessions and jobs, as their node knows it. A snapshot that holds them goes by this."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..node import Settings
from ..shell import Plan, Reply, ShellWord, call, quote_path
from ..workspace.spec import moment
from .record import parse_records

VERSION = 1
KILLED, FORGOTTEN, RESTORED = "killed", "forgotten", "restored"


@dataclass(frozen=True)
class Fate:
    """Of a session."""

    kind: str
    node: str  # empty on the node that had the session, which does not know its own name
    name: str
    from_server: str = ""  # this and the next two are for a session that was restored
    to_node: str = ""
    to_server: str = ""
    timestamp: str = field(default_factory=moment)


@dataclass(frozen=True)
class JobFate:
    status: str
    exit_code: int | None = None
    removed: str = ""
    runs_on: bool = False  # its command has outlived its pane
    conversation: str = ""


@dataclass(frozen=True)
class Fates:
    sessions: list[Fate] = field(default_factory=list)  # oldest first
    jobs: dict[str, JobFate] = field(default_factory=dict)

    def as_data(self) -> dict[str, Any]:
        return {"sessions": [*map(vars, self.sessions)], "jobs": {job: vars(fate) for job, fate in self.jobs.items()}}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Fates:
        sessions = [Fate(**each) for each in data.get("sessions", ())]
        return cls(sessions, {job: JobFate(**fate) for job, fate in data.get("jobs", {}).items()})


def read(node: str, settings: Settings) -> Plan[Fates]:
    def parse(reply: Reply) -> Fates:
        jobs = {
            job: JobFate(each.status, each.exit_code, each.removed, "command" in each.alive, each.conversation)
            for job, each in parse_records(reply.text).items()
            if each.has_begun
        }
        lines = re.findall(r"^fates:(.*)$", reply.text, re.MULTILINE)
        return Fates([fate for line in lines if (fate := _fate(line, node))], jobs)

    return Plan(call("nx_print_fates", *_place(settings)), parse, seconds=5)


def environments(settings: Settings, jobs: Collection[str]) -> Plan[dict[str, dict[str, str]]]:
    """The variables of those jobs that nobody has removed. They must not get into a result."""

    def parse(reply: Reply) -> dict[str, dict[str, str]]:
        return {job: each.launch.environment for job, each in parse_records(reply.text).items()}

    reading = call("nx_print_files", "launch environment", *jobs)
    return Plan(f'{call("nx_locate_jobs", *_place(settings))}; (cd "$nx_jobs" 2>/dev/null && {reading})', parse)


def forget(node: str, settings: Settings, names: Sequence[str]) -> Plan[Fates]:
    """Returns what was known before."""
    reading, lines = read(node, settings), _lines(Fate(FORGOTTEN, "", name) for name in names)
    noting = call("nx_note_fates", ShellWord('"$nx_jobs"'), *lines)
    script = "\n".join([reading.script, call("nx_locate_jobs", *_place(settings)), noting])
    return Plan(script, reading.parse, changes=True, seconds=reading.seconds)


def note(directory: str, fates: Iterable[Fate]) -> str:
    """The call that adds them to the node's file, if there are any."""
    lines = _lines(fates)
    return call("nx_note_fates", directory, *lines) if lines else ""


def _place(settings: Settings) -> tuple[str, str]:
    return quote_path(settings.records_dir), settings.socket


def _lines(fates: Iterable[Fate]) -> list[str]:
    return [json.dumps({"version": VERSION, **vars(fate)}) for fate in fates]


def _fate(line: str, node: str) -> Fate | None:
    try:
        stored = json.loads(line)
        if stored.pop("version") == VERSION:
            return Fate(**{**stored, "node": stored["node"] or node, "to_node": node if stored["to_server"] else ""})
    except (ValueError, TypeError, KeyError, AttributeError):
        pass  # a full disk or a crash has cut it short
    return None
