"""The dashboard as lines of styled text. Nothing from a node is read as markup, and each line is cut to its place."""

import re
import time
from collections.abc import Sequence
from functools import lru_cache

from rich.cells import cell_len
from rich.text import Text

from nx.dash.board import Board, BoardRow
from nx.ui import overview
from nx.ui.output import printable

LONGEST_LINE, TIME_WIDTH, FEW_WORDS = 4000, 9, 10
_NOT_COLOR = re.compile(r"\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)?")
_COLOR = re.compile(r"(\x1b\[[\d;:]*m)")
_UNSEEN = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def fitted(text: Text | str, width: int, style: str = "") -> Text:
    line = Text.assemble((text, style)) if isinstance(text, str) else text.copy()
    line.truncate(max(0, width), overflow="ellipsis" if isinstance(text, str) and width > 1 else "crop", pad=True)
    return line


@lru_cache(64)
def colored_lines(screen: tuple[str, ...]) -> list[Text]:
    """Of all that could steer a terminal, only colours are kept."""

    def clean(line: str) -> str:
        parts = _COLOR.split(_NOT_COLOR.sub("", line[:LONGEST_LINE]).expandtabs())
        return "".join(part if number % 2 else _UNSEEN.sub("", part) for number, part in enumerate(parts))

    return list(Text.from_ansi("\n".join(map(clean, screen))).split(allow_blank=True))


def table(board: Board, top: int, width: int, height: int) -> list[Text]:
    """The name and the status come first, and the rest gets what is left."""
    nodes, longest, labels = board.widths
    nodes, labels = min(nodes, width // 4), min(labels, width // 4)
    room = width - nodes - labels - TIME_WIDTH - 5
    names = max(len("Session"), min(longest, max(min(room, 32), room - 30)))
    sizes = (nodes, names, labels, TIME_WIDTH, room - names if room - names >= FEW_WORDS else 0)
    short, now = board.short_names(names), time.monotonic()

    def line(mark: str, *cells: Text | str) -> Text:
        return fitted(Text(mark) + Text(" ").join(map(fitted, cells, sizes)), width)

    lines = [line(" ", "Node", "Session", "Status", "Time", "Last line")]
    lines[0].stylize("bold")
    for number, row in enumerate(board.rows[top : top + height - 1], top):
        mark = ">" if number == board.cursor else " "
        if row.session:
            facts = (_label(row), overview.time_taken(row.session, now - row.listed_at), printable(row.words[:width]))
            lines.append(line(mark, row.address.source, short[row.name], *facts))
        else:
            lines.append(fitted(f"{mark}{row.address.source:{nodes}} {row.label} {printable(row.words)}", width, "dim"))
        if number == board.cursor:
            lines[-1].stylize("reverse")
    return [*lines, *[Text(" " * width)] * (height - len(lines))]


def tile(board: Board, row: BoardRow | None, screen: Sequence[str], size: tuple[int, int], chosen: bool) -> list[Text]:
    """A frame around the end of a session's screen."""
    inner, rows = size[0] - 2, size[1] - 2
    if not row:
        return [Text(" " * size[0])] * size[1]
    across, down, corners, style = ("━", "┃", "┏┓┗┛", "bold") if chosen else ("─", "│", "┌┐└┘", "dim")
    room = inner - cell_len(row.address.source) - len(row.label) - 2
    name = board.short_names(max(8, room // 4 * 4))[row.name] if cell_len(row.name) > room else row.name
    title = Text(f"{row.address.source}/{name} " if row.session else f"{row.address.source} ") + _label(row)
    title.truncate(inner)
    content = [*colored_lines(tuple(screen[-rows:] if row.session else [row.words])), *[Text()] * rows][:rows]
    return [
        Text.assemble((corners[0], style), title, (across * (inner - title.cell_len) + corners[1], style)),
        *(Text.assemble((down, style), fitted(line, inner), (down, style)) for line in content),
        Text.assemble((corners[2] + across * inner + corners[3], style)),
    ]


def side_by_side(*blocks: list[Text]) -> list[Text]:
    return [Text.assemble(*parts) for parts in zip(*blocks, strict=True)]


def _label(row: BoardRow) -> Text:
    return Text.assemble((row.label, overview.color(row.session) if row.session else "dim"))
