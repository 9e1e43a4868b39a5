"""What goes into a node's queue, and what comes of that."""

from __future__ import annotations

from dataclasses import dataclass

from ..model import Launch
from .record import Record
from .state import Pane, job_of


@dataclass(frozen=True)
class QueueEntry:
    id: str
    name: str
    launch: Launch
    size: tuple[int, int] | None = None
    is_listed: bool = False  # it has run on this node, and is still in its list


@dataclass(frozen=True)
class Enqueued:
    outrun: frozenset[str]  # the jobs that somebody else has restarted or removed meanwhile
    warning: str


def queue_entry(subject: Pane | Record) -> QueueEntry:
    """For another run of a listed job."""
    name = subject.session if isinstance(subject, Pane) else subject.name
    return QueueEntry(job_of(subject), name, subject.launch or Launch(), subject.size, is_listed=True)
