"""What Claude Code says of its own state, in a file for each process."""

from __future__ import annotations

import json
import re

from ..model import OwnStatus

Statuses = dict[tuple[str, int], OwnStatus]  # by the pane's id and the process: a shared home has other machines' too


def own_statuses(printed: str) -> Statuses:
    """From `nx_print_own_statuses`."""
    found = {}
    for line in re.findall(r"^own-status (.*)$", printed, re.MULTILINE):
        try:
            said = json.loads(line)
            status = OwnStatus(said["status"], said["statusUpdatedAt"] / 1000, said.get("waitingFor", ""))
            found[said["tmux"].rpartition(".")[2], said["pid"]] = status
        except (ValueError, TypeError, KeyError, AttributeError):
            continue  # it was being written, or is another version's
    return found
