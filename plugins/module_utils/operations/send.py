"""Typing into sessions."""

from __future__ import annotations

from collections.abc import Sequence

from ..errors import Invalid
from ..keys import check_key
from ..model import Target
from ..node import Node
from ..shell import check_text
from .outcome import Outcome, for_each

MAX_TEXT_BYTES = 8 * 1024 * 1024
MAX_KEYS = 1000


def check_sendable(text: str) -> str:
    if len(check_text(text).encode()) > MAX_TEXT_BYTES:
        raise Invalid(f"The text is longer than {MAX_TEXT_BYTES >> 20} MiB. Copy it to the node as a file.")
    return text


def send_text(node: Node, targets: Sequence[Target], text: str, enter: bool, check: bool) -> Outcome[None]:
    check_sendable(text)
    if not text and not enter:
        raise Invalid("There is nothing to send.")
    return for_each(node, targets, lambda mux, name: mux.find(name) if check else mux.send_text(name, text, enter))


def send_keys(node: Node, targets: Sequence[Target], keys: Sequence[str], check: bool) -> Outcome[None]:
    if len(keys) > MAX_KEYS:
        raise Invalid(f"At most {MAX_KEYS} keys can be sent at once.")
    checked = [check_key(check_text(key)) for key in keys]
    return for_each(node, targets, lambda mux, name: mux.find(name) if check else mux.send_keys(name, checked))
