"""Reading a mapping that a user wrote. An error says where, and no key goes unnoticed."""

import difflib
import math
from collections.abc import Collection
from typing import Any, NoReturn

from ...module_utils.errors import Invalid
from ...module_utils.shell import check_text

_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class Fields:
    def __init__(self, data: Any, place: str, known: Collection[str], any_case: bool = False) -> None:
        self.place = place
        if not isinstance(data, dict):
            raise Invalid(f"{place or 'the file'} must hold keys and their values, not {data!r:.60}.")
        if any_case:
            data = in_lower_case(data, place)
        self.data = {key: value for key, value in data.items() if value is not None}
        for key in data:
            if key not in known and not key.startswith("x-"):
                self.refuse(key, f"is not a key that nx can honour.{suggestion(key, known)}")

    def __contains__(self, key: str) -> bool:
        return key in self.data

    def at(self, key: str) -> str:
        return f"{self.place}.{key}" if self.place else key

    def refuse(self, key: str, complaint: str) -> NoReturn:
        raise Invalid(f"{self.at(key)} {complaint}")

    def require(self, *keys: str) -> None:
        for key in keys:
            if self.data.get(key, "") == "":
                self.refuse(key, "is missing.")

    def text(self, key: str, required: bool = False) -> str:
        if required:
            self.require(key)
        return text_of(self.data.get(key, ""), self.at(key))

    def choice(self, key: str, choices: Collection[str]) -> str:
        word = self.text(key).strip().lower()
        if word not in choices:
            self.refuse(key, f"must be one of {', '.join(choices)}, not '{self.text(key):.60}'.")
        return word

    def flag(self, key: str, default: bool = False) -> bool:
        word = self.text(key).strip().lower()
        if word and word not in _FLAGS:
            self.refuse(key, f"must be true or false, not '{word:.60}'.")
        return _FLAGS.get(word, default)

    def seconds(self, key: str, default: float, most: int = 3600) -> float:
        try:
            number = float(self.text(key) or default)
        except ValueError:
            number = math.nan
        if not 0 <= number <= most:
            self.refuse(key, f"must be a number of seconds up to {most}, not '{self.text(key):.60}'.")
        return number

    def whole(self, key: str, least: int = 0, most: int = 999_999) -> int | None:
        word = self.text(key).strip().removesuffix(".0")
        if word and not (word.isascii() and word.isdigit() and len(word) < 10 and least <= int(word) <= most):
            self.refuse(key, f"must be a whole number from {least} to {most:,}, not '{word:.60}'.")
        return int(word) if word else None

    def items(self, key: str, least: int = 0, most: int = 100_000) -> list[tuple[Any, str]]:
        """Each item of a list, and its place."""
        items = self.data.get(key, "") or []
        if not isinstance(items, list):
            self.refuse(key, f"must be a list, not {items!r:.60}.")
        if not least <= len(items) <= most:
            self.refuse(key, f"holds more than {most:,} items." if items else "is missing or empty.")
        return [(item, f"{self.at(key)}[{number}]") for number, item in enumerate(items)]

    def texts(self, key: str) -> tuple[str, ...]:
        return tuple(text_of(*item) for item in self.items(key))

    def table(self, key: str) -> dict[str, str]:
        return {
            check_text(name, self.at(key)): text_of("" if value is None else value, f"{self.at(key)}.{name}")
            for name, value in self._mapping(key).items()
        }

    def sections(self, key: str) -> dict[str, tuple[Any, str]]:
        """Under names that the user has chosen, each one's data and its place."""
        return {name.strip(): (data, f"{self.at(key)}.{name}") for name, data in self._mapping(key).items()}

    def _mapping(self, key: str) -> dict[str, Any]:
        mapping = self.data.get(key, "") or {}
        if not isinstance(mapping, dict):
            self.refuse(key, "must hold names and their values.")
        return mapping


def in_lower_case(mapping: dict[str, Any], place: str) -> dict[str, Any]:
    tidy: dict[str, Any] = {}
    for key, value in mapping.items():
        if tidy.setdefault(key.strip().lower(), value) is not value:
            raise Invalid(f"{place or 'the file'}: the key '{key}' appears twice.")
    return tidy


def suggestion(word: str, known: Collection[str]) -> str:
    near = difflib.get_close_matches(word.strip().lower(), known, 1, 0.7)
    return f" Did you mean '{near[0]}'?" if near else ""


def text_of(value: Any, place: str) -> str:
    if not isinstance(value, str | int | float):
        raise Invalid(f"{place} must be text, not {value!r:.60}. If it holds a colon or a brace, put it in quotes.")
    return check_text(str(value).lower() if isinstance(value, bool) else str(value), place)
