"""The lines that match a pattern, in every pane of a server and as they come."""

from __future__ import annotations

from ..node import Node
from .news import News
from .patterns import first_matches
from .source import Ended, Item, Text


class Matches:
    """Lines that arrive together count once, and so do the redraws of one line."""

    def __init__(self, news: News[str], pattern: str) -> None:
        self.found: list[tuple[str, str]] = []  # each session and its line
        self._news, self._pattern = news, pattern
        self._runs: dict[str, int] | None = None  # the process of each pane that has been followed
        self._signatures: dict[str, str] = {}
        self._names: dict[str, str] = {}
        self._reported: set[str] = set()  # panes whose unfinished line has matched

    def follow_new_panes(self, node: Node) -> None:
        """Those of the first look from there on, and a later pane or run from its start."""
        news, first = self._news, self._runs is None
        signatures = {pane: position.signature for pane, position in news.look.panes.items()}
        if not first and signatures == self._signatures:
            return
        if not first:
            news.refresh(node)
        panes = {f"{news.state.server}{pane.id}": pane for pane in reversed(news.state.panes)}
        runs = self._runs or {}
        pids = {key: pane.pid or runs.get(key, 0) for key, pane in panes.items()}
        new = {key: pane for key, pane in panes.items() if runs.get(key) != pids[key] and key not in news.cursors}
        new = {key: pane for key, pane in new.items() if not (first and pane.dead)}
        news.find_output(node, list(new.values()), with_records=not first)
        for key, pane in new.items():
            news.follow(key, pane, news.text_reader(pane, 0 if first else None, this_run=True, versions=True))
        self._names = {key: panes[key].session if key in panes else self._names[key] for key in news.cursors}
        self._runs = pids
        self._signatures = {pane.id: pane.signature for pane in panes.values()}

    def take(self, found: dict[str, list[Item]]) -> None:
        candidates: dict[tuple[str, bool], list[str]] = {}
        for key, items in found.items():
            for text in (item for item in items if isinstance(item, Text)):
                versions = text.versions
                if key in self._reported:
                    versions = versions[text.first_line_end :] if text.lines else []
                if text.lines:
                    self._reported.discard(key)
                candidates.setdefault((key, False), []).extend(versions)
                candidates[key, True] = [text.partial]
            if isinstance(items[-1], Ended):
                self._reported.discard(key)
        for (key, unfinished), line in first_matches(self._pattern, candidates).items():
            if unfinished:
                self._reported.add(key)
            else:
                self.found.append((self._names[key], line))

    def pop(self) -> list[tuple[str, str]]:
        found, self.found = self.found, []
        return found
