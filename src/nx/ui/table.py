"""Plain columns. A terminal's width may cut the columns that allow it; piped output is never cut."""

import sys
from collections.abc import Sequence

from rich.cells import cell_len, set_cell_size

from nx.ui import terminal
from nx.ui.output import colored, printable

GAP = "  "
NARROWEST = 12
_COLORS = {
    "[RUNNING]": "green",
    "[QUEUED]": "cyan",
    "[OK]": "green",
    "[EXITED 0]": "blue",
    "[KILLED]": "yellow",
    "[DRIFT]": "yellow",
    "[MISSING]": "yellow",
}


def show(headings: Sequence[str], rows: Sequence[Sequence[str]], may_cut: Sequence[str] = ()) -> None:
    """A cell under `Status` or `tmux.conf` that starts with a `[LABEL]` gets that label's colour."""
    cells = [[printable(cell) for cell in row] for row in (headings, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    if sys.stdout.isatty():
        # A long reason in the last column may wrap: it must not squeeze every other row.
        last = len(headings) - 1
        if headings[last] not in may_cut:
            widths[last] = min(widths[last], len("[UNREACHABLE]"))
        _narrow(widths, [headings.index(heading) for heading in may_cut], terminal.columns())
    lines = []
    for row in cells:
        fitted = [
            _fit(cell, width, heading in may_cut) for cell, width, heading in zip(row, widths, headings, strict=True)
        ]
        if row is cells[0]:
            lines.append(colored(GAP.join(fitted).rstrip(), None, bold=True))
        else:
            lines.append(GAP.join(map(_labelled, fitted, headings)).rstrip())
    print("\n".join(lines))


def _narrow(widths: list[int], flexible: list[int], room: int) -> None:
    for column in flexible:
        widths[column] = min(widths[column], room)
    while flexible and sum(widths) + len(GAP) * (len(widths) - 1) > room:
        widest = max(flexible, key=widths.__getitem__)
        if widths[widest] <= NARROWEST:
            return
        widths[widest] -= 1


def _fit(cell: str, width: int, may_cut: bool) -> str:
    spare = width - cell_len(cell)
    if spare >= 0 or not may_cut:
        return cell + " " * spare
    # The end of a path says more than its start.
    return "…" + set_cell_size(cell[::-1], width - 1)[::-1] if cell[0] == "/" else set_cell_size(cell, width - 1) + "…"


def _labelled(cell: str, heading: str) -> str:
    if heading not in ("Status", "tmux.conf") or not cell.startswith("["):
        return cell
    label, _, rest = cell.partition("]")
    return colored(f"{label}]", _COLORS.get(f"{label}]", "red")) + rest
