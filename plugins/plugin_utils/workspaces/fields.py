"""Reading a mapping that a user wrote. An error says where, and no key goes unnoticed."""

import difflib
import math
from collections.abc import Collection
from typing import Any, NoReturn

from ...module_utils.errors import Invalid
from ...module_utils.shell import check_text

_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class Fields:
    def __init__(self, data: Any, place: str, known: Collection[str]) -> None:
        self.place = place
        if not isinstance(data, dict):
            raise Invalid(f"{place or 'the file'} must hold keys and their values, not {data!r:.60}.")
        self.data = {key: value for key, value in data.items() if value is not None}
        for key in data:
            if key not in known and not key.startswith("x-"):
                near = difflib.get_close_matches(key.strip().lower(), known, 1, 0.7)
                self.refuse(key, "is not a key that nx can honour" + (f". Did you mean '{near[0]}'?" if near else "."))

    def __contains__(self, key: str) -> bool:
        return key in self.data

    def at(self, key: str) -> str:
        return f"{self.place}.{key}" if self.place else key

    def refuse(self, key: str, complaint: str) -> NoReturn:
        raise Invalid(f"{self.at(key)} {complaint}")

    def text(self, key: str, required: bool = False) -> str:
        text = text_of(self.data.get(key, ""), self.at(key))
        if required and not text:
            self.refuse(key, "is missing.")
        return text

    def flag(self, key: str, default: bool = False) -> bool:
        word = self.text(key).strip().lower()
        if word and word not in _FLAGS:
            self.refuse(key, f"must be true or false, not '{word:.60}'.")
        return _FLAGS.get(word, default)

    def seconds(self, key: str, default: float) -> float:
        try:
            number = float(self.text(key) or default)
        except ValueError:
            number = math.nan
        if not 0 <= number <= 3600:
            self.refuse(key, f"must be a number of seconds up to 3600, not '{self.text(key):.60}'.")
        return number

    def whole(self, key: str) -> int | None:
        word = self.text(key).strip().removesuffix(".0")
        if word and not (word.isascii() and word.isdigit() and len(word) < 7):
            self.refuse(key, f"must be a whole number below a million, not '{word:.60}'.")
        return int(word) if word else None

    def items(self, key: str, least: int = 0, most: int = 100_000) -> list[tuple[Any, str]]:
        """Each item of a list, and its place."""
        items = self.data.get(key, [])
        if not isinstance(items, list):
            self.refuse(key, f"must be a list, not {items!r:.60}.")
        if not least <= len(items) <= most:
            self.refuse(key, f"holds more than {most:,} items." if items else "is missing or empty.")
        return [(item, f"{self.at(key)}[{number}]") for number, item in enumerate(items)]

    def texts(self, key: str) -> tuple[str, ...]:
        return tuple(text_of(*item) for item in self.items(key))

    def table(self, key: str) -> dict[str, str]:
        table = self.data.get(key, {})
        if not isinstance(table, dict):
            self.refuse(key, "must hold names and their values.")
        return {
            check_text(name, self.at(key)): text_of("" if value is None else value, f"{self.at(key)}.{name}")
            for name, value in table.items()
        }


def text_of(value: Any, place: str) -> str:
    if not isinstance(value, str | int | float):
        raise Invalid(f"{place} must be text, not {value!r:.60}. If it holds a colon or a brace, put it in quotes.")
    return check_text(str(value).lower() if isinstance(value, bool) else str(value), place)
