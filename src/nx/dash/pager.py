"""A job's whole output, with search."""

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.screen import ModalScreen
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets import Static

from nx.dash.canvas import as_strip
from nx.dash.drawing import colored_lines
from nx.dash.questions import LineQuestion

KEYS = "/ search  n N next, previous  arrows PgUp PgDn g G scroll  q close"


class LogLines(Widget):
    def __init__(self, lines: Sequence[str]) -> None:
        super().__init__()
        self.lines, self.top, self.left, self.sought = lines, len(lines), 0, ""

    def scroll_by(self, rows: int, columns: int = 0) -> None:
        self.top = max(0, min(self.top + rows, len(self.lines) - self.size.height))
        self.left = max(0, self.left + columns)
        self.refresh()

    def on_resize(self) -> None:
        self.scroll_by(0)

    def on_mouse_scroll_down(self) -> None:
        self.scroll_by(3)

    def on_mouse_scroll_up(self) -> None:
        self.scroll_by(-3)

    def render_line(self, y: int) -> Strip:
        shown = self.lines[self.top + y][self.left :] if self.top + y < len(self.lines) else ""
        line = colored_lines((shown,))[0].copy()
        if self.sought:
            line.highlight_words([self.sought], "reverse", case_sensitive=False)
        return as_strip(line, self)


class LogPager(ModalScreen[None]):
    ACTIONS: ClassVar = {
        "q escape": "close",
        "up k": "scroll(-1, 0)",
        "down j": "scroll(1, 0)",
        "left h": "scroll(0, -20)",
        "right l": "scroll(0, 20)",
        "pageup b": "page(-1)",
        "pagedown space": "page(1)",
        "home g": "page(-10000000)",
        "end G": "page(10000000)",
        "slash": "search",
        "n": "find(1)",
        "N": "find(-1)",
    }

    def __init__(self, title: str, lines: Sequence[str]) -> None:
        super().__init__()
        self._title, self._view, self._found = title, LogLines(lines), -1
        self._status = Static(Text(KEYS), classes="bar")

    def compose(self) -> ComposeResult:
        yield from (Static(Text(self._title, "bold"), classes="bar"), self._view, self._status)

    def action_close(self) -> None:
        self.app.pop_screen()

    def action_scroll(self, rows: int, columns: int) -> None:
        self._view.scroll_by(rows, columns)

    def action_page(self, pages: int) -> None:
        self._view.scroll_by(pages * self._view.size.height)

    def action_search(self) -> None:
        def search(text: str | None) -> None:
            if text:
                self._view.sought, self._found = text, -1
                self.action_find(1)

        self.app.push_screen(LineQuestion("Search for", search))

    def action_find(self, step: int) -> None:
        view, sought = self._view, self._view.sought.lower()
        if not sought:
            return
        found = [number for number, line in enumerate(view.lines) if sought in line.lower()]
        if found:
            self._found = (self._found + step) % len(found)
            column = view.lines[found[self._found]].lower().index(sought)
            view.left = 0 if column + len(sought) <= view.size.width else column - view.size.width // 2
            view.scroll_by(found[self._found] - view.size.height // 2 - view.top)
        self._status.update(Text(f"Match {self._found + 1} of {len(found)}  {KEYS}" if found else f"No match  {KEYS}"))
