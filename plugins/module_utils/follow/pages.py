"""A job's recorded output, a page at a time."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..errors import Invalid, NexusError, NotFound
from ..jobs.record import JOB_ID, Record
from ..jobs.state import Pane, ServerState, job_of
from ..model import LOST, QUEUED
from ..node import Node, succeeded
from .lines import LineAssembler
from .news import UNRECORDED
from .record_reader import OutputReader
from .source import Gap, Look, Source, Text

PAGE_BYTES = 8 << 20
_CURSOR = re.compile(rf"({JOB_ID.pattern}):(\d+):(\d+)")


@dataclass
class Page:
    lines: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)  # each says what is missing, and why
    cursor: str = ""  # where the next page begins, if there is one
    full_screen: bool = False  # a program shows something that the record's lines leave out


class _PageReader(OutputReader):
    """Up to an end that is fixed at the start, since a job may print faster than it is read."""

    def __init__(self, directory: str, job: str, color: bool, start: int, end: int, last: int) -> None:
        super().__init__(directory, job, LineAssembler(color), start, last or None)
        self.job, self.until = job, end
        self._room = float("inf") if last else PAGE_BYTES

    def is_behind(self, look: Look) -> bool:
        return self.offset < self.until and not self.is_full

    @property
    def is_full(self) -> bool:
        return self._room <= 0 and self._assembler.between_lines

    def _on_data(self, data: bytes) -> None:
        self._room -= len(data)
        lines, newline, rest = data.rpartition(b"\n")
        super()._on_data(lines + newline)
        if self.is_full:
            self.offset -= len(rest)
        else:
            super()._on_data(rest)


def read_pages(
    node: Node, source: Source, names: Sequence[str], last: int, color: bool, history: bool = False, cursor: str = ""
) -> dict[str, Page | NexusError | None]:
    """The `last` so many lines, or with 0 the first page. None for a pane whose output is not on record."""
    place = _CURSOR.fullmatch(cursor)
    if cursor and not (place and len(names) == 1):
        raise Invalid("A cursor goes with one session, and must be as the page before has given it.")
    state = node.run(source.state([place[1]] if place else (), history and not place))
    found: dict[str, Page | NexusError | None] = {}
    subjects: dict[str, Pane | Record] = {}
    for name in names:
        try:
            subjects[name] = _continued(state, place[1]) if place else _find(state, name, history)
        except NexusError as error:
            found[name] = error
    jobs = {name: job for name, each in subjects.items() if (job := job_of(each))}
    looking = source.look([f"{job}/output.*" for job in jobs.values()])
    look = (node.run(looking) if jobs else None) or Look("", {}, {})
    readers = {}
    for name, job in jobs.items():
        if segments := look.segments.get((job, "output")):
            start, end = (int(place[2]), int(place[3])) if place else (0, sum(segments[-1]))
            readers[name] = _PageReader(state.directory, job, color, start, end, last)
    while plans := [plan[0] for each in readers.values() if each.is_behind(look) and (plan := each.plan(look))]:
        for result in node.attempt(plans):
            succeeded(result)
        if any(reader.has_failed for reader in readers.values()):
            look = node.run(looking) or look
    for name, subject in subjects.items():
        if name in readers:
            found[name] = _page(readers[name], subject, last)
        else:
            found[name] = Page(missing=["its output was not recorded"]) if isinstance(subject, Record) else None
    return {name: found[name] for name in names}


def _find(state: ServerState, name: str, history: bool) -> Pane | Record:
    """In the history, a job by its id, or else the last one of that name to be removed."""
    if history:
        removed = [each for each in state.records.values() if each.removed and each.name == name]
        if record := state.records.get(name) or max(removed, key=lambda each: (each.changed, each.id), default=None):
            return state.panes_by_job.get(record.id, record)
    return state.select(name).main


def _continued(state: ServerState, job: str) -> Pane | Record:
    if subject := state.panes_by_job.get(job) or state.records.get(job):
        return subject
    raise NotFound("Its record was removed while it was being read")


def _page(reader: _PageReader, subject: Pane | Record, last: int) -> Page:
    more = reader.offset < reader.until and reader.is_full
    if not more and not (isinstance(subject, Pane) and subject.full_screen and not subject.dead):
        reader.finish()
    items = reader.items
    if not more and (subject.unrecorded if isinstance(subject, Pane) else subject.incomplete):
        items.append(UNRECORDED)
    if not more and isinstance(subject, Record) and subject.status == LOST:
        items.append(Gap("its last output may be missing: it was lost with its tmux server"))
    if isinstance(subject, Record) and subject.status == QUEUED:
        items.append(Gap("it is queued, and has not started"))
    lines = [line for item in items if isinstance(item, Text) for line in item.lines]
    return Page(
        lines[-last:],
        [item.why for item in items if isinstance(item, Gap)],
        f"{reader.job}:{reader.offset}:{reader.until}" if more else "",
        not more and isinstance(subject, Pane) and subject.full_screen and not subject.dead,
    )
