"""A job's record: what the node's files say of it, and its fate. sh/records.sh writes them."""

from __future__ import annotations

import json
import os
import re
import time
from dataclasses import dataclass, field
from typing import Any

from ..errors import NexusError
from ..model import EXITED, KILLED, LOST, MOVED, QUEUED, RUNNING, Launch

VERSION = 1
JOB_ID = re.compile(r"[0-9a-f]{16}")
_IDENTITY = re.compile(r"[\w-]*:\d+:\w+")  # BOOT:PID:START
_LINE = re.compile(rf"^({JOB_ID.pattern})/(\w+):(.*)$", re.MULTILINE)


@dataclass
class Record:
    id: str
    name: str = ""
    launch: Launch = field(default_factory=Launch)
    size: tuple[int, int] | None = None
    created: int = 0
    run_offset: int = 0  # where in the output the last run begins
    processes: dict[str, str] = field(default_factory=dict)  # the last run's supervisor, command and server
    alive: set[str] = field(default_factory=set)  # which of those three still run
    exit_code: int | None = None
    killed: bool = False
    incomplete: bool = False  # the end of its output was not recorded in time
    removed: str = ""  # reaped, killed, replaced, or closed through tmux itself
    ended: int = 0
    changed: int = 0  # the time of its last event
    conversation: str = ""  # a coding agent's
    ticket: str = ""  # its place in the queue, while it waits
    held: bool = False  # a move has claimed it
    moved_to: str = ""
    has_begun: bool = False  # it has run, or has been queued
    restarts: int = 0  # by its policy

    @property
    def status(self) -> str:
        if self.killed:
            return KILLED
        if self.ticket:
            return QUEUED
        if self.exit_code is not None:
            return EXITED
        if self.moved_to:
            return MOVED
        if "supervisor" in self.alive:
            return RUNNING
        return KILLED if self.removed == "closed" or "server" in self.alive else LOST

    @property
    def is_revived(self) -> bool:
        """When its node's queue resumes."""
        has_retries = self.launch.retries is None or self.restarts < self.launch.retries
        return self.status == LOST and bool(self.launch.restart) and has_retries and not self.held

    def pid(self, who: str) -> int:
        return int(self.processes[who].split(":")[1])

    def note(self, event: str, *details: str) -> None:
        """Take in a line of the status."""
        if event == "begin":
            self.run_offset, self.removed, self.restarts = int(details[0]), "", 0
            self.created = self.created or int(details[1])
        elif event == "run" and len(details) == 3 and all(map(_IDENTITY.fullmatch, details)):
            self._begin(dict(zip(("supervisor", "command", "server"), details)), "")
        elif event == "queued":
            self._begin({}, details[0])
        elif event == "held":
            self.ticket, self.held = "", True
        elif event == "kept":
            self.held = False
        elif event == "moved":
            self.moved_to = details[0]
        elif event == "retry":
            self.restarts = int(details[0])
        elif event == "exited":
            self.exit_code, self.ended = int(details[0]), int(details[1])
        elif event == "killed":
            self.killed, self.ticket = self.killed or self.exit_code is None, ""
        elif event == "incomplete":
            self.incomplete = True
        elif event == "listed":
            self.removed = ""
        elif event == "removed":
            self.removed, self.killed = details[0], self.killed or bool(self.ticket)
        if event in ("begin", "exited", "killed", "removed"):
            self.changed = int(details[-1])

    def _begin(self, processes: dict[str, str], ticket: str) -> None:
        self.processes, self.ticket, self.has_begun = processes, ticket, True
        self.exit_code, self.killed, self.incomplete, self.held, self.moved_to = None, False, False, False, ""


def new_id() -> str:
    """A later one sorts later, since a node's clock tells only whole seconds."""
    return f"{int(time.time() * 4096):011x}{os.urandom(3).hex()[:5]}"


def new_ids(count: int) -> list[str]:
    first = int(new_id(), 16)
    return [f"{first + number:016x}" for number in range(count)]


def launch_data(launch: Launch) -> dict[str, Any]:
    """Without the environment, so that a listing never carries it."""
    return {key: value for key, value in vars(launch).items() if value and key != "environment"}


def launch_from(data: dict[str, Any], environment: dict[str, str]) -> Launch:
    sequences = {key: tuple(data.get(key, ())) for key in ("argv", "resume")}
    return Launch(**{**data, **sequences, "environment": environment})


def launch_line(launch: Launch, size: tuple[int, int] | None) -> str:
    return json.dumps({"version": VERSION, "size": size, "launch": launch_data(launch)})


def parse_records(printed: str) -> dict[str, Record]:
    """From lines of the form ID/FILE:LINE."""
    files: dict[str, dict[str, list[str]]] = {}
    for job, file, line in _LINE.findall(printed):
        files.setdefault(job, {}).setdefault(file, []).append(line)
    return {job: _record(job, lines) for job, lines in files.items()}


def _record(job: str, files: dict[str, list[str]]) -> Record:
    """A line that a full disk or a crash has cut short is passed over."""
    record = Record(job, files.get("name", [""])[-1], alive=set(files.get("alive", ())))
    record.conversation = files.get("conversation", [""])[-1].partition(" ")[0]
    for line in files.get("status", ()):
        try:
            record.note(*line.split())
        except (ValueError, IndexError, TypeError):
            continue
    if not record.processes:
        record.alive.clear()
    for line in files.get("launch", ()):
        try:
            stored, environment = json.loads(line), json.loads(files.get("environment", ["{}"])[-1])
            if stored["version"] == VERSION:
                record.launch = launch_from(stored["launch"], environment)
                record.size = (stored["size"][0], stored["size"][1]) if stored["size"] else record.size
        except (ValueError, TypeError, KeyError, NexusError):
            continue
    return record
