"""What both engines take and give."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import ansible_collections.nexus.fleet.plugins.plugin_utils.runtime as a_collection_module
from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid, NexusError

# Unresolved: in an editable install these are the links that give the collection its name.
COLLECTION = Path(a_collection_module.__file__).parents[2]
SKIPPED_TAG = "report"  # tasks for readers of Ansible's own output

Result = dict[str, Any]


@dataclass(frozen=True)
class Play:
    playbook: str
    inventory: list[str]
    variables: dict[str, Any]
    check: bool = False
    limit: list[str] = field(default_factory=list)  # as ansible-playbook's --limit

    @property
    def path(self) -> str:
        return str(COLLECTION / "playbooks" / f"{self.playbook}.yml")


@dataclass(frozen=True)
class TaskEvent:
    """One task's start or end on one host."""

    host: str
    task: str
    status: str  # start, ok, failed, unreachable or skipped
    result: Result = field(repr=False)


Listener = Callable[[TaskEvent], None]


class NoSuchHost(Invalid):
    def __init__(self, pattern: str) -> None:
        super().__init__(f"No node or group matches '{pattern}'. See `nx nodes ls`, or add it with `nx nodes add`.")
        self.pattern = pattern


def ansible_failure(output: str, task_began: bool) -> NexusError:
    """The error of a play that did not reach its end, from what Ansible printed."""
    if task_began:
        return NexusError("Ansible ended during the command. Its outcome is unknown, so look before you repeat it.")
    if found := re.search(r"Could not match supplied host pattern, ignoring:\s+(.+)", output):
        return NoSuchHost(found[1].strip())
    # Ansible tries every inventory plugin, and then quotes the source, which may hold secrets.
    notes = re.findall(r"^(?:\[(?:WARNING|ERROR)\]:|ERROR!) +(?:\* )?(.+)", output, re.MULTILINE)
    return Invalid("Ansible could not start the play:\n" + "\n".join(f"  {note}" for note in notes or [output.strip()]))
