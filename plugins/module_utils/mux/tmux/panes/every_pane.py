"""Reading every pane of a server in a few tmux calls: the functions of sh/capture.sh that take a mark and a format."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from ....shell import call, token
from ..formats import Row, Table


@dataclass(frozen=True)
class PaneReport:
    first_line: str
    rows: list[Row]
    trees: str  # the output of `nx_print_trees`
    screens: dict[str, str]  # by pane id


class EveryPane:
    def __init__(self, fields: Mapping[str, str]) -> None:
        self._mark, self._table = token(), Table(fields)
        self.arguments = (self._mark, self._table.format)

    def call(self, function: str, *arguments: object) -> str:
        return call(function, *self.arguments, *arguments)

    def parse(self, output: str) -> PaneReport:
        before, *sections = output.split(f"\n{self._mark} ")
        listing, _, trees = before.partition(f"{self._mark}-trees\n")
        screens = {f"%{pane}": text for pane, _, text in (section.partition("\n") for section in sections)}
        return PaneReport(listing.partition("\n")[0], self._table.rows(listing), trees, screens)
