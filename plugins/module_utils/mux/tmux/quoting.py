"""Carrying text through tmux's command parser, its formats and its options."""

from __future__ import annotations

import base64
import json
import re
from typing import Any

from ...errors import Invalid
from ...shell import check_text

MAX_NAME = 200
_BEFORE_VARIABLE = r"(?=\$[A-Za-z_{])"


def word(text: str) -> str:
    """One argument in the language of tmux.conf."""
    return '"' + re.sub(r'[\x00-\x1f\x7f"$\\~]', lambda found: f"\\{ord(found[0]):03o}", check_text(text)) + '"'


def argument(text: str) -> str:
    """One argument on tmux's command line. A final `;` would end the command."""
    return text[:-1] + "\\;" if text.endswith(";") else text


def literal(text: str) -> str:
    """For the places where tmux expands formats."""
    return text.replace("#", "##")


def as_printed_by_3_4(text: str) -> str:
    return re.sub(_BEFORE_VARIABLE, r"\\", text)


def undo_3_4(printed: str) -> str:
    """tmux 3.4 puts a backslash before whatever looks like a variable."""
    return re.sub(r"\\" + _BEFORE_VARIABLE, "", printed)


def pack(value: Any) -> str:
    """A value for a user option, in characters that every version prints as they are."""
    return base64.b64encode(json.dumps(value, ensure_ascii=False).encode()).decode()


def unpack(option: str) -> Any:
    return json.loads(base64.b64decode(option))


def usable_name(name: str) -> str:
    """The nearest name that tmux stores as it is."""
    printable = "".join(char if char.isprintable() or char == "\u200d" else "_" for char in name)
    return re.sub(r"[.:\\$]|#(?=#*\[)", "_", printable)[:MAX_NAME]


def check_name(name: str) -> str:
    if not name.strip():
        raise Invalid("A session needs a name.")
    if len(name) > MAX_NAME:
        raise Invalid(f"A session's name holds at most {MAX_NAME} characters.")
    usable = usable_name(name)
    if usable != name:
        culprit = next(char for char, kept in zip(name, usable) if char != kept)
        raise Invalid(f"tmux would alter the {culprit!r} in the name '{name}'. Try '{usable}'.")
    return name


def unescaped(stored: str) -> str:
    """What tmux must be given to store this name."""
    return re.sub(r"\\([\\$tn])", lambda found: {"t": "\t", "n": "\n"}.get(found[1], found[1]), stored)
