"""Following sessions' output to its end, across lost links."""

import posixpath
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError, Unreachable
from ansible_collections.nexus.fleet.plugins.module_utils.follow.news import LONGEST_SCRIPT, News
from ansible_collections.nexus.fleet.plugins.module_utils.follow.record_reader import SpoolReader
from ansible_collections.nexus.fleet.plugins.module_utils.follow.source import Bytes, Ended, Gap, Item, Text
from ansible_collections.nexus.fleet.plugins.module_utils.jobs import pipes
from ansible_collections.nexus.fleet.plugins.module_utils.jobs.record import Record
from ansible_collections.nexus.fleet.plugins.module_utils.jobs.state import Pane, ServerState
from ansible_collections.nexus.fleet.plugins.module_utils.model import Start
from ansible_collections.nexus.fleet.plugins.module_utils.mux.registry import multiplexer
from ansible_collections.nexus.fleet.plugins.module_utils.node import Node
from nx.address import Address
from nx.live.link import Link
from nx.live.threads import Tell, as_they_end

STREAMS = ("stdout", "stderr")


class Sink(Protocol):
    def lines(self, address: Address, lines: Sequence[str], partial: str = "") -> None: ...

    def data(self, address: Address, stream: str, data: bytes) -> None:
        """Exact bytes. Empty ones end the stream."""

    def gap(self, address: Address, what: str) -> None: ...


@dataclass
class Following:
    sink: Sink
    recent: int | None = None  # how many lines to begin with; None for all
    color: bool = False
    records: Mapping[Address, str] = field(default_factory=dict)  # of the jobs that the caller has just started
    start: Start = field(default_factory=Start)  # how those jobs' input and output reach us
    incomplete: set[Address] = field(default_factory=set)
    last_seen: dict[Address, ServerState] = field(default_factory=dict)

    @cached_property
    def jobs(self) -> dict[Address, str]:
        return {address: posixpath.basename(record) for address, record in self.records.items()}

    def to_the_end(
        self,
        links: Mapping[str, Link],
        addresses: Sequence[Address],
        patience: float | None = None,
        timeout: float | None = None,
    ) -> Iterator[tuple[Address, Ended | NexusError]]:
        """Each result comes as its session ends."""

        def serve(group: list[Address], tell: Tell[Ended]) -> None:
            link = links[group[0].node]
            source = multiplexer(link.endpoint().settings, group[0].mux).source("follow a session's output")
            news: News[Address] = News(source)
            unopened = list(group)

            def work(node: Node) -> None:
                if unopened:
                    self._open(node, news, unopened, tell)
                    unopened.clear()
                while news.cursors:
                    for address, items in news.next(node, LONGEST_SCRIPT).items():
                        self.last_seen[address] = news.state
                        for item in items:
                            self._pass_on(address, item, tell)

            def say_lost(error: Unreachable) -> None:
                self.sink.gap(next(iter(news.cursors), group[0]), f"{error}; reconnecting")

            link.persist(work, say_lost, patience)

        return as_they_end(serve, addresses, timeout)

    def _open(self, node: Node, news: News[Address], addresses: Sequence[Address], tell: Tell[Ended]) -> None:
        jobs = [job for address in addresses if (job := self.jobs.get(address))]
        files = [f"{job}/{stream}.*" for job in jobs for stream in STREAMS if self.start.is_spooled]
        node.attempt([pipes.await_quick_end(self.records[each]) for each in addresses if each in self.records])
        news.refresh(node, (), files)
        if not all(job in news.state.panes_by_job for job in jobs):
            news.refresh(node, jobs, files)
        subjects: dict[Address, Pane | Record] = {}
        for address in addresses:
            job = self.jobs.get(address, "")
            try:
                known = news.state.panes_by_job.get(job) or news.state.records.get(job)
                subjects[address] = known or news.state.select(address.name).main
            except NexusError as error:
                tell(address, error)
        news.find_output(node, [subject for address, subject in subjects.items() if not self._is_spooled(address)])
        for address, subject in subjects.items():
            if self._is_spooled(address):
                spools = [SpoolReader(news.state.directory, self.jobs[address], stream) for stream in STREAMS]
                news.follow(address, subject, *spools, one_run=True)
                continue
            reader = news.text_reader(subject, self.recent, color=self.color)
            if not reader:
                self.sink.gap(address, "its output was not recorded")
            news.follow(address, subject, reader, one_run=self.start.has_client)  # a restart does not pass our stdin on

    def _is_spooled(self, address: Address) -> bool:
        return self.start.is_spooled and address in self.jobs

    def _pass_on(self, address: Address, item: Item, tell: Tell[Ended]) -> None:
        if isinstance(item, Text):
            self.sink.lines(address, item.lines, item.partial)
        elif isinstance(item, Bytes):
            self.sink.data(address, item.stream, item.data)
        elif isinstance(item, Gap):
            self.incomplete.add(address)
            self.sink.gap(address, item.why)
        else:
            tell(address, item)
