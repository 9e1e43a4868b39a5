"""Rows of tmux formats. The format and its parser come from one list of fields."""

from __future__ import annotations

from collections.abc import Mapping

from ...errors import NexusError
from ...shell import token
from .quoting import undo_3_4

Row = dict[str, str]


class Table:
    """Any character can be in a directory, so a random word separates the fields."""

    def __init__(self, fields: Mapping[str, str]) -> None:
        self._names = list(fields)
        self._mark = token()
        # `$x` shows whether this server escapes dollar signs.
        self.format = f"{self._mark}<" + f"{self._mark}|".join(["$x", *fields.values()]) + f"{self._mark}>"

    def rows(self, output: str) -> list[Row]:
        """This table's rows, from output that may hold other tables' too."""
        rows = []
        for chunk in output.split(f"{self._mark}<")[1:]:
            row, ended, _ = chunk.partition(f"{self._mark}>")
            probe, *values = (row if row.startswith("$x") else undo_3_4(row)).split(f"{self._mark}|")
            if not ended or probe != "$x" or len(values) != len(self._names):
                raise NexusError(f"tmux printed a row that cannot be read: {row[:200]!r}")
            rows.append(dict(zip(self._names, values)))
        return rows


def variables(*names: str) -> dict[str, str]:
    """Fields that are plain tmux variables or user options."""
    return {name: f"#{{{name}}}" for name in names}


def grouped(rows: list[Row], field: str) -> list[list[Row]]:
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(row[field], []).append(row)
    return list(groups.values())
