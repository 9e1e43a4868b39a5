"""The functions of the .sh files in and below this folder. A script is sent with those that it calls, and no others."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable
from pathlib import Path

Define = Callable[[str], str]  # gives a script the functions that it calls

_DEFINITION = re.compile(r"^(nx_\w+)\(\) [{(]$.*?^[})]$", re.MULTILINE | re.DOTALL)
_COMMENT_OR_INDENT = re.compile(r"^ *(?:# .*\n)?", re.MULTILINE)
_NAME = re.compile(r"nx_[a-z_]+")


def _read() -> dict[str, str]:
    texts = [path.read_text(encoding="utf-8") for path in Path(__file__).parent.glob("**/*.sh")]
    return {found[1]: _COMMENT_OR_INDENT.sub("", found[0]) for text in texts for found in _DEFINITION.finditer(text)}


FUNCTIONS = _read()


def adopt(passed: dict[str, str]) -> None:
    """Under `async` Ansible ships only Python to the node, so the action passes the functions along."""
    FUNCTIONS.update(passed)


def with_functions(script: str) -> str:
    return _definitions(_called(script)) + script


def for_terminal(script: str) -> str:
    """It travels as an ssh command, of which Dropbear takes 9,000 bytes. The lookup before it has done any login."""
    return _definitions(_called(script), idle="nx_keep_login") + script


def new_definitions(script: str, defined: set[str]) -> str:
    """For a shell that lives on. Those of the script's functions that it lacks, which are then added to `defined`."""
    lacking = [name for name in _needed(_called(script)) if name not in defined]
    defined.update(lacking)
    return "".join(f"{FUNCTIONS[name]}\n" for name in lacking)


def _called(script: str) -> frozenset[str]:
    return frozenset(_NAME.findall(script)).intersection(FUNCTIONS)


def _definitions(called: frozenset[str], idle: str = "") -> str:
    return "".join(f"{name}() {{ :; }}\n" if name == idle else f"{FUNCTIONS[name]}\n" for name in _needed(called, idle))


@functools.lru_cache(256)
def _needed(called: frozenset[str], idle: str = "") -> list[str]:
    needed = sorted(called)
    for name in needed:
        if name != idle:
            needed += sorted(_called(FUNCTIONS[name]).difference(needed))
    return needed
