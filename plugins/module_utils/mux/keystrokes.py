"""Text and key names as the bytes that a terminal sends, for multiplexers that take only bytes."""

from __future__ import annotations

import re

from ..errors import Unsupported
from ..typed_input import LINUX_LINE

MAX_TEXT = 64 * 1024

_PLAIN = {"enter": "\r", "kpenter": "\r", "escape": "\x1b", "tab": "\t", "space": " ", "bspace": "\x7f"}
_PLAIN.update({f"kp{key}": key for key in "0123456789/*-+."}, btab="\x1b[Z")
_LETTERED = {"up": "A", "down": "B", "right": "C", "left": "D", "home": "H", "end": "F"}
_LETTERED.update(f1="P", f2="Q", f3="R", f4="S")
_NUMBERED = {"ic": 2, "insert": 2, "dc": 3, "delete": 3, "ppage": 5, "pageup": 5, "pgup": 5}
_NUMBERED.update(npage=6, pagedown=6, pgdn=6, f5=15, f6=17, f7=18, f8=19, f9=20, f10=21, f11=23, f12=24)


def key_bytes(word: str, mux: str) -> bytes:
    """As xterm sends it. `word` has passed `check_input`."""
    key = re.sub(r"^(?:[CMS]-(?=.)|\^(?=.))*", "", word, flags=re.IGNORECASE)
    held = word[: -len(key)].upper().replace("^", "C")
    control, meta, shift = "C" in held, "M" in held, "S" in held
    name, modifier = key.lower(), 1 + shift + 2 * meta + 4 * control
    if name in _LETTERED:
        unmodified = "O" if name.startswith("f") else "["
        start = f"[1;{modifier}" if held else unmodified
        return f"\x1b{start}{_LETTERED[name]}".encode()
    if name in _NUMBERED:
        return f"\x1b[{_NUMBERED[name]}{f';{modifier}' if held else ''}~".encode()
    text = _PLAIN.get(name, key)
    if (shift and not text.isalpha()) or (control and not re.fullmatch(r"[ ?@-_a-z]", text)):
        raise Unsupported(f"{mux} cannot press {word}.")
    text = text.upper() if shift else text
    if control:
        text = "\x7f" if text == "?" else chr(ord(text) & 0x1F)
    return f"\x1b{text}".encode() if meta else text.encode()


def check_typable(text: str, mux: str) -> str:
    """These multiplexers do not tell whether a program takes more, so more might be cut off unseen."""
    encoded = text.encode()
    if len(encoded) > MAX_TEXT or any(len(line) > LINUX_LINE for line in encoded.splitlines()):
        limits = f"{LINUX_LINE:,} bytes in a line, or {MAX_TEXT >> 10} KiB at once"
        raise Unsupported(f"{mux} cannot type more than {limits}.")
    return text
