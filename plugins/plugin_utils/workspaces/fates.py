"""What nx has done to sessions since they were saved. It holds for every snapshot file, and changes none."""

import contextlib
import fcntl
import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ...module_utils.blueprint import moment
from ...module_utils.errors import Invalid
from .. import files

KILLED, FORGOTTEN, RESTORED = "killed", "forgotten", "restored"
MAX_FATES = 5000


@dataclass(frozen=True)
class Fate:
    kind: str
    node: str
    name: str
    from_server: str = ""  # this and the next two are for a session that was restored
    to_node: str = ""
    to_server: str = ""
    timestamp: str = field(default_factory=moment)


def path() -> Path:
    base = os.environ.get("XDG_STATE_HOME", "")
    return Path(base if base.startswith("/") else Path.home() / ".local/state", "nexus/fates.json")


@contextlib.contextmanager
def locked(directory: Path) -> Iterator[None]:
    descriptor = os.open(directory, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def begin() -> None:
    """Until a snapshot is saved there is nothing that a fate could apply to, so none is kept."""
    path().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path().touch(mode=0o600)


def load() -> list[Fate]:
    """Oldest first."""
    try:
        return [Fate(*row) for row in json.loads(path().read_bytes() or "[]")]
    except FileNotFoundError:
        return []
    except (ValueError, TypeError) as error:
        raise Invalid(f"{path()} is damaged ({error}). Remove it.") from None


def record(fates: Iterable[Fate]) -> None:
    if (new := list(fates)) and path().exists():
        with locked(path().parent):
            rows = [list(vars(fate).values()) for fate in (*load(), *new)]
            files.replace(path(), json.dumps(rows[-MAX_FATES:]), durable=False)
