"""The tmux commands that make sessions, windows and panes. Each new one is made current, and so is the target."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ... import launcher
from ...blueprint import PanePlan, SessionPlan, WindowPlan
from ...errors import Invalid
from ...model import DEFAULT_SIZE, RESTART_NOTICE, Launch, Start
from ...shell import call, token
from . import layouts
from .census import LivePane, LiveSession, LiveWindow
from .notes import PANE, SESSION, WINDOW, note
from .pane import launch_options
from .programs import CONTROL
from .spawning import Spawner, new_session, resized, session_defaults
from .supervisor import supervised
from .text import literal, unescaped, word
from .typist import Typist, claim, pending, typable

_HALVES, _TILES = 4, 25  # how many panes fit into 80x24, by halving and as tiles
_PARKED = 999_999  # the index of a window that only holds a new session open
_OWN_TMUX = 't=${TMUX%,*}; t=/proc/${t##*,}/exe; [ -x "$t" ] || t=tmux'


@dataclass
class Assembly:
    """For one session."""

    spawner: Spawner
    typist: Typist
    home: str
    recorded: Collection[str]  # the jobs that have run on this node before
    size: tuple[int, int] = DEFAULT_SIZE
    commands: list[str] = field(default_factory=list)
    directories: list[str] = field(default_factory=list)  # that must exist
    typed_panes: list[str] = field(default_factory=list)

    def session(self, plan: SessionPlan, unfinished: str) -> None:
        """Until its last command has run, the session's option @nx_unfinished is `unfinished`."""
        if plan.name.startswith("$"):
            raise Invalid("tmux would take its name for a session's id")
        where = f"={plan.name}:"
        target, first = word(where), plan.windows[0]
        create = new_session(unescaped(plan.name), self.size)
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

    def revise(self, live: LiveSession) -> None:
        """Of all who have read this revision, only the first gets past these."""
        target = word(f"{live.id}:")
        self.commands.append(f"set-option -o -t {target} @nx_revised_{live.revision} 1")
        self.commands.append(f"set-option -t {target} @nx_revision {live.revision + 1}")

    def run_again(self, live: LivePane, plan: PanePlan) -> None:
        """In a fresh shell, which has the declared directory and nothing half typed."""
        self.commands.append(claim(word(live.id), live.unrun))
        self._pane(f"respawn-pane -k -t {word(live.id)}", word(live.id), replace(plan, job=live.job))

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
        self.commands += [note(WINDOW, target, plan), *resized(target, self.size)]
        if plan.name:
            name = plan.name if plan.key else unescaped(plan.name)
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

    def _pane(self, command: str, target: str, declared: PanePlan, at_once: Sequence[str] = ()) -> None:
        plan = typable(replace(declared, commands=declared.commands or declared.lines))
        launch = plan.launch.resumed(plan.conversation)
        if plan.exit_code is None:
            self.directories.append(launch.directory)
        else:
            launch = Launch(argv=("/bin/sh", "-c", f"exit {plan.exit_code}"), directory="/")
        again = plan.job in self.recorded
        # The record of a job that runs again has what the scrollback has, and must not get it twice.
        if shown := _shown_first(replace(plan, scrollback="") if again and plan.exit_code is None else plan):
            buffer = token()
            self.commands.append(f"set-buffer -b {buffer} -- {word(shown)}")
            launch = _after_showing(buffer, launch)
        if plan.exit_code is None:
            notice = RESTART_NOTICE if again else ""
            self.commands += self.spawner.pane(
                command, target, launch, job=plan.job, first_line=notice, remembered=plan.launch
            )
        else:
            self.commands += self._exited(command, target, launch, plan, plan.job if again else "")
        name, enlisting = self.typist.enlist(target, plan)
        self.typed_panes += [name] if enlisting else []
        self.commands += [*at_once, note(PANE, target, plan), *enlisting]
        if plan.digest and (plan.pending or plan.unread) and not enlisting:
            self.commands += pending(target, token())

    def _exited(self, command: str, target: str, launch: Launch, plan: PanePlan, job: str) -> list[str]:
        """A pane that only shows how its job has ended. The record gets no new run."""
        argv = supervised(
            launcher.script(launch, remote=False), launch, Start(), "", False, self.spawner.server.settings
        )
        if job:
            self.spawner.openings.append(f"{call('nx_relist', f'{self.spawner.directory}/{job}')} 2>/dev/null")
        options = {**launch_options(plan.launch), "@nx_status": str(plan.exit_code), "@nx_job": job}
        return self.spawner.unrecorded(command, target, argv, launch, options)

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
