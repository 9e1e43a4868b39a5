"""The fresh copies in which `--push` starts jobs. They hold results, so nothing removes them."""

import os
import posixpath
import re
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid, NexusError
from nx.fleet import Fleet
from nx.ui import output

COPIES = "~/nexus-copies"


def new_copy(source: str) -> str:
    """The same on each node, so that one pull fetches them all."""
    name = re.sub(r"[^\w.-]", "_", Path(source).resolve().name) or "copy"
    return f"{COPIES}/{name[:100]}-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"


def in_copy(copy: str, directory: str) -> dict[str, str]:
    """The module's options."""
    if directory.startswith(("/", "~")) or posixpath.normpath(directory).split("/")[0] == "..":
        raise Invalid(f"With --push, --dir is a directory inside the copy, and {directory} is not.")
    return {"copy": copy, "directory": posixpath.normpath(f"{copy}/{directory}")}


def make_copy(fleet: Fleet, source: str, copy: str, nodes: Sequence[str]) -> None:
    from nx.transfer import transfers
    from nx.transfer.sources import files_to_push

    if not nodes:
        return
    files = files_to_push(Path(source), everything=False)
    for result in transfers.push(fleet, transfers.reach(fleet, list(nodes)), files, copy).values():
        if isinstance(result, NexusError):
            raise result.about("Nothing was started")
    output.note(f"Copied {source} to {copy}")


def carry_copy(fleet: Fleet, node: str, copy: str, to: str) -> str:
    """Under a new name, since that node may have its own results under the old one."""
    from nx.transfer import transfers
    from nx.transfer.sources import files_to_push

    carried = f"{re.sub('-moved-[0-9a-f]{4}$', '', copy)}-moved-{os.urandom(2).hex()}"
    with tempfile.TemporaryDirectory(prefix="nx-move-") as scratch:
        result = transfers.pull(fleet, transfers.reach(fleet, [node]), copy, {node: Path(scratch)})[node]
        if not isinstance(result, NexusError):
            files = files_to_push(Path(scratch), everything=True)
            result = transfers.push(fleet, transfers.reach(fleet, [to]), files, carried)[to]
    if isinstance(result, NexusError):
        raise result.about(f"Nothing was moved, since the copy {copy} cannot go along")
    return carried
