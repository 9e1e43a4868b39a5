"""What the dashboard asks. Escape is no answer."""

from collections.abc import Callable, Collection

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Static

from nx.ui.output import printable

Answered = Callable[[str | None], None]


def _plain(text: str) -> Text:
    return Text("\n".join(map(printable, text.split("\n"))))


class LineQuestion(ModalScreen[None]):
    """Its answer is None after Escape."""

    def __init__(
        self, question: str, on_answer: Answered, text: str = "", on_change: Callable[[str], None] = lambda _: None
    ) -> None:
        super().__init__(classes="question")
        self._question, self._text, self._answered, self._changed = question, text, on_answer, on_change
        self._line = Static(_plain(f"{text}▏"))

    def compose(self) -> ComposeResult:
        yield Vertical(Static(_plain(self._question)), self._line)

    def take(self, key: events.Key) -> None:
        edits = {"backspace": self._text[:-1], "ctrl+u": "", "ctrl+w": self._text[: self._text.rstrip().rfind(" ") + 1]}
        if key.key in ("enter", "escape"):
            self.app.pop_screen()
            self._answered(self._text if key.key == "enter" else None)
        elif key.key in edits or key.is_printable:
            self._change(edits.get(key.key, f"{self._text}{key.character}"))

    def on_paste(self, paste: events.Paste) -> None:
        paste.stop()
        self._change(self._text + " ".join(paste.text.splitlines()))

    def _change(self, text: str) -> None:
        self._text = text
        self._line.update(_plain(f"{text}▏"))
        self._changed(text)


class KeyQuestion(ModalScreen[None]):
    """One of the keys answers it, and any other closes it."""

    def __init__(
        self, question: str, keys: Collection[str] = (), on_answer: Callable[[str], None] = lambda _: None
    ) -> None:
        super().__init__(classes="question")
        self._question, self._keys, self._answered = question, keys, on_answer

    def compose(self) -> ComposeResult:
        yield Vertical(Static(_plain(self._question)))

    def take(self, key: events.Key) -> None:
        self.app.pop_screen()
        if key.key in self._keys:
            self._answered(key.key)
