"""Key names, as `send --raw` takes them."""

from __future__ import annotations

import difflib
import re

from .errors import Invalid

NAMED = (
    *("Enter", "Escape", "Tab", "BTab", "Space", "BSpace", "Up", "Down", "Left", "Right", "Home", "End"),
    *("IC", "DC", "Insert", "Delete", "NPage", "PPage", "PageDown", "PageUp", "PgDn", "PgUp", "KPEnter"),
    *(f"F{number}" for number in range(1, 13)),
    *(f"KP{key}" for key in "0123456789/*-+."),
)
_BY_LOWER_CASE = {name.lower(): name for name in NAMED}
_OTHER_SPELLINGS = {"esc": "Escape", "return": "Enter", "cr": "Enter", "backspace": "BSpace", "del": "DC"}
_KEY = re.compile(r"(?P<modifiers>(?:[CMS]-|\^(?=.))*)(?P<key>.+)", re.IGNORECASE)


def is_key(word: str) -> bool:
    found = _KEY.fullmatch(word)
    return found is not None and (len(found["key"]) == 1 or found["key"].lower() in _BY_LOWER_CASE)


def check_key(word: str) -> str:
    """tmux would type a name that it does not know as letters."""
    if is_key(word):
        return word
    guess = word
    for modifier, short in (("ctrl|control|ctl", "C-"), ("alt|meta", "M-"), ("shift", "S-")):
        guess = re.sub(rf"(?i)\b(?:{modifier})[-+]", short, guess)
    guess = _OTHER_SPELLINGS.get(guess.lower(), guess)
    near = [guess] if is_key(guess) else difflib.get_close_matches(word, NAMED, 1, 0.75)
    advice = f"Did you mean {near[0]}?" if near else "Keys look like C-c, Enter, Escape, Up or y; send text as text."
    raise Invalid(f"'{word}' is not a key name. {advice}")
