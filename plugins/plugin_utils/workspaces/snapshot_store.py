"""Saving snapshots so that none loses what an earlier one knew."""

import contextlib
import glob
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from ...module_utils.errors import Invalid, NexusError, NotFound, NotInstalled, Unreachable, from_data
from ...module_utils.jobs.fates import FORGOTTEN, RESTORED, Fate, Fates, JobFate
from ...module_utils.model import EXITED, KILLED, MOVED
from ...module_utils.workspace.spec import PaneSpec, moment
from .. import files
from ..aliases import first_names
from . import fates, snapshot
from .snapshot import Entry, Snapshot

KEPT = 10
Answers = Mapping[str, Mapping[str, Any]]  # of workspace_info, by node


@dataclass(frozen=True)
class Saved:
    snapshot: Snapshot
    forgotten: list[Entry]
    silent: dict[str, str]  # the nodes that gave no answer, and why
    broken: list[str]  # those of them that were reached, but whose tmux failed
    written: bool = False

    @property
    def carried(self) -> list[Entry]:
        return [entry for entry in self.snapshot.entries if entry.carried]


def save(path: Path, answers: Answers, forget: Collection[str], fleet: Collection[str], check: bool = False) -> Saved:
    path = path.resolve()
    if path.exists() and not path.is_file():
        raise Invalid(f"{path} is not a file, so a snapshot cannot be saved there.")
    if check:
        return merge(_earlier(path), answers, forget, fleet)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with files.locked(path.parent):
        earlier = _earlier(path)
        saved = merge(earlier, answers, forget, fleet)
        if saved.broken and _contents(saved.snapshot) == _contents(earlier):
            return saved
        text = saved.snapshot.as_text()
        if len(text.encode()) > snapshot.MAX_BYTES:
            raise NexusError(f"The snapshot would be over {snapshot.MAX_BYTES >> 20} MiB. Leave the scrollback out")
        _keep_previous(path)
        files.replace(path, text)
    return replace(saved, written=True)


def merge(earlier: Snapshot, answers: Answers, forget: Collection[str], fleet: Collection[str]) -> Saved:
    """`fleet` are all its nodes, if the caller knows them. Where all were asked, any other has left it."""
    whole_fleet, first = bool(fleet) and set(fleet) <= set(answers), first_names(answers)
    fresh = [
        snapshot.entry({**each, "node": node, "server_id": answer["server_id"]}, node, answer["timestamp"])
        for node, answer in answers.items()
        if "sessions" in answer and first[node] == node
        for each in answer["sessions"]
    ]
    known = {node: Fates.from_data(answer.get("fates", {})) for node, answer in answers.items()}
    history = sorted([*fates.load(), *(fate for each in known.values() for fate in each.sessions)], key=_when)
    old = []
    for entry in _after(earlier.entries, history):
        answer, jobs = answers.get(entry.node), known.get(entry.node, Fates()).jobs
        if _was_removed(entry, jobs):
            continue
        entry = with_exit_codes(entry, jobs)
        if answer is None and not whole_fleet:
            old.append(entry)
        elif (why := _why_carried(entry, answer)) and not any(_supersedes(each, entry) for each in fresh):
            old.append(replace(entry, carried=why))
    forgotten = [entry for entry in old if entry.carried and any(_names(word, entry) for word in forget)]
    for word in forget:
        if not any(_names(word, entry) for entry in forgotten):
            raise NotFound(f"No carried-over session matches '{word}', so nothing was saved")
    entries = sorted([*fresh, *(each for each in old if each not in forgotten)], key=lambda at: (at.node, at.name))
    errors = {node: from_data(answer) for node, answer in answers.items() if "sessions" not in answer}
    silent = {node: error for node, error in errors.items() if not isinstance(error, NotInstalled)}
    broken = [node for node, error in silent.items() if not isinstance(error, Unreachable)]
    return Saved(Snapshot(moment(), entries), forgotten, {node: str(error) for node, error in silent.items()}, broken)


def to_restore(saved: Snapshot, nodes: Collection[str], names: Collection[str]) -> list[Entry]:
    """The entries that the globs choose, newest first where two have one address."""
    chosen = still_wanted(_chosen(saved, nodes, names), fates.load())
    chosen.sort(key=lambda entry: entry.timestamp, reverse=True)
    return sorted(chosen, key=lambda entry: (entry.node, entry.name))


def check_choice(saved: Snapshot, nodes: Collection[str], names: Collection[str]) -> None:
    """Each glob must choose something."""
    for word in nodes:
        if not _chosen(saved, [word], ()):
            raise NotFound(f"The snapshot has no session of the node '{word}'.")
    for word in names:
        if not _chosen(saved, nodes, [word]):
            raise NotFound(f"The snapshot has no session '{word}'{' of those nodes' * bool(nodes)}.")


def _chosen(saved: Snapshot, nodes: Collection[str], names: Collection[str]) -> list[Entry]:
    return [
        entry
        for entry in saved.entries
        if (not nodes or any(_matches(entry.node, word) for word in nodes))
        and (not names or any(_matches(entry.name, word) or _matches(entry.address, word) for word in names))
    ]


def still_wanted(entries: Sequence[Entry], history: Iterable[Fate]) -> list[Entry]:
    """Without those that were forgotten, or killed after they had been carried over."""
    by_session = _by_session(history)

    def given_up(entry: Entry) -> bool:
        kinds = {fate.kind for fate in by_session.get((entry.node, entry.name), ()) if fate.timestamp > entry.timestamp}
        return FORGOTTEN in kinds or bool(entry.carried and kinds - {RESTORED})

    return [entry for entry in entries if not given_up(entry)]


def with_exit_codes(entry: Entry, jobs: Mapping[str, JobFate]) -> Entry:
    """A job that has finished by itself since the snapshot comes back as exited, and an agent where it is now."""

    def settled(pane: PaneSpec) -> PaneSpec:
        fate = jobs.get(pane.job)
        if not fate:
            return pane
        exit_code = fate.exit_code if fate.status == EXITED else pane.exit_code
        return replace(pane, exit_code=exit_code, conversation=fate.conversation or pane.conversation)

    return replace(entry, session=entry.session.with_panes(settled))


def _was_removed(entry: Entry, jobs: Mapping[str, JobFate]) -> bool:
    """Whether all of it is jobs, which somebody has taken away since."""
    found = [jobs.get(pane.job) for pane in entry.session.panes]
    return all(
        fate and fate.status in (EXITED, KILLED, MOVED) and fate.removed not in ("", "replaced") for fate in found
    )


def _when(fate: Fate) -> str:
    return fate.timestamp


def _after(entries: Sequence[Entry], history: Iterable[Fate]) -> list[Entry]:
    """Without those that nx has ended, and with those that it has restored in their new places."""
    by_session = _by_session(history)

    def follow(entry: Entry, since: str) -> Entry | None:
        for fate in by_session.get((entry.node, entry.name), ()):
            if fate.timestamp > since and fate.kind != RESTORED:
                return None
            if fate.timestamp > since and fate.from_server == entry.server_id:
                return follow(replace(entry, node=fate.to_node, server_id=fate.to_server, carried=""), fate.timestamp)
        return entry

    return [now for entry in entries if (now := follow(entry, entry.timestamp))]


def _by_session(history: Iterable[Fate]) -> dict[tuple[str, str], list[Fate]]:
    grouped: dict[tuple[str, str], list[Fate]] = {}
    for fate in history:
        grouped.setdefault((fate.node, fate.name), []).append(fate)
    return grouped


def _why_carried(entry: Entry, answer: Mapping[str, Any] | None) -> str:
    if answer is None:
        return "its node is not in the fleet"
    if "sessions" not in answer:
        return "its node is unreachable" if answer.get("unreachable") else "its tmux server cannot be read"
    if not answer["server_id"]:
        return "its tmux server is gone"
    return "" if answer["server_id"] == entry.server_id else "its tmux server has restarted"


def _supersedes(fresh: Entry, old: Entry) -> bool:
    """A new session that merely has the name of a lost one does not take its place."""
    if fresh.name != old.name:
        return False
    if fresh.node == old.node and fresh.session.jobs & old.session.jobs:
        return len(fresh.session.panes) >= len(old.session.panes) or fresh.server_id == old.server_id
    alike = (fresh.directory, fresh.command) == (old.directory, old.command) or not old.server_id
    same_owner = bool(old.session.owner) and fresh.session.owner == old.session.owner
    as_large = len(fresh.session.panes) >= len(old.session.panes)
    return fresh.server_id == old.server_id or (fresh.node == old.node and as_large and (alike or same_owner))


def _names(word: str, entry: Entry) -> bool:
    return _matches(entry.address, word) or ("/" not in word and (word == entry.node or _matches(entry.name, word)))


def _matches(text: str, word: str) -> bool:
    return text == word or fnmatchcase(text, word)


def _contents(saved: Snapshot) -> list[Entry]:
    return [replace(entry, timestamp="", carried="") for entry in saved.entries]


def _earlier(path: Path) -> Snapshot:
    try:
        return snapshot.load(path) if path.exists() and path.stat().st_size else Snapshot()
    except Invalid as error:
        raise Invalid(
            f"{error}\nIt was not replaced. Mend it or move it away; {path.name}.1 is the one before."
        ) from None


def _keep_previous(path: Path) -> None:
    """The file itself stays in place throughout."""
    for leftover in path.parent.glob(f".{glob.escape(path.name)}.*.new"):  # of a snapshot that was killed
        leftover.unlink()
    if not (path.exists() and path.stat().st_size):
        return
    for number in range(KEPT - 1, 0, -1):
        with contextlib.suppress(FileNotFoundError):
            Path(f"{path}.{number}").replace(f"{path}.{number + 1}")
    try:
        os.link(path, f"{path}.1")
    except OSError:  # not every file system has links
        files.replace(Path(f"{path}.1"), files.read_text(path, snapshot.MAX_BYTES))
