"""The tmux commands that make sessions, windows and panes. Each new one is made current, and so is the target."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from .... import launcher
from ....errors import Invalid
from ....model import DEFAULT_SIZE, Launch, Start
from ....shell import call, token
from ....typed_input import CONTROL
from ....workspace.live import LivePane, LiveSession, LiveWindow
from ....workspace.spec import PaneSpec, SessionSpec, WindowSpec
from ..panes.options import launch_options
from ..panes.spawn import PRINT_RESTART_NOTICE, Spawner, new_session, resized, session_defaults, set_variables
from ..panes.supervisor import supervised
from ..quoting import literal, unescaped, word
from . import layouts
from .metadata import PANE, SESSION, WINDOW, note
from .typing import Typist, claim, pending, typable

_HALVES, _TILES = 4, 25  # how many panes fit into 80x24, by halving and as tiles
_PARKED = 999_999  # the index of a window that only holds a new session open


@dataclass
class SessionCommands:
    """For one session."""

    spawner: Spawner
    typist: Typist
    home: str
    recorded: Collection[str]  # the jobs that have run on this node before
    size: tuple[int, int] = DEFAULT_SIZE
    commands: list[str] = field(default_factory=list)
    directories: list[str] = field(default_factory=list)  # that must exist
    shell_directories: list[str] = field(default_factory=list)  # of the shells in which nothing is to run
    typed_panes: list[str] = field(default_factory=list)

    def create(self, spec: SessionSpec, unfinished: str) -> None:
        """Until its last command has run, the session's option @nx_unfinished is `unfinished`."""
        if spec.name.startswith("$"):
            raise Invalid("tmux would take its name for a session's id")
        if ":" in spec.name:
            raise Invalid("tmux would take what follows the colon in its name for a window")
        where = f"={spec.name}:"
        target, first = word(where), spec.windows[0]
        create = new_session(unescaped(spec.name), self.size)
        directory = self._absolute(spec.start_directory or first.panes[0].launch.directory)
        furnish = [
            f"set-option -t {target} @nx_unfinished {unfinished}",
            *session_defaults(target),
            note(SESSION, target, spec),
            *set_variables(target, spec.environment),
            *_options(f"-t {target}", spec.options),
            *_options("-g", spec.global_options),
        ]
        if history := spec.global_options.get("history-limit"):  # `spawning` would put the server's own back
            furnish += _options("-g", {"@nx_own_history": history})
            furnish += _options(f"-t {target}", {"history-limit": spec.options.get("history-limit", history)})
        elsewhere = first.panes[0].exit_code is not None or directory != self._absolute(first.panes[0].launch.directory)
        if spec.options or spec.global_options or elsewhere:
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
        for window in spec.windows[1:]:
            self._window(where, window)
            if not window.focus:
                self.commands.append(f"last-window -t {word(where[:-1])}")
        self.commands.append(f"set-option -u -t {target} @nx_unfinished")

    def revise(self, live: LiveSession) -> None:
        """Of all who have read this revision, only the first gets past these."""
        target = word(f"{live.id}:")
        self.commands.append(f"set-option -o -t {target} @nx_revised_{live.revision} 1")
        self.commands.append(f"set-option -t {target} @nx_revision {live.revision + 1}")

    def run_again(self, live: LivePane, spec: PaneSpec) -> None:
        """In a fresh shell, which has the declared directory and nothing half typed."""
        self.commands.append(claim(word(live.id), live.unrun))
        self._pane(f"respawn-pane -k -t {word(live.id)}", word(live.id), replace(spec, job=live.job))

    def more_windows(self, live: LiveSession, windows: Sequence[WindowSpec]) -> None:
        for window in windows:
            self._window(f"{live.id}:", window)
            self.commands.append(f"last-window -t {word(live.id)}")

    def more_panes(self, live: LiveWindow, spec: WindowSpec, panes: Sequence[PaneSpec]) -> None:
        self.commands.append(f"select-pane -t {word(live.panes[-1].id)}")
        self._split(word(live.id), spec, panes, len(live.panes) + len(panes))
        self.commands += [f"select-pane -t {word(pane.id)}" for pane in live.panes if pane.active]

    def _window(self, where: str, spec: WindowSpec) -> None:
        place = word(f"{where}{'' if spec.index is None else spec.index}")
        self._pane(f"new-window -t {place}", word(where), spec.panes[0])
        self._fill(where, spec)

    def _fill(self, where: str, spec: WindowSpec) -> None:
        """The rest of a window that has its first pane."""
        target, count = word(where), len(spec.panes)
        self.commands += [note(WINDOW, target, spec), *resized(target, self.size)]
        if spec.name:
            name = spec.name if spec.key else unescaped(spec.name)
            self.commands.append(f"rename-window -t {target} -- {word(literal(name))}")
        self.commands += _options(f"-w -t {target}", spec.options)
        size = layouts.size(spec.layout)
        if count > 1 and (size or count > _TILES):
            # Room to split in. A layout string then brings its own size.
            self.commands.append(f"resize-window -t {target} -x {max(240, count * 2)} -y {max(60, count)}")
        self._split(target, spec, spec.panes[1:], count)
        if size:
            self.commands.append(f"resize-window -t {target} -x {size[0]} -y {size[1]}")
        if size or count > _TILES:
            self.commands.append(f"set-option -wu -t {target} window-size")
        after = next((number for number, pane in enumerate(reversed(spec.panes)) if pane.focus), 0)
        if after:
            self.commands.append(f"select-pane -t {word(f'{where}.-{after}')}")
        if spec.zoomed:
            self.commands.append(f"resize-pane -Z -t {target}")
        self.commands += _options(f"-w -t {target}", spec.options_after)

    def _split(self, target: str, spec: WindowSpec, panes: Sequence[PaneSpec], total: int) -> None:
        for pane in panes:
            self._pane(f"split-window -t {target}", target, pane)
            if spec.layout or total > _HALVES:
                self.commands.append(f"select-layout -t {target} tiled")
        if spec.layout:
            self.commands.append(f"select-layout -t {target} -- {word(spec.layout)}")

    def _pane(self, command: str, target: str, declared: PaneSpec, at_once: Sequence[str] = ()) -> None:
        spec = typable(replace(declared, commands=declared.commands or declared.lines))
        has_exited, again = spec.exit_code is not None, spec.job in self.recorded
        first = [PRINT_RESTART_NOTICE] if again and not has_exited else []
        # The record of a job that runs again has what the scrollback has, and must not get it twice.
        if shown := _shown_first(replace(spec, scrollback="") if first else spec):
            buffer = token()
            self.commands.append(f"set-buffer -b {buffer} -- {word(shown)}")
            first.append(call("nx_show_buffer", buffer))
        if has_exited:
            self.commands += self._exited(command, target, spec, spec.job if again else "", first)
        else:
            launch = spec.launch.resumed(spec.conversation)
            runs_something = launch.command_line or spec.commands or spec.digest
            (self.directories if runs_something else self.shell_directories).append(launch.directory)
            self.commands += self.spawner.pane(
                command, target, launch, job=spec.job, first=first, remembered=spec.launch
            )
        name, enlisting = self.typist.enlist(target, spec)
        if enlisting:
            self.typed_panes.append(name)
        self.commands += [*at_once, note(PANE, target, spec), *enlisting]
        if spec.digest and (spec.pending or spec.unread) and not enlisting:
            self.commands += pending(target, token())

    def _exited(self, command: str, target: str, spec: PaneSpec, job: str, first: Sequence[str]) -> list[str]:
        """A pane that only shows how its job has ended. The record gets no new run."""
        launch = Launch(argv=("/bin/sh", "-c", f"exit {spec.exit_code}"), directory="/")
        script = launcher.script(launch, first)
        argv = supervised(script, launch, Start(), "", False, self.spawner.server.settings)
        if job:
            self.spawner.openings.append(call("nx_relist", f"{self.spawner.directory}/{job}"))
        options = {**launch_options(spec.launch), "@nx_status": str(spec.exit_code), "@nx_job": job}
        return self.spawner.unrecorded(command, target, argv, launch, options)

    def _absolute(self, directory: str) -> str:
        return posixpath.normpath(posixpath.join(self.home, re.sub("^~(/|$)", "", directory)))


def _options(scope: str, options: Mapping[str, str]) -> list[str]:
    return [f"set-option {scope} -- {word(literal(name))} {word(value)}" for name, value in options.items()]


def _shown_first(spec: PaneSpec) -> str:
    lines = spec.scrollback.split("\n") if spec.scrollback else []
    if spec.unread:
        lines.append(f"nx: not restarted, since it could not be read exactly: {spec.unread}")
    return "".join(CONTROL.sub(" ", line) + "\n" for line in lines)
