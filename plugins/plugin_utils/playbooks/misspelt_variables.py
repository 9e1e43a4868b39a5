"""A slip such as `-e nexus_succeded=true`, which Ansible would pass over, so that `gc` removed more than was asked."""

import difflib
import re
from collections.abc import Iterable
from pathlib import Path

from ...module_utils.ansible_adapter import NODE_OPTIONS
from ...module_utils.errors import Invalid

PREFIX = "nexus_"
_COLLECTION = Path(__file__).resolve().parents[3]


def refuse_misspelt(task_path: str, variables: Iterable[str]) -> None:
    """For the collection's own playbooks. Only a near miss counts, since other software uses the prefix too."""
    playbook = Path(task_path.rpartition(":")[0]).resolve()
    if playbook.parent != _COLLECTION / "playbooks":
        return
    taken = _mentioned([playbook])
    given = {name.removeprefix(PREFIX) for name in variables if name.startswith(PREFIX)}
    for name in sorted(given - taken - set(NODE_OPTIONS)):
        near = difflib.get_close_matches(name, taken, 1, cutoff=0.8)
        if near and name not in _known():
            raise Invalid(f"There is no variable {PREFIX}{name}. Did you mean {PREFIX}{near[0]}?")


def _known() -> set[str]:
    return _mentioned([*_COLLECTION.glob("playbooks/*.yml"), *_COLLECTION.glob("roles/*/*/*.yml")])


def _mentioned(files: Iterable[Path]) -> set[str]:
    return {name for file in files for name in re.findall(rf"\b{PREFIX}(\w+)", file.read_text(encoding="utf-8"))}
