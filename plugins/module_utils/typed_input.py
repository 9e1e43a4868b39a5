"""What can be typed into a session: text, pastes, and key names as `send --raw` takes them."""

from __future__ import annotations

import difflib
import re
from collections.abc import Sequence

from .errors import Invalid
from .shell import check_text

MAX_TEXT_BYTES = 8 << 20
MAX_KEYS = 1000
# The bytes of a line that a terminal keeps for a program that has no line editor.
LINUX_LINE, BSD_LINE = 4095, 1023
PASTE_START, PASTE_END = "\x1b[200~", "\x1b[201~"
CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
NAMED = (
    *("Enter", "Escape", "Tab", "BTab", "Space", "BSpace", "Up", "Down", "Left", "Right", "Home", "End"),
    *("IC", "DC", "Insert", "Delete", "NPage", "PPage", "PageDown", "PageUp", "PgDn", "PgUp", "KPEnter"),
    *(f"F{number}" for number in range(1, 13)),
    *(f"KP{key}" for key in "0123456789/*-+."),
)
_BY_LOWER_CASE = {name.lower(): name for name in NAMED}
_OTHER_SPELLINGS = {"esc": "Escape", "return": "Enter", "cr": "Enter", "backspace": "BSpace", "del": "DC"}
_KEY = re.compile(r"(?P<modifiers>(?:[CMS]-|\^(?=.))*)(?P<key>.+)", re.IGNORECASE)


def check_sendable(text: str) -> str:
    if len(check_text(text).encode()) > MAX_TEXT_BYTES:
        raise Invalid(f"The text is longer than {MAX_TEXT_BYTES >> 20} MiB. Copy it to the node as a file.")
    return text


def needs_paste(text: str) -> bool:
    """A program that knows pastes must not run each line, or complete at each tab. Plain words are simply typed."""
    return "\n" in text or "\t" in text


def check_paste(text: str) -> str:
    if PASTE_END in text:
        raise Invalid("The text holds the terminal's end-of-paste sequence, so the rest of it would be taken as keys.")
    return text


def check_input(text: str, keys: Sequence[str], enter: bool) -> None:
    if text and keys:
        raise Invalid("Give text or keys, not both.")
    if not (check_sendable(text) or keys or enter):
        raise Invalid("There is nothing to send.")
    if len(keys) > MAX_KEYS:
        raise Invalid(f"At most {MAX_KEYS} keys can be sent at once.")
    for key in keys:
        _check_key(check_text(key))


def is_key(word: str) -> bool:
    found = _KEY.fullmatch(word)
    return found is not None and (len(found["key"]) == 1 or found["key"].lower() in _BY_LOWER_CASE)


def _check_key(word: str) -> None:
    """tmux would type a name that it does not know as letters."""
    if is_key(word):
        return
    guess = word
    for modifier, short in (("ctrl|control|ctl", "C-"), ("alt|meta", "M-"), ("shift", "S-")):
        guess = re.sub(rf"(?i)\b(?:{modifier})[-+]", short, guess)
    guess = _OTHER_SPELLINGS.get(guess.lower(), guess)
    near = [guess] if is_key(guess) else difflib.get_close_matches(word, NAMED, 1, 0.75)
    advice = f"Did you mean {near[0]}?" if near else "Keys look like C-c, Enter, Escape, Up or y; send text as text."
    raise Invalid(f"'{word}' is not a key name. {advice}")
