"""POSIX extended regular expressions. `grep -E` reads them, in time that grows only with the text."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Mapping, Sequence
from typing import TypeVar

from ..errors import Invalid, NexusError, NotInstalled
from ..shell import check_text

K = TypeVar("K")

MAX_PATTERN = 10_000
SECONDS = 60


def check_size(pattern: str) -> str:
    if not pattern or "\n" in pattern or len(pattern) > MAX_PATTERN:
        raise Invalid(f"A regular expression is one line of 1 to {MAX_PATTERN:,} characters.")
    return check_text(pattern, "The regular expression")


def not_a_pattern(complaint: str) -> Invalid:
    return Invalid(f"That is not a POSIX extended regular expression: {complaint.strip().removeprefix('grep: ')}")


def check_pattern(pattern: str) -> str:
    _matching(check_size(pattern), [])
    return pattern


def first_matches(pattern: str, groups: Mapping[K, Sequence[str]]) -> dict[K, str]:
    """Of each group that has a matching line, the first. Blank lines never match."""
    lines = [(key, line) for key, group in groups.items() for line in group if line]
    found: dict[K, str] = {}
    for number in _matching(pattern, [line for _, line in lines]) if lines else ():
        found.setdefault(*lines[number])
    return found


def matching_lines(pattern: str, lines: Sequence[str], ignore_case: bool) -> list[str]:
    return [lines[number] for number in _matching(pattern, lines, ignore_case) if lines[number]] if lines else []


def _matching(pattern: str, lines: Sequence[str], ignore_case: bool = False) -> list[int]:
    try:
        done = subprocess.run(
            ["grep", "-a", "-n", "-E", *["-i"] * ignore_case, "-e", pattern],
            input="\n".join([*lines, ""]).encode(errors="replace"),
            env={**os.environ, "LC_ALL": "C.UTF-8"},
            capture_output=True,
            timeout=SECONDS,
            check=False,
        )
    except FileNotFoundError:
        raise NotInstalled("grep is missing on this machine, and a regular expression needs it") from None
    except subprocess.TimeoutExpired:
        raise NexusError(f"The regular expression took more than {SECONDS} s. Write a simpler one") from None
    if done.returncode not in (0, 1):
        raise not_a_pattern(done.stderr.decode(errors="replace"))
    return [int(row.partition(b":")[0]) - 1 for row in done.stdout.split(b"\n") if row]
