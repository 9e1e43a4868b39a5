"""Printing lines as they are, where Ansible would print a task's result as JSON."""

import re
from collections.abc import Iterable, Iterator

from ansible import constants
from ansible.utils.display import Display

EVENT_CHARACTERS = 1000  # AWX's Output tab shows 1,024 of each event
_FOR_PEOPLE = ("default", "ansible.builtin.default", "awx_display")
# Colours may stay. Any other sequence would act on the terminal, or be taken for an event of ansible-runner's.
_CONTROL = re.compile(r"(?!\x1b\[[\d;:]*m)[\x00-\x08\x0a-\x1f\x7f-\x9f]")


def is_for_people() -> bool:
    """Another callback's output may be read by a program."""
    return constants.DEFAULT_STDOUT_CALLBACK in _FOR_PEOPLE


def show(lines: Iterable[str], as_events: bool) -> None:
    safe = [_CONTROL.sub(" ", line) for line in lines]
    for text in _events(safe) if as_events else ["\n".join(safe)]:
        Display().display(text + "\n")


def _events(lines: Iterable[str]) -> Iterator[str]:
    event: list[str] = []
    size = 0
    for line in lines:
        for start in range(0, len(line) or 1, EVENT_CHARACTERS):
            piece = line[start : start + EVENT_CHARACTERS]
            if event and size + len(piece) > EVENT_CHARACTERS:
                yield "\n".join(event)
                event, size = [], 0
            event.append(piece)
            size += len(piece) + len("\r\n")
    yield "\n".join(event)
