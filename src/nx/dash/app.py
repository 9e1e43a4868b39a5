"""The dashboard's keys. Only `send`, `answer`, `restart` and `kill` reach a session, each through nx's own API."""

import os
import subprocess
import threading
from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from rich.text import Text
from textual import events
from textual.app import App, ComposeResult
from textual.message import Message
from textual.widgets import Static

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError
from ansible_collections.nexus.fleet.plugins.module_utils.model import RUNNING
from nx.address import Address
from nx.dash.board import Board
from nx.dash.canvas import FleetCanvas
from nx.dash.feed import Feed
from nx.dash.pager import LogPager
from nx.dash.questions import KeyQuestion, LineQuestion
from nx.fleet import Fleet
from nx.listing import ListedSession
from nx.live.link import Link
from nx.sessions.attach import attaching, birth_of
from nx.ui.output import printable

if TYPE_CHECKING:  # `actions` and what it needs are imported at their first use, for the sake of the first rows
    from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.states import AgentState

CLOCK_SECONDS, NOTICE_SECONDS, CALM_SECONDS = 3, 8, 0.05
FOOTER = "Enter attach  / filter  o log  s send  a answer  r restart  x kill  w wall  ?  q"
HELP = """Arrows, h j k l, Tab, a click   Choose a session
n p, PgDn PgUp, g G             The next or previous page; the first or last
Enter                           Attach. A detach comes back here
/                               Filter by node, name or status; Escape clears
o                               The whole log, with search
s                               Send a line
a                               Answer an agent's dialog
r, x                            Restart, kill; each asks first
w, z                            The wall of tiles or the table; zoom
q                               Leave"""


class Later(Message):
    """From another thread: something to do on the screen."""

    def __init__(self, then: Callable[[], object]) -> None:
        super().__init__()
        self.then = then


class Dashboard(App[None], inherit_bindings=False):
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    CSS = """
    .bar { height: 1; text-wrap: nowrap; text-overflow: ellipsis }
    FleetCanvas, LogLines { height: 1fr }
    LogPager { background: ansi_default }
    .question { align: left bottom; background: transparent }
    .question Vertical { height: auto; border: round ansi_default; background: ansi_default }
    """
    ACTIONS: ClassVar = {
        "up k": "move(0, -1)",
        "down j": "move(0, 1)",
        "left h": "move(-1, 0)",
        "right l": "move(1, 0)",
        "tab": "next",
        "n pagedown": "page(1)",
        "p pageup": "page(-1)",
        "g home": "page(-1000000)",
        "G end": "page(1000000)",
        "enter": "attach",
        "slash": "filter",
        "o": "log",
        "s": "send",
        "a": "answer",
        "r": "restart",
        "x": "kill",
        "w": "wall",
        "z": "zoom",
        "question_mark": "help",
        "escape": "back",
        "q": "quit",
    }

    def __init__(self, fleet: Fleet, links: Mapping[str, Link], feed: Feed) -> None:
        super().__init__(ansi_color=True)
        self._fleet, self._links, self._feed, self._board = fleet, links, feed, Board()
        self._canvas = FleetCanvas(self._board, feed)
        self._heading, self._footer = Static(classes="bar"), Static(Text(FOOTER), classes="bar")
        self._heading_text = self._notice = ""
        self._has_news = threading.Event()

    def compose(self) -> ComposeResult:
        yield from (self._heading, self._canvas, self._footer)

    async def on_event(self, event: events.Event) -> None:
        """Each key is dealt with before the next is read. Textual's bindings would give a burst to the wrong screen."""
        screen = self.screen if isinstance(event, events.Key) else None
        if not isinstance(event, events.Key):
            await super().on_event(event)
        elif event.key == "ctrl+c":
            self.exit()
        elif isinstance(screen, LineQuestion | KeyQuestion):
            screen.take(event)
        else:
            owner = screen if isinstance(screen, LogPager) else self
            for action in [action for keys, action in owner.ACTIONS.items() if event.key in keys.split()]:
                await self.run_action(action, owner)

    def on_mount(self) -> None:
        self._feed.on_news = self._on_news
        self._take_news()
        self.set_interval(CLOCK_SECONDS, self._canvas.redraw)

    def _on_news(self) -> None:
        if not self._has_news.is_set():
            self._has_news.set()
            self.post_message(Later(partial(self.set_timer, CALM_SECONDS, self._take_news)))

    def on_later(self, later: Later) -> None:
        later.then()

    def _take_news(self) -> None:
        self._has_news.clear()
        self._board.take(dict(self._feed.nodes))
        self._redraw()
        if any(self._feed.nodes.values()) and not self._feed.is_shown.is_set():
            self.call_after_refresh(self._feed.is_shown.set)

    def _redraw(self) -> None:
        board = self._board
        shown = f" /{board.filter} ({len(board.rows)})" if board.filter else ""
        if (heading := printable(f"nx dash{shown}  {board.totals}")) != self._heading_text:
            self._heading_text = heading
            self._heading.update(Text(heading, "bold"), layout=False)
        self._canvas.redraw()

    def _say(self, notice: str = FOOTER) -> None:
        def forget() -> None:
            if self._notice is notice:
                self._footer.update(Text(FOOTER), layout=False)

        self._notice = notice
        self._footer.update(Text(printable(notice)), layout=False)
        self.set_timer(NOTICE_SECONDS, forget)

    def _show_error(self, error: NexusError) -> None:
        self._say()
        self.push_screen(KeyQuestion(f"Error: {error}"))

    def _start(self, doing: str, work: Callable[[], Callable[[], object]]) -> None:
        """The work is done on a thread, and gives what to do on the screen."""

        def run() -> None:
            try:
                self.post_message(Later(work()))
            except NexusError as error:
                self.post_message(Later(partial(self._show_error, error)))

        self._say(f"{doing}…")
        threading.Thread(target=run, daemon=True).start()

    def _change(self, entry: ListedSession, doing: str, change: Callable[[], str]) -> None:
        """A question may have stood open for long."""
        if self._board.still_has(entry):
            self._start(doing, lambda: partial(self._say, change()))
        else:
            self._show_error(NexusError(f"That {entry.address} has gone meanwhile, so nothing was done."))

    def _chosen(self) -> ListedSession | None:
        """From now on the cursor stays with it."""
        self._board.choose(self._board.cursor)
        row = self._board.chosen
        return ListedSession(row.address.node, row.session) if row and row.session else None

    def action_move(self, across: int, down: int) -> None:
        self._canvas.move(across + down * self._canvas.grid[0])

    def action_next(self) -> None:
        self._canvas.move(1 if self._board.cursor + 1 < len(self._board.rows) else -self._board.cursor)

    def action_page(self, pages: int) -> None:
        self._canvas.turn_pages(pages)

    def action_wall(self) -> None:
        self._canvas.is_wall, self._canvas.is_zoomed = not self._canvas.is_wall, False
        self._redraw()

    def action_zoom(self) -> None:
        self._canvas.is_zoomed = not self._canvas.is_zoomed
        self._redraw()

    async def action_back(self) -> None:
        if self._canvas.is_zoomed:
            self.action_zoom()
        elif self._board.filter:
            self._filter("")
        else:
            self.exit()

    def action_help(self) -> None:
        self.push_screen(KeyQuestion(HELP))

    def action_filter(self) -> None:
        self.push_screen(LineQuestion("Filter", self._filter, self._board.filter, self._filter))

    def _filter(self, text: str | None) -> None:
        self._board.apply_filter(text or "")
        self._redraw()

    def action_attach(self) -> None:
        if not (entry := self._chosen()):
            return None
        if entry.session.is_only_a_record:
            return self._say(f"{entry.address} has no session to attach to. o shows its log")
        try:
            argv = attaching(entry.address, self._links[entry.node].endpoint(), birth_of(entry.session))
        except NexusError as error:
            return self._show_error(error)
        if os.environ.get("TMUX"):
            status = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True).returncode
        else:
            with self.suspend():
                status = subprocess.run(argv).returncode
        return self._say(f"Attaching to {entry.address} has ended with status {status}" if status else FOOTER)

    def action_log(self) -> None:
        from nx.dash import actions

        def show(address: Address, lines: list[str]) -> None:
            self._say()
            self.push_screen(LogPager(printable(str(address)), lines))

        if entry := self._chosen():
            self._start("Reading its log", lambda: partial(show, entry.address, actions.log(self._fleet, entry)))

    def action_send(self) -> None:
        from nx.dash import actions

        def send(entry: ListedSession, text: str | None) -> None:
            if text is not None:
                self._change(entry, "Sending", partial(actions.send_line, self._fleet, entry, text))

        if entry := self._chosen():
            self.push_screen(LineQuestion(f"Send to {entry.pane_address}", partial(send, entry)))

    def action_answer(self) -> None:
        from nx.dash import actions

        def ask(entry: ListedSession, state: "AgentState") -> None:
            def answer(choice: str) -> None:
                self._change(
                    entry, "Answering", partial(actions.answer_dialog, self._fleet, entry.address, state, choice)
                )

            options = {str(option["number"]): option["label"] for option in state.options}
            lines = [f"{entry.address}: {state.question}", state.subject, *map(". ".join, options.items())]
            self._say()
            question = "\n".join(filter(None, [*lines, "Press a number, or Escape"]))
            self.push_screen(KeyQuestion(question, options, answer))

        if entry := self._chosen():
            self._start("Reading its dialog", lambda: partial(ask, entry, actions.dialog(self._fleet, entry.address)))

    def action_restart(self) -> None:
        from nx.dash import actions

        if entry := self._chosen():
            runs = entry.session.status == RUNNING
            restart = partial(actions.restart_session, self._fleet, entry.address, runs)
            self._confirm(entry, "Stop and restart" if runs else "Restart", "Restarting", restart)

    def action_kill(self) -> None:
        from nx.dash import actions

        if entry := self._chosen():
            self._confirm(entry, "Kill", "Killing", partial(actions.kill_session, self._fleet, entry.address))

    def _confirm(self, entry: ListedSession, verb: str, doing: str, change: Callable[[], str]) -> None:
        question = f"{verb} {entry.address}? [y/N]"
        self.push_screen(KeyQuestion(question, ["y"], lambda _: self._change(entry, doing, change)))
