"""The dashboard's rows, their order, and which one is chosen."""

from collections.abc import Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property

from rich.cells import cell_len

from ansible_collections.nexus.fleet.plugins.module_utils.model import Session
from nx.address import Address
from nx.dash.feed import NodeNews
from nx.dash.names import told_apart
from nx.listing import ListedSession
from nx.sessions.attach import birth_of
from nx.ui import overview
from nx.ui.output import printable


@dataclass(frozen=True)
class BoardRow:
    """A session, or a node that has a problem."""

    address: Address
    session: Session | None
    label: str
    words: str
    listed_at: float = 0

    @cached_property
    def name(self) -> str:
        return printable(self.address.name)

    @cached_property
    def previewed(self) -> Address:
        return ListedSession(self.address.node, self.session).pane_address if self.session else self.address

    @cached_property
    def urgency(self) -> float:
        if self.session:
            return overview.urgency(self.session)
        return overview.NEEDS_NOBODY - 0.5 if self.words else float("inf")

    @cached_property
    def searched(self) -> str:
        return f"{self.address} {self.label} {overview.condition(self.session) if self.session else ''}".lower()


class Board:
    def __init__(self) -> None:
        self.rows: list[BoardRow] = []
        self.cursor = 0
        self.filter = self.totals = ""
        self.widths = (0, 0, 0)  # of the longest node, name and label
        self._by_node: dict[str, tuple[NodeNews | None, list[BoardRow]]] = {}
        self._all: list[BoardRow] = []
        self._is_chosen = False  # until then the cursor stays on the first row
        self._short: dict[int, dict[str, str]] = {}
        self._names: set[str] = set()

    @property
    def chosen(self) -> BoardRow | None:
        return self.rows[self.cursor] if self.rows else None

    def take(self, nodes: Mapping[str, NodeNews | None]) -> None:
        changed = {node: news for node, news in nodes.items() if self._by_node.get(node, (0,))[0] is not news}
        if not changed:
            return
        self._by_node |= {node: (news, _rows_of(node, news)) for node, news in changed.items()}
        places: dict[str, list[BoardRow]] = {}  # two names may lead to the same sessions
        for node, (news, rows) in self._by_node.items():
            places.setdefault((news and news.place) or node, rows)
        self._all = sorted((row for rows in places.values() for row in rows), key=lambda row: row.urgency)
        unreachable = sum(bool(news and news.problem and not news.place) for news, _ in self._by_node.values())
        self.totals = overview.totals([row.session for row in self._all if row.session], unreachable)
        if (names := {row.name for row in self._all}) != self._names:
            self._names, self._short = names, {}
        sources, labels = {row.address.source for row in self._all}, {row.label for row in self._all if row.session}
        self.widths = (_widest("Node", sources), _widest("Session", names), _widest("Status", labels))
        self.apply_filter(self.filter)

    def apply_filter(self, text: str) -> None:
        before, self.filter = self.chosen, text
        words = text.lower().split()
        self.rows = [row for row in self._all if all(_fits(row, word) for word in words)] if words else self._all
        same = (at for at, row in enumerate(self.rows) if before and row.address == before.address)
        self.cursor = next(same, min(self.cursor, max(0, len(self.rows) - 1))) if self._is_chosen else 0

    def still_has(self, entry: ListedSession) -> bool:
        same = (row.session for row in self._all if row.session and row.address == entry.address)
        return any(birth_of(session) == birth_of(entry.session) for session in same)

    def choose(self, index: int) -> None:
        self.cursor, self._is_chosen = max(0, min(index, len(self.rows) - 1)), True

    def short_names(self, width: int) -> dict[str, str]:
        if width not in self._short:
            self._short[width] = told_apart(self._names, width)
        return self._short[width]


def _rows_of(node: str, news: NodeNews | None) -> list[BoardRow]:
    if not news:
        return [BoardRow(Address(node, ""), None, "[CONNECTING]", "")]
    rows = [
        BoardRow(entry.address, entry.session, entry.label, overview.last_words(entry.session), news.time)
        for entry in (ListedSession(node, session) for session in news.sessions)
    ]
    return [*rows, BoardRow(Address(node, ""), None, "[UNREACHABLE]", news.problem)] if news.problem else rows


def _widest(heading: str, cells: set[str]) -> int:
    return max(map(cell_len, {heading, *cells}))


def _fits(row: BoardRow, word: str) -> bool:
    return word in row.searched or ("*" in word and fnmatchcase(row.searched, f"*{word}*"))
