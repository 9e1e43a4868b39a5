"""Plain columns. A terminal's width may cut the columns that allow it; piped output is never cut."""

import sys
from collections.abc import Sequence

from rich.cells import cell_len, set_cell_size

from nx.ui import terminal
from nx.ui.output import colored, printable, wants_color

GAP = "  "
NARROWEST, READABLE = 12, 18
_COLORS = {"[OK]": "green", "[DRIFT]": "yellow", "[MISSING]": "yellow"}


class Colored(str):
    color: str

    def __new__(cls, text: str, color: str) -> "Colored":
        cell = super().__new__(cls, text)
        cell.color = color
        return cell


def show(
    headings: Sequence[str], rows: Sequence[Sequence[str]], may_cut: Sequence[str] = (), may_drop: Sequence[str] = ()
) -> None:
    """Columns are dropped in the order given. The last cell of a row that is short runs on."""
    cells = [[printable(cell) for cell in row] for row in (headings, *rows)]
    widths = dict.fromkeys(range(len(headings)), 0)
    for row in cells:
        for column, cell in enumerate(row if len(row) == len(headings) else row[:-1]):
            widths[column] = max(widths[column], cell_len(cell))
    if sys.stdout.isatty():
        # A long reason in the last column may wrap: it must not squeeze every other row.
        last = len(headings) - 1
        if headings[last] not in may_cut:
            widths[last] = min(widths[last], len("[UNREACHABLE]"))
        flexible, spare = ([*map(headings.index, names)] for names in (may_cut, may_drop))
        widths = _narrowed(widths, flexible, spare, terminal.columns())
    lines, in_color = [], wants_color()
    for given, row in zip((headings, *rows), cells, strict=True):
        fitted = {at: _fit(row[at], width, headings[at] in may_cut) for at, width in widths.items() if at < len(row)}
        if in_color and given is not headings:
            fitted = {at: _labelled(cell, given[at], headings[at]) for at, cell in fitted.items()}
        lines.append(GAP.join(fitted.values()).rstrip())
    print("\n".join([colored(lines[0], None, bold=True), *lines[1:]]))


def _narrowed(widths: dict[int, int], flexible: list[int], spare: list[int], room: int) -> dict[int, int]:
    def excess(most: int) -> int:
        """If no flexible column is wider than that."""
        return (
            sum(len(GAP) + (min(width, most) if at in flexible else width) for at, width in widths.items())
            - len(GAP)
            - room
        )

    while spare and excess(READABLE) > 0:
        del widths[spare.pop(0)]
    most = next((width for width in range(room, NARROWEST, -1) if excess(width) <= 0), NARROWEST)
    return {at: min(width, most) if at in flexible else width for at, width in widths.items()}


def _fit(cell: str, width: int, may_cut: bool) -> str:
    spare = width - cell_len(cell)
    if spare >= 0 or not may_cut:
        return cell + " " * spare
    # The end of a path says more than its start.
    return "…" + set_cell_size(cell[::-1], width - 1)[::-1] if cell[0] == "/" else set_cell_size(cell, width - 1) + "…"


def _labelled(cell: str, given: str, heading: str) -> str:
    """Under `Status` or `tmux.conf`, a cell that starts with a `[LABEL]` gets that label's colour."""
    if isinstance(given, Colored):
        return colored(cell, given.color)
    if heading not in ("Status", "tmux.conf") or not cell.startswith("["):
        return cell
    label, _, rest = cell.partition("]")
    return colored(f"{label}]", _COLORS.get(f"{label}]", "red")) + rest
