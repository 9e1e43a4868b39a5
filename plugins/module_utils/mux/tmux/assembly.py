"""The tmux commands that make sessions, windows and panes. Each new one is made current, and so is the target."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from ... import launcher
from ...blueprint import PanePlan, SessionPlan, WindowPlan
from ...errors import Invalid
from ...model import Launch
from ...shell import token
from . import layouts
from .census import LiveSession, LiveWindow
from .creation import session_defaults, spawn
from .notes import PANE, SESSION, WINDOW, note
from .pane import launch_options
from .programs import CONTROL
from .server import Server
from .text import literal, word
from .typist import Typist, typable

_HALVES, _TILES = 4, 25  # how many panes fit into 80x24, by halving and as tiles
_PARKED = 999_999  # the index of a window that only holds a new session open
_OWN_TMUX = 't=${TMUX%,*}; t=/proc/${t##*,}/exe; [ -x "$t" ] || t=tmux'


@dataclass
class Assembly:
    """For one session."""

    server: Server
    typist: Typist
    home: str
    commands: list[str] = field(default_factory=list)
    directories: list[str] = field(default_factory=list)  # that must exist
    typed_panes: list[str] = field(default_factory=list)

    def session(self, plan: SessionPlan, unfinished: str) -> None:
        """Until its last command has run, the session's option @nx_unfinished is `unfinished`."""
        if plan.name.startswith("$"):
            raise Invalid("tmux would take its name for a session's id")
        where = f"={plan.name}:"
        target, first = word(where), plan.windows[0]
        create = f"new-session -d -s {word(literal(_unescaped(plan.name)))}"
        if plan.size:
            create += f" -x {plan.size[0]} -y {plan.size[1]}"
        directory = self._absolute(plan.start_directory or first.panes[0].launch.directory)
        furnish = [
            f"set-option -t {target} @nx_unfinished {unfinished}",
            *session_defaults(target),
            note(SESSION, target, plan),
            *(f"set-environment -t {target} -- {word(key)} {word(value)}" for key, value in plan.environment.items()),
            *_options(f"-t {target}", plan.options),
            *_options("-g", plan.global_options),
        ]
        if history := plan.global_options.get("history-limit"):  # `spawning` would put the server's own back
            furnish += _options("-g", {"@nx_own_history": history})
            furnish += _options(f"-t {target}", {"history-limit": plan.options.get("history-limit", history)})
        elsewhere = first.panes[0].exit_code is not None or directory != self._absolute(first.panes[0].launch.directory)
        if plan.options or plan.global_options or elsewhere:
            # These must be settled before the first pane starts.
            parked = word(f"{where}{_PARKED}")
            self.commands += [f"{create} -c {word(literal(directory))} cat -", *furnish]
            self.commands.append(f"move-window -s {target} -t {parked}")
            self._window(where, first)
            self.commands.append(f"kill-window -t {parked}")
        else:
            self._pane(create, target, first.panes[0], furnish)
            if first.index is not None:
                move = f"move-window -s {target} -t {word(f'{where}{first.index}')}"
                self.commands.append(f'if-shell -F -t {target} "#{{!=:#{{window_index}},{first.index}}}" {word(move)}')
            self._fill(where, first)
        for window in plan.windows[1:]:
            self._window(where, window)
            if not window.focus:
                self.commands.append(f"last-window -t {word(where[:-1])}")
        self.commands.append(f"set-option -u -t {target} @nx_unfinished")

    def more_windows(self, live: LiveSession, windows: Sequence[WindowPlan]) -> None:
        for window in windows:
            self._window(f"{live.id}:", window)
            self.commands.append(f"last-window -t {word(live.id)}")

    def more_panes(self, live: LiveWindow, plan: WindowPlan, panes: Sequence[PanePlan]) -> None:
        self.commands.append(f"select-pane -t {word(live.panes[-1].id)}")
        self._split(word(live.id), plan, panes, len(live.panes) + len(panes))
        self.commands += [f"select-pane -t {word(pane.id)}" for pane in live.panes if pane.active]

    def _window(self, where: str, plan: WindowPlan) -> None:
        place = word(f"{where}{'' if plan.index is None else plan.index}")
        self._pane(f"new-window -t {place}", word(where), plan.panes[0])
        self._fill(where, plan)

    def _fill(self, where: str, plan: WindowPlan) -> None:
        """The rest of a window that has its first pane."""
        target, count = word(where), len(plan.panes)
        self.commands.append(note(WINDOW, target, plan))
        if plan.name:
            name = plan.name if plan.key else _unescaped(plan.name)
            self.commands.append(f"rename-window -t {target} -- {word(literal(name))}")
        self.commands += _options(f"-w -t {target}", plan.options)
        size = layouts.size(plan.layout)
        if count > 1 and (size or count > _TILES):
            # Room to split in. A layout string then brings its own size.
            self.commands.append(f"resize-window -t {target} -x {max(240, count * 2)} -y {max(60, count)}")
        self._split(target, plan, plan.panes[1:], count)
        if size:
            self.commands.append(f"resize-window -t {target} -x {size[0]} -y {size[1]}")
        if size or count > _TILES:
            self.commands.append(f"set-option -wu -t {target} window-size")
        after = next((number for number, pane in enumerate(reversed(plan.panes)) if pane.focus), 0)
        self.commands += [f"select-pane -t {word(f'{where}.-{after}')}"] * bool(after)
        self.commands += [f"resize-pane -Z -t {target}"] * plan.zoomed
        self.commands += _options(f"-w -t {target}", plan.options_after)

    def _split(self, target: str, plan: WindowPlan, panes: Sequence[PanePlan], total: int) -> None:
        for pane in panes:
            self._pane(f"split-window -t {target}", target, pane)
            self.commands += [f"select-layout -t {target} tiled"] * bool(plan.layout or total > _HALVES)
        if plan.layout:
            self.commands.append(f"select-layout -t {target} -- {word(plan.layout)}")

    def _pane(self, command: str, target: str, plan: PanePlan, at_once: Sequence[str] = ()) -> None:
        plan = typable(plan)
        remembered = plan.launch
        if plan.exit_code is None:
            launch = remembered.resumed(plan.conversation)
            self.directories.append(launch.directory)
        else:
            launch = Launch(argv=("/bin/sh", "-c", f"exit {plan.exit_code}"), directory="/")
        if shown := _shown_first(plan):
            buffer = token()
            self.commands.append(f"set-buffer -b {buffer} -- {word(shown)}")
            launch = _after_showing(buffer, launch)
        self.commands += [*spawn(self.server, command, target, launch), *at_once]
        if launch != remembered:
            own = {**launch_options(remembered), "@nx_status": "" if plan.exit_code is None else str(plan.exit_code)}
            self.commands += [f"set-option -p -t {target} {key} {word(value)}" for key, value in own.items()]
        name, enlisting = self.typist.enlist(target, plan)
        self.typed_panes += [name] * bool(enlisting)
        self.commands += [note(PANE, target, plan), *enlisting]

    def _absolute(self, directory: str) -> str:
        return posixpath.normpath(posixpath.join(self.home, re.sub("^~(/|$)", "", directory)))


def _options(scope: str, options: Mapping[str, str]) -> list[str]:
    return [f"set-option {scope} -- {word(literal(name))} {word(value)}" for name, value in options.items()]


def _shown_first(plan: PanePlan) -> str:
    lines = plan.scrollback.split("\n") if plan.scrollback else []
    lines += [f"nx: not restarted, since it could not be read exactly: {plan.unread}"] * bool(plan.unread)
    return "".join(CONTROL.sub(" ", line) + "\n" for line in lines)


def _after_showing(buffer: str, launch: Launch) -> Launch:
    show = f'{_OWN_TMUX}; "$t" -u save-buffer -b {buffer} - \\; delete-buffer -b {buffer} | cat'
    script = f"{show}\n{launcher.script(launch, remote=False)}"
    return replace(launch, command="", argv=("/bin/sh", "-c", script))


def _unescaped(stored: str) -> str:
    """What tmux must be given to store this name."""
    return re.sub(r"\\([\\$tn])", lambda found: {"t": "\t", "n": "\n"}.get(found[1], found[1]), stored)
