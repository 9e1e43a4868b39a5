"""The one operation under every follower: what is new in any number of panes. It only looks, and waiting is asking
again, so a follower that freezes or dies costs the node nothing."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from ..jobs.record import Record
from ..jobs.state import Pane, ServerState, job_of
from ..model import EXITED, KILLED, LOST, PATIENCE_SECONDS, QUEUED, RUNNING
from ..node import Node, succeeded
from ..shell import Plan
from .lines import LineAssembler
from .record_reader import OutputReader, SpoolReader, StreamReader
from .scrollback_reader import ScrollbackReader
from .source import QUEUE_CHANGES, Ended, Gap, Item, Look, Reader, Source

K = TypeVar("K", bound=Hashable)

VANISHED = "vanished"
LONGEST_SCRIPT = 4  # seconds
PACE = ((2, 0.03), (10, 0.08), (math.inf, 0.45))  # after up to so many seconds of silence, the pause between looks
FIRST_SECONDS, FIRST_PAUSE = 0.2, 0.004  # many jobs are over at once
QUIET_SECONDS = 3
MOST_BYTES = 8 << 20  # in one round trip
LAST_WORDS_SECONDS = 0.3  # for the recorder of a killed job, which gets no end mark
STATUS_SECONDS, RESTART_SECONDS = 7, 15  # for a dead pane to get its status, or its next run
RESTARTED = Gap("it was restarted, and the new run has no pipes to this command; `nx logs -f` follows it")
UNRECORDED = Gap("some output may be missing: the node could not record all of it")


@dataclass
class Cursor:
    """What is followed, and how far it has been read."""

    server: str
    pane: str  # empty for a job that has only its record
    job: str
    readers: list[Reader] = field(default_factory=list)
    undecided_since: float | None = None
    only_run: int = 0  # the pane's process, if what is followed ends with it
    is_queued: bool = False


class _Awaited(Reader):
    """For a queued job that keeps no output: its pane will be read."""

    def __init__(self, reader_of: Callable[[Pane], Reader | None]) -> None:
        super().__init__()
        self._reader_of = reader_of

    def of(self, pane: Pane) -> Reader:
        return self._reader_of(pane) or self

    def plan(self, look: Look) -> None:
        return None

    def is_behind(self, look: Look) -> bool:
        return False


class News(Generic[K]):
    """Of one server. Call `refresh` first, `follow` for each pane, and then `next` again and again."""

    state: ServerState
    look: Look

    def __init__(self, source: Source, pause: float | None = None) -> None:
        """With no `pause` between looks, it looks often after activity and seldom in silence."""
        self._pace = PACE if pause is None else ((math.inf, pause),)
        self.cursors: dict[K, Cursor] = {}
        self._source = source
        self._ends: dict[K, list[Item]] = {}
        self._run_offsets: dict[str, int] = {}
        self._queue_seen: int | None = None  # before the state at hand
        self._active = time.monotonic()
        self._eager_until = self._active + FIRST_SECONDS if pause is None else 0
        self._must_look = self._must_refresh = self._has_started = False

    def refresh(self, node: Node, jobs: Sequence[str] = (), files: Sequence[str] = ()) -> None:
        """The look comes second, so that it has all the output of whatever the state calls ended.

        `jobs` and `files` are those that are about to be followed.
        """
        self._must_refresh = True
        jobs = [*jobs, *(cursor.job for cursor in self.cursors.values() if cursor.job and cursor.undecided_since)]
        plans: list[Plan[Any]] = [self._source.state(jobs), self._source.look([*self._files(), *files])]
        before = [self._source.look([QUEUE_CHANGES])] if self._has_queued else []
        *queue, self.state, self.look = map(succeeded, node.attempt([*before, *plans]))
        self._queue_seen = queue[0].queue if queue else None
        self._decide()
        self._must_look, self._must_refresh = False, self._is_stale()

    def find_output(self, node: Node, subjects: Sequence[Pane | Record], with_records: bool = False) -> None:
        """Learn which of these have output on record, as `text_reader` needs to."""
        if jobs := [job for each in subjects if (job := job_of(each))]:
            plans: list[Plan[Any]] = [self._source.state(jobs)] if with_records else []
            plans.append(self._source.look([*self._files(), *(f"{job}/output.*" for job in jobs)]))
            *states, self.look = map(succeeded, node.attempt(plans))
            self._run_offsets = {job: record.run_offset for state in states for job, record in state.records.items()}

    def text_reader(
        self,
        subject: Pane | Record,
        last: int | None = None,
        this_run: bool = False,
        color: bool = False,
        versions: bool = False,
    ) -> Reader | None:
        """From the `last` so many lines, or from the start. `this_run` needs `find_output` with records."""
        job, state = job_of(subject), self.state
        if segments := self.look.segments.get((job, "output")):
            assembler = LineAssembler(color, versions)
            if last == 0:
                return OutputReader(state.directory, job, assembler, sum(segments[-1]))
            offset = self._run_offsets.get(job, 0) if this_run else 0
            return OutputReader(state.directory, job, assembler, offset, last)
        if isinstance(subject, Record):
            return _Awaited(lambda pane: self.text_reader(pane, color=color)) if subject.ticket else None
        server, pane = state.server, subject.id
        return ScrollbackReader(lambda rows: self._source.scrollback(server, pane, rows, color), pane, last, this_run)

    def follow(self, key: K, subject: Pane | Record, *readers: Reader | None, one_run: bool = False) -> None:
        pane = subject.id if isinstance(subject, Pane) else ""
        cursor = self.cursors[key] = Cursor(self.state.server, pane, job_of(subject), [*filter(None, readers)])
        cursor.only_run = subject.pid if one_run and isinstance(subject, Pane) else 0
        self._must_look |= any(isinstance(each, StreamReader) and not each.is_in(self.look) for each in readers)
        self._must_refresh |= self._has_changed(cursor)
        if end := self._end_of(cursor):
            self._ends[key] = end
        self._must_refresh |= cursor.is_queued

    def drop(self, key: K) -> None:
        self.cursors.pop(key, None)
        self._ends.pop(key, None)

    def next(self, node: Node, seconds: float) -> dict[K, list[Item]]:
        """It looks for up to so many seconds, and may return sooner with nothing. `Ended` is a cursor's last item."""
        if self._must_look or not (self._must_refresh or self._ends or self.is_behind):
            self._await_change(node, 0 if self._must_look else seconds)
            in_sight = all(each.pane in self.look.panes and not each.undecided_since for each in self.cursors.values())
            if self._must_refresh and in_sight:
                self._explain_look(node)
        if self._must_refresh:
            self.refresh(node)
        self._read(node)
        found = {key: items for key in list(self.cursors) if (items := self._collect(key))}
        if found:
            self._active = time.monotonic()
        return found

    @property
    def is_behind(self) -> bool:
        return any(reader.is_behind(self.look) for reader in self._readers())

    @property
    def _has_queued(self) -> bool:
        return any(cursor.is_queued for cursor in self.cursors.values())

    def _readers(self) -> list[Reader]:
        return [reader for cursor in self.cursors.values() for reader in cursor.readers]

    def _files(self) -> list[str]:
        globs = [
            glob
            for cursor in self.cursors.values()
            if not cursor.is_queued
            for each in cursor.readers
            for glob in each.files
        ]
        return [*globs, QUEUE_CHANGES] if self._has_queued else globs

    def _await_change(self, node: Node, seconds: float) -> None:
        silence = time.monotonic() - self._active
        until, pause = next(step for step in self._pace if silence < step[0])
        if time.monotonic() < self._eager_until:
            until, pause = silence + FIRST_SECONDS, FIRST_PAUSE
        undecided = any(cursor.undecided_since for cursor in self.cursors.values())
        unsettled = any(isinstance(each, ScrollbackReader) and each.is_unsettled for each in self._readers())
        pause = min(pause, seconds)
        seconds = min(seconds, LONGEST_SCRIPT, until - silence)
        if undecided or unsettled:
            seconds = 0 if undecided else min(seconds, 0.1)
        count = max(1, int(seconds / (pause + 0.01)))
        # After a silence, whatever a terminal prints moves its window's time of activity.
        quiet = silence > QUIET_SECONDS and not any(isinstance(each, SpoolReader) for each in self._readers())
        quiet = quiet and not self._has_queued
        before = self.look
        looking = self._source.look(self._files(), before.checksum, pause, count, self.state.server if quiet else "")
        self.look = node.run(looking) or before
        self._must_look = False
        if any(self.look.panes.get(each.pane) != before.panes.get(each.pane) for each in self.cursors.values()):
            self._active = time.monotonic()
        self._must_refresh = undecided or self._is_stale()

    def _explain_look(self, node: Node) -> None:
        """If the state agrees with the look just taken, that has all the output of what has ended."""
        self.state = node.run(self._source.state())
        if not self._is_stale():
            self._decide()
            self._must_refresh = False

    def _is_stale(self) -> bool:
        if self._has_started or (self._has_queued and self.look.queue != self._queue_seen):
            return True
        return any(self._has_changed(cursor) for cursor in self.cursors.values())

    def _has_changed(self, cursor: Cursor) -> bool:
        """Between the state and the look."""
        position, pane = self.look.panes.get(cursor.pane), self.state.panes_by_id.get(cursor.pane)
        return (position and position.signature) != (pane and pane.signature)

    def _read(self, node: Node) -> None:
        plans, size = [], 0
        for key, cursor in list(self.cursors.items()):
            if size > MOST_BYTES:
                break
            for planned in filter(None, (reader.plan(self.look) for reader in cursor.readers)):
                plans.append(planned[0])
                size += planned[1]
                self.cursors[key] = self.cursors.pop(key)  # so that the others come first next time
        for result in node.attempt(plans):
            succeeded(result)
        self._must_look = any(isinstance(each, StreamReader) and each.has_failed for each in self._readers())

    def _collect(self, key: K) -> list[Item]:
        readers = self.cursors[key].readers
        over = key in self._ends and not any(reader.is_behind(self.look) for reader in readers)
        items: list[Item] = []
        for reader in readers:
            if over:
                reader.finish()
            items += reader.items
            reader.items = []
        if over:
            items += self._ends[key]
            self.drop(key)
        return items

    def _decide(self) -> None:
        self._has_started = False
        for key, cursor in self.cursors.items():
            was_queued = cursor.is_queued
            end = [] if key in self._ends else self._end_of(cursor)
            if was_queued and not cursor.is_queued and cursor.readers:  # the look at hand lacks its output
                self._has_started = True
            elif end:
                self._ends[key] = end

    def _end_of(self, cursor: Cursor) -> list[Item]:
        """Empty while it runs, or while it is too early to tell."""
        state, now = self.state, time.monotonic()
        pane = state.panes_by_job.get(cursor.job) or (
            cursor.server == state.server and state.panes_by_id.get(cursor.pane)
        )
        record = state.records.get(cursor.job)
        cursor.is_queued = not pane and bool(record and record.status == QUEUED)
        if cursor.is_queued:
            cursor.pane, cursor.undecided_since = "", None
            return []
        if pane:
            cursor.server, cursor.pane = state.server, pane.id
            cursor.readers = [each.of(pane) if isinstance(each, _Awaited) else each for each in cursor.readers]
        if pane and cursor.only_run and (pane.pid != cursor.only_run or (pane.dead and pane.stopping == "restart")):
            return [RESTARTED, Ended(KILLED)]
        if pane and not pane.dead:
            cursor.undecided_since = None
            return []
        asked = cursor.undecided_since is not None  # for its record, in the state at hand
        cursor.undecided_since = cursor.undecided_since or now
        waited = now - cursor.undecided_since
        if pane:
            if pane.stopping == "restart" and waited < RESTART_SECONDS:
                return []
            if not pane.settled and waited <= STATUS_SECONDS:
                return []
            if pane.stopping and waited < LAST_WORDS_SECONDS:
                return []
            end = Ended(KILLED) if pane.stopping else Ended(EXITED, pane.exit_code)
            return [*_unrecorded(cursor, pane.unrecorded), end]
        if not record or not record.has_begun:
            return [Ended(VANISHED)] if asked or not cursor.job else []
        if record.status == RUNNING:
            return [Ended(VANISHED)] if waited > STATUS_SECONDS else []
        if record.held and record.status == LOST and waited < PATIENCE_SECONDS:
            return []
        if record.killed and waited < LAST_WORDS_SECONDS:
            return []
        # A server that is going down outlives its panes by a moment.
        if record.status == KILLED and not (record.killed or record.removed) and waited < 1:
            return []
        end = Ended(record.status, record.exit_code if record.status == EXITED else None)
        return [*_unrecorded(cursor, "output" if record.incomplete else ""), end]


def _unrecorded(cursor: Cursor, streams: str) -> list[Item]:
    affected = any(isinstance(each, StreamReader) and each.stream in streams for each in cursor.readers)
    return [UNRECORDED] if affected else []
