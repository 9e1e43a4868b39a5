"""Waiting for sessions of one server: for their exit, for a line, or for silence."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import Union

from ..errors import NexusError, NotFound
from ..jobs.record import Record
from ..jobs.state import Pane
from ..model import EXITED, KILLED, LOST, MOVED, Condition, Waited, worst_exit_code
from ..node import Node, succeeded
from .echo import EchoFilter
from .news import News
from .patterns import first_matches
from .source import Ended, Gap, Item, Source, Text

Verdict = Union[Waited, NexusError]


class Waiting:
    """Call `begin`, and then `step` until it `is_over`. Either may be called again after a lost link."""

    def __init__(self, source: Source, names: Sequence[str], condition: Condition) -> None:
        self.pending = set(names)
        self.gaps: list[tuple[str, str]] = []  # where a pattern could not be looked for
        self._source, self._names, self._condition = source, names, condition
        self._news: News[tuple[str, int]] = News(source)
        self._begun = False
        self._verdicts: dict[str, Verdict] = {}
        self._exit_codes: dict[str, list[int | None]] = {}
        self._panes: dict[str, int] = {}
        self._heard: dict[str, float] = {}
        self._echo: dict[str, EchoFilter] = {}

    @property
    def is_over(self) -> bool:
        return not (self.pending or self._verdicts)

    def begin(self, node: Node) -> None:
        """From its return on, no output is missed."""
        if not self._begun:
            self._news = News(self._source)
            self._news.refresh(node)
            self._follow(node, self._select())
            self._begun = True
        while self._condition.typed is not None and self._news.is_behind:  # what is there already is no answer
            self._take(self._news.next(node, 0))

    def step(self, node: Node, seconds: float) -> dict[str, Verdict]:
        """Those that have been decided since the last call."""
        if not self._verdicts:
            started, quiet = time.monotonic(), self._condition.quiet
            silent_for = max((started - self._heard[name] for name in self.pending), default=0) if quiet else 0
            self._take(self._news.next(node, min(seconds, max(0, quiet - silent_for)) if quiet else seconds))
            for name in list(self.pending) if quiet else ():
                if self._news.cursors[name, 0].is_queued:
                    self._heard[name] = time.monotonic()
                elif started - self._heard[name] >= quiet:  # a look that began after that has found nothing
                    self.decide(name, Waited("quiet"))
        verdicts, self._verdicts = self._verdicts, {}
        return verdicts

    def _select(self) -> dict[str, list[Pane | Record]]:
        found, errors = self._news.state.select_each(self._names)
        for name, error in errors.items():
            self.decide(name, error)
        if self._condition.pattern or self._condition.quiet:
            return {name: [each.main] for name, each in found.items()}
        return {name: each.subjects for name, each in found.items()}

    def _follow(self, node: Node, chosen: dict[str, list[Pane | Record]]) -> None:
        news, condition = self._news, self._condition
        reads, from_now = bool(condition.pattern or condition.quiet), condition.typed is not None or condition.quiet
        subjects = [subject for each in chosen.values() for subject in each]
        if reads:
            news.find_output(node, subjects, with_records=not from_now)
        if condition.typed:
            panes = {name: each[0] for name, each in chosen.items() if isinstance(each[0], Pane)}
            for name, echoes in node.each(list(panes), lambda name: self._source.echoes(panes[name])).items():
                self._echo[name] = EchoFilter(condition.typed, succeeded(echoes))
        for name, each in chosen.items():
            self._panes[name], self._exit_codes[name], self._heard[name] = len(each), [], time.monotonic()
            for number, subject in enumerate(each):
                last = 0 if from_now else None
                reader = news.text_reader(subject, last, this_run=True, versions=True) if reads else None
                news.follow((name, number), subject, reader)

    def _take(self, found: dict[tuple[str, int], list[Item]]) -> None:
        if self._condition.pattern:
            lines = {name: self._candidates(name, items) for (name, _), items in found.items()}
            for name, line in first_matches(self._condition.pattern, lines).items():
                self.decide(name, Waited("matched", line=line))
        for (name, _), items in found.items():
            self._heard[name] = time.monotonic()
            if name in self.pending and isinstance(items[-1], Ended):
                self._end(name, items[-1])

    def _candidates(self, name: str, items: list[Item]) -> list[str]:
        self.gaps += [(name, item.why) for item in items if isinstance(item, Gap)]
        texts, echo = [item for item in items if isinstance(item, Text)], self._echo.get(name)
        return [line for text in texts for line in (echo.answer(text) if echo else text.versions)]

    def _end(self, name: str, end: Ended) -> None:
        if end.how != EXITED:
            self.decide(name, failure_of(end))
        elif self._condition.pattern:
            self.decide(name, NexusError("Its command ended, and no line matched"))
        elif self._condition.quiet:
            self.decide(name, Waited("quiet"))
        else:
            codes = self._exit_codes[name]
            codes.append(end.exit_code)
            if len(codes) == self._panes[name]:
                self.decide(name, verdict_of(Ended(EXITED, worst_exit_code(codes))))

    def decide(self, name: str, verdict: Verdict) -> None:
        self.pending.discard(name)
        self._verdicts[name] = verdict
        for number in range(self._panes.get(name, 0)):
            self._news.drop((name, number))


def verdict_of(end: Ended) -> Verdict:
    if end.how != EXITED:
        return failure_of(end)
    if end.exit_code is None:
        return NexusError("It has exited, but tmux does not know its status")
    return Waited(EXITED, end.exit_code)


def failure_of(end: Ended) -> NexusError:
    if end.how == LOST:
        return NexusError("It was lost: its tmux server went down while it ran")
    if end.how == MOVED:
        return NotFound("It was moved to another node, so wait for it there")
    if end.how == KILLED:
        return NotFound("The session was killed")
    return NotFound("The session vanished, so its exit status is unknown")
