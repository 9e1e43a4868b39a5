"""Results go to stdout and all else to stderr. Nothing that came from a node reaches the terminal raw."""

import json
import os
import re
import sys
from collections.abc import Iterable

import click

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError

EXIT_CODES = {"invalid": 2, "not_found": 3, "ambiguous": 4, "unreachable": 5, "timed_out": 124}
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def wants_color() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


def colored(text: str, color: str | None, bold: bool = False) -> str:
    return click.style(text, fg=color, bold=bold or None) if wants_color() else text


def say(*lines: str) -> None:
    print("".join(f"{printable(line)}\n" for line in lines), end="", flush=True)


def note(line: str) -> None:
    print(printable(line), file=sys.stderr, flush=True)


def emit_json(value: object) -> None:
    print(json.dumps(value), flush=True)


def error_json(error: NexusError) -> dict[str, str]:
    return {"error": error.kind, "message": str(error)}


def fail(error: NexusError) -> int:
    """Print the error, and return its exit code."""
    message = str(error)
    if not message.endswith((".", "?")) and "\n" not in message:
        message += "."
    for line in f"Error: {message}".split("\n"):
        note(line)
    return EXIT_CODES.get(error.kind, 1)


def fail_each(errors: Iterable[NexusError]) -> int:
    return max(map(fail, errors), default=0)


def install_hint(extra: str) -> str:
    return f"From a clone of Nexus: {sys.executable} -m pip install '.[{extra}]', or pipx install --force '.[{extra}]'."


def age(seconds: float) -> str:
    for unit, size in (("d", 86400), ("h", 3600), ("m", 60)):
        if seconds >= size:
            return f"{int(seconds // size)}{unit}"
    return f"{max(0, int(seconds))}s"
