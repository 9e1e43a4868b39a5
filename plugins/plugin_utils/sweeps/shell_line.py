"""A shell line with places for values, which must stay text whatever they hold."""

import re
from collections.abc import Iterator, Mapping, Sequence

from ...module_utils.errors import Invalid

_TOKEN = re.compile(r"""\\.|\{[\w-]+\}|\$\(\(|\(\(|\)\)|\$[({'\[]|\$\$|<<<|<<|\bcase\b|.""", re.DOTALL)
_OPEN = ""  # the context in which a quoted word is one word
_QUOTES, _SUM, _EXPANSION, _REST = "quotes", "arithmetic", "${...}", "or after a here-document, `)#` or a quoted `case`"
# What each token opens: its closing token, and the context until then.
_IN_QUOTES = {
    "`": ("`", "backquotes"),
    "$(": (")", _OPEN),
    "${": ("}", _EXPANSION),
    "$((": ("))", _SUM),
    "$[": ("]", _SUM),
}
_ANYWHERE = {**_IN_QUOTES, "'": ("'", _QUOTES), '"': ('"', _QUOTES), "$'": ("$'", _QUOTES), "(": (")", _OPEN)}
_IN_COMMANDS = {**_ANYWHERE, "((": ("))", _SUM), "#": ("\n", "a comment")}


class ShellLine:
    def __init__(self, text: str, each: Mapping[str, Sequence[str]]) -> None:
        self._parts: list[tuple[str, str]] = []  # text, or a key and whether to quote it
        for token, context in _tokens(text):
            key = token[1:-1] if token[0] == "{" else ""
            if key not in each or context == "a comment":
                self._parts.append((token, "text"))
            elif context == _OPEN:
                self._parts.append((key, "word"))
            elif context == _SUM and all(re.fullmatch("0|-?[1-9][0-9]*", value) for value in each[key]):
                self._parts.append((key, "number"))
            else:
                raise Invalid(
                    f"{token} stands inside {context}, where its value would not stay text. "
                    f'Write it outside, as in "seed "{token}; it becomes one quoted word.'
                )

    @property
    def keys(self) -> set[str]:
        return {key for key, kind in self._parts if kind != "text"}

    def filled(self, values: Mapping[str, str]) -> str:
        def spelt(part: str, kind: str) -> str:
            if kind == "word":
                return "'" + values[part].replace("'", "'\\''") + "'"
            return values[part] if kind == "number" else part

        return "".join(spelt(*part) for part in self._parts)


def _tokens(text: str) -> Iterator[tuple[str, str]]:
    """Each with the outermost context around it that is not open."""
    frames: list[tuple[str, str]] = []
    position, has_document, is_lost = 0, False, False
    while found := _TOKEN.match(text, position):
        token = found[0]
        closer, inner = frames[-1] if frames else ("", _OPEN)
        is_literal = closer in ("'", "\n")
        if (is_literal and token[0] != "{") or (token == "))" and closer != "))"):
            token = token[0]
        elif closer in ("$'", '"') and token == "$'":
            token = "$"
        before = text[position - 1 : position]
        position += len(token)
        context = _REST if is_lost else next((context for _, context in frames if context), _OPEN)
        yield token, context
        if frames and token == closer.removeprefix("$"):
            frames.pop()
        elif not is_literal and closer not in ("$'", "`"):
            openers = _IN_QUOTES if closer == '"' else _IN_COMMANDS if inner == _OPEN else _ANYWHERE
            if token in openers and (token != "#" or before in " \t\n;&|("):
                frames.append(openers[token])
            is_lost |= token == "#" and before == ")" and inner == _OPEN  # a comment after `(a)`, but not after `$(a)`
            has_document |= token == "<<" and inner == _OPEN
            is_lost |= token == "case" and inner == _OPEN and context != _OPEN
        is_lost |= has_document and token == "\n"
