"""Reading sessions: what their panes hold, or what their jobs have printed."""

from __future__ import annotations

from collections.abc import Sequence

from ..errors import Invalid, NexusError, NotFound, Unsupported
from ..follow.pages import Page, read_pages
from ..model import Capture, Target
from ..mux.base import BySession, Multiplexer
from ..node import Node
from .outcome import ANY_MUX, Outcome, for_each, for_each_multiplexer

MAX_ROWS = 1_000_000
_TRIMMED = "its oldest lines may be missing: it has no record, and its scrollback is full"


def capture(node: Node, targets: Sequence[Target], lines: int, color: bool) -> Outcome[Page]:
    """The scrollback; with `lines` 0, all of it. A job that has lost its pane is read from its record."""
    outcome = _from_panes(node, targets, lines, color)
    missing = [target for target, error in outcome.failed.items() if isinstance(error, NotFound)]
    # A search of the whole fleet for a name finds nothing on most nodes, and must not cost each a second trip.
    if missing and not any(target.mux == ANY_MUX for target in targets):
        for target, page in _from_records(node, missing, lines, color).done.items():
            if page:
                outcome.done[target] = page
                del outcome.failed[target]
    return outcome


def output(node: Node, targets: Sequence[Target], lines: int, color: bool, history: bool, cursor: str) -> Outcome[Page]:
    """The record where there is one, and otherwise the scrollback."""
    recorded = _from_records(node, targets, lines, color, history, cursor)
    outcome = _from_panes(node, [target for target, page in recorded.done.items() if page is None], lines, color)
    pages = {target: page for target, page in recorded.done.items() if page}
    painted = [target for target, page in pages.items() if page.full_screen]
    for target, screen in for_each(node, painted, lambda mux, name: mux.screen(name, color)).done.items():
        pages[target].lines = [*pages[target].lines, *screen][-lines:]
    return Outcome({**pages, **outcome.done}, {**recorded.failed, **outcome.failed})


def _from_records(
    node: Node, targets: Sequence[Target], lines: int, color: bool, history: bool = False, cursor: str = ""
) -> Outcome[Page | None]:
    def serve(mux: Multiplexer, names: list[str]) -> BySession[Page | None]:
        try:
            source = mux.source("keep a history")
        except Unsupported as refusal:
            found: NexusError | None = refusal if history else None
            return dict.fromkeys(names, found)
        return read_pages(node, source, names, lines, color, history, cursor)

    return for_each_multiplexer(node, targets, serve)


def _from_panes(node: Node, targets: Sequence[Target], lines: int, color: bool) -> Outcome[Page]:
    def read(wanted: Sequence[Target], rows: int) -> Outcome[Capture]:
        return for_each(node, wanted, lambda mux, name: mux.capture(name, rows if rows < MAX_ROWS else 0, color))

    outcome: Outcome[Page] = Outcome()
    rows = 3 * lines
    while targets:
        attempt = read(targets, rows)
        outcome.failed.update(attempt.failed)
        # A long line fills many rows, so the rows that were asked for may hold too few lines.
        targets = [target for target, got in attempt.done.items() if not got.whole and len(got.lines) <= lines]
        for target, got in attempt.done.items():
            if target not in targets:
                short = got.trimmed and not 0 < lines <= len(got.lines)
                outcome.done[target] = Page(got.lines[-lines:], [_TRIMMED] if short else [])
        rows *= 30
    return outcome


def check_lines(lines: int) -> int:
    if lines < 0:
        raise Invalid("The number of lines cannot be negative.")
    return lines
