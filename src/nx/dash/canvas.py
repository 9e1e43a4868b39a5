"""The widget that shows the table beside its preview, or the wall of tiles."""

import math

from rich.text import Text
from textual import events
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from nx.dash import drawing
from nx.dash.board import Board, BoardRow
from nx.dash.feed import Feed

SIDE_BY_SIDE = 140  # columns
SMALLEST_TILE, MOST_ACROSS = (38, 5), 4


def as_strip(line: Text, widget: Widget) -> Strip:
    return (
        Strip(line.render(widget.app.console))
        .apply_style(widget.rich_style)
        .adjust_cell_length(widget.size.width, widget.rich_style)
    )


class FleetCanvas(Widget):
    def __init__(self, board: Board, feed: Feed) -> None:
        super().__init__()
        self.board, self._feed = board, feed
        self.is_wall = self.is_zoomed = False
        self._top = 0
        self._lines: list[Text] = []

    @property
    def grid(self) -> tuple[int, int]:
        """The columns and rows of a page."""
        width, height = self.size
        if not self.is_wall:
            return 1, max(1, self._table_size[1] - 1)
        tiles = max(1, len(self.board.rows))
        across = max(1, min(MOST_ACROSS, width // SMALLEST_TILE[0], math.ceil(math.sqrt(tiles))))
        return across, max(1, min(MOST_ACROSS, height // SMALLEST_TILE[1], math.ceil(tiles / across)))

    @property
    def _table_size(self) -> tuple[int, int]:
        width, height = self.size
        if width >= SIDE_BY_SIDE:
            return width * 11 // 20, height
        return width, max(2, min(len(self.board.rows) + 1, height * 3 // 5))

    def redraw(self) -> None:
        width, height = self.size
        if width < 20 or height < 8:
            lines = [Text("Too small")]
        elif self.is_zoomed:
            lines = self._tiles([self.board.chosen], 1, width, height)
        else:
            lines = self._wall() if self.is_wall else self._table()
        before, self._lines = self._lines, lines
        if changed := [Region(0, y, width, 1) for y in range(height) if lines[y : y + 1] != before[y : y + 1]]:
            self.refresh(*changed)

    def _table(self) -> list[Text]:
        (width, height), (columns, rows), board = self.size, self._table_size, self.board
        self._top = max(0, min(self._top, board.cursor, len(board.rows) - rows + 1), board.cursor - rows + 2)
        table = drawing.table(board, self._top, columns, rows)
        if columns < width:
            return drawing.side_by_side(table, self._tiles([board.chosen], 1, width - columns, height))
        return [*table, *self._tiles([board.chosen], 1, width, height - rows)]

    def _wall(self) -> list[Text]:
        (width, height), (across, down) = self.size, self.grid
        self._top = self.board.cursor - self.board.cursor % (across * down)
        page = [*self.board.rows[self._top : self._top + across * down], *[None] * across * down][: across * down]
        return self._tiles(page, across, width // across, height // down)

    def _tiles(self, rows: list[BoardRow | None], across: int, width: int, height: int) -> list[Text]:
        self._feed.want([row.previewed for row in rows if row and row.session], max(1, height - 2))
        screens, chosen = self._feed.screens, self.board.chosen if len(rows) > 1 else None
        tiles = [
            drawing.tile(self.board, row, screens.get(row.previewed, ()) if row else (), (width, height), row is chosen)
            for row in rows
        ]
        return [line for at in range(0, len(tiles), across) for line in drawing.side_by_side(*tiles[at : at + across])]

    def render_line(self, y: int) -> Strip:
        return as_strip(self._lines[y] if y < len(self._lines) else Text(), self)

    def on_resize(self) -> None:
        self.redraw()

    def on_click(self, click: events.Click) -> None:
        (width, height), (across, down) = self.size, self.grid
        if self.is_zoomed:
            return
        if self.is_wall:
            self.board.choose(self._top + click.y * down // height * across + click.x * across // width)
        elif click.x < self._table_size[0] and 0 < click.y < self._table_size[1]:
            self.board.choose(self._top + click.y - 1)
        self.redraw()

    def on_mouse_scroll_down(self) -> None:
        self.move(3)

    def on_mouse_scroll_up(self) -> None:
        self.move(-3)

    def turn_pages(self, pages: int) -> None:
        across, down = self.grid
        self._top += pages * across * down
        self.move(pages * across * down)

    def move(self, steps: int) -> None:
        self.board.choose(self.board.cursor + steps)
        self.redraw()
