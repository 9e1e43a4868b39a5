"""Restoring sessions, and saying what became of each as its node answers."""

import contextlib
import json
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ansible_collections.nexus.fleet.plugins.module_utils.jobs.fates import JobFate
from ansible_collections.nexus.fleet.plugins.module_utils.model import EXITED, count
from ansible_collections.nexus.fleet.plugins.module_utils.workspace.spec import PaneSpec
from ansible_collections.nexus.fleet.plugins.plugin_utils.workspaces.restore import Restoring
from ansible_collections.nexus.fleet.plugins.plugin_utils.workspaces.snapshot import Entry, Snapshot
from ansible_collections.nexus.fleet.plugins.plugin_utils.workspaces.snapshot_store import with_exit_codes
from nx.engine import scratch
from nx.engine.play import Result
from nx.fleet import Answers, Fleet
from nx.listing import node_error, node_failed
from nx.ui import output


@dataclass
class Restore:
    fleet: Fleet
    job: Restoring
    check: bool
    quiet: bool
    restored: list[Entry] = field(default_factory=list)
    existing: list[Entry] = field(default_factory=list)
    failed: list[tuple[Entry, str]] = field(default_factory=list)
    _heard: set[str] = field(default_factory=set)

    def run(self) -> "Restore":
        if not self.job.entries:
            return self
        text = json.dumps(Snapshot("", self.job.entries).as_data())
        with _progress(self._hear) as progress:
            given: dict[str, Any] = {"content": text, "to": self.job.to, "progress": progress}
            # With --to, the nodes that had the sessions are asked what became of them.
            nodes = [self.job.to, "all"] if self.job.to else ["all"]
            concerned = {entry.node for entry in self.job.entries}
            answers = self.fleet.ask("restore", nodes, check=self.check, patient=concerned, **given)
        outside = {"error": "failed", "msg": "it is not a node of the fleet. Use --to, or `nx nodes add`"}
        self._hear({node: answers.get(node, outside) for node in map(self.job.destination, self.job.entries)})
        return self

    def report(self, as_json: bool) -> int:
        if as_json:
            rows = [(entry, "restored", None) for entry in self.restored] + [
                (each, "exists", None) for each in self.existing
            ]
            sessions = [
                {"node": self.job.destination(entry), "name": entry.name, "outcome": outcome, "reason": reason}
                for entry, outcome, reason in (*rows, *((entry, "failed", why) for entry, why in self.failed))
            ]
            output.emit_json({"dry_run": self.check, "sessions": sessions})
        elif self.restored or self.failed:
            output.say(f"{'Would restore' if self.check else 'Restored'} {count(len(self.restored), 'session')}")
        else:
            output.say("No sessions to restore")
        for entry, why in self.failed:
            output.note(f"Error: {address(self.job, entry)}: {why}")
        return int(bool(self.failed))

    def _hear(self, answers: Answers) -> None:
        for node, result in answers.items():
            if node not in self._heard:
                self._heard.add(node)
                outcomes = {each["name"]: each for each in (*result.get("sessions", ()), *result.get("failures", ()))}
                firsts: dict[str, Entry] = {}
                for entry in (each for each in self.job.entries if self.job.destination(each) == node):
                    if node_failed(result):
                        self._fail(entry, str(node_error(node, result)))
                    elif entry.name in outcomes:  # the node leaves out what was killed since
                        self._settle(entry, firsts.setdefault(entry.name, entry), outcomes[entry.name])

    def _settle(self, entry: Entry, first: Entry, outcome: Result) -> None:
        if first.node != entry.node:
            self._fail(entry, f"{first.address} and {entry.address} have one name. Choose with --node")
        elif "error" in outcome:
            self._fail(entry, outcome["msg"])
        elif outcome["outcome"] == "created" and entry is first:
            entry = with_exit_codes(entry, {job: JobFate(EXITED, code) for job, code in outcome["finished"].items()})
            self.restored.append(entry)
            self._say(entry, "OK", [*_caveats(entry), *outcome["notes"]])
        else:
            self.existing.append(entry)
            self._say(entry, "exists, left alone", outcome["notes"])

    def _fail(self, entry: Entry, why: str) -> None:
        self.failed.append((entry, why))
        self._say(entry, "FAILED", [])

    def _say(self, entry: Entry, ending: str, caveats: Sequence[str]) -> None:
        if not self.quiet:
            output.say(f"Restoring {address(self.job, entry)}... {ending}")
            for caveat in caveats:
                output.note(f"  {address(self.job, entry)}: {caveat}")


def address(job: Restoring, entry: Entry) -> str:
    return f"{job.destination(entry)}/{entry.name}"


def preview(job: Restoring, entries: Sequence[Entry], taken: str, tell: Callable[[str], None]) -> None:
    if taken:
        tell(f"The snapshot is {_age(taken)} old.")
    for entry in entries:
        tell(
            address(job, entry)
            + (f" (last seen {_age(entry.timestamp)} ago)" if entry.carried and entry.timestamp else "")
        )
        for fate, times in Counter(map(_fate, entry.session.panes)).items():
            tell(f"  {fate} ({times} panes)" if times > 1 else f"  {fate}")


def _age(timestamp: str) -> str:
    return output.age((datetime.now(UTC) - datetime.fromisoformat(timestamp)).total_seconds())


def _fate(pane: PaneSpec) -> str:
    launch = pane.launch
    if pane.exit_code is not None:
        return f"had exited {pane.exit_code}, so is not run: {launch.command_line or 'a shell'}"
    if launch.resumed(pane.conversation) != launch:
        return f"resumes in {launch.directory}: {launch.resume[0]} {pane.conversation}".rstrip()
    parts = [
        f"runs in {launch.directory}: {launch.command_line}"
        if launch.command_line
        else f"a shell in {launch.directory}"
    ]
    if pane.typed:
        parts.append(f"typed but not run: {pane.typed}")
    if pane.unread:
        parts.append(f"not run: {pane.unread}")
    return ", ".join(parts)


def _caveats(entry: Entry) -> Iterator[str]:
    for pane in entry.session.panes:
        if pane.exit_code is not None:
            yield _fate(pane)
        if pane.unread:
            yield f"not run, since it could not be read exactly: {pane.unread}"


@contextlib.contextmanager
def _progress(hear: Callable[[Answers], None]) -> Iterator[str]:
    """A fanned-out task answers only at its end, so each node's result also comes through a file."""
    over = threading.Event()

    def follow(path: Path) -> None:
        with path.open("rb") as file, contextlib.suppress(BrokenPipeError):
            pending = b""
            while not over.wait(0.03):
                *lines, pending = (pending + file.read()).split(b"\n")
                for line in lines:
                    hear(json.loads(line))

    with scratch.directory() as directory:
        path = Path(directory, "progress")
        path.touch()
        follower = threading.Thread(target=follow, args=(path,))
        follower.start()
        try:
            yield str(path)
        finally:
            over.set()
            follower.join()
