"""The commands that start any pane, and give a job its record."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ... import launcher
from ...jobs.pipes import LEASE_SECONDS
from ...jobs.record import launch_line, new_id
from ...model import HISTORY_LINES, Launch, Start
from ...shell import call, quote, token
from .pane import launch_options
from .server import Server
from .supervisor import recorder, supervised
from .text import literal, word


@dataclass
class Spawner:
    """For the panes of one session."""

    server: Server
    directory: str  # of the server's records
    name: str
    openings: list[str] = field(default_factory=list)  # shell that must run before the commands
    new_jobs: list[str] = field(default_factory=list)
    _mark: str = field(default_factory=token)

    def pane(
        self,
        command: str,
        target: str,
        launch: Launch,
        *,
        job: str = "",
        start: Start | None = None,
        first_line: str = "",
        remembered: Launch | None = None,
        has_pipe: bool = False,
        earlier_output: bool = False,
    ) -> list[str]:
        """Complete a command that makes a pane, such as `split-window`; `target` must name that pane afterwards.

        `job` is a record to go on with, and `remembered` what a restart runs, if that is not `launch`. With
        `earlier_output`, a new record begins with what the pane holds. Keep the commands on one line: tmux then has
        the pipe and remain-on-exit before it can notice even an instant exit.
        """
        settings, remembered = self.server.settings, remembered or launch
        if remembered.command_line and not settings.record:
            remembered = replace(remembered, no_record=True)
        # An agent prints only redraws.
        keeps_output = bool(remembered.command_line) and not (remembered.no_record or remembered.resume)
        keeps_output = keeps_output and bool(job or not has_pipe)
        is_new = bool(remembered.command_line) and not job
        job = (job or new_id()) if remembered.command_line else ""
        record = job and f"{self.directory}/{job}"
        self.new_jobs += [job] if is_new else []
        if is_new and keeps_output and earlier_output:
            self.openings.append(f"{call('nx_seed_record', record)} {target} 2>/dev/null")
        if job:
            self._open(record, remembered, keeps_output, start)
        script = launcher.script(launch, self.server.remote)
        if first_line:
            script = f"printf '%s\\n' {quote(first_line)}\n{script}"
        if start:  # tmux resizes the terminal a moment after it has started the command
            script = f"stty cols {start.size[0]} rows {start.size[1]} </dev/tty 2>/dev/null\n{script}"
        argv = ["/bin/sh", "-c", script]
        if launch.command_line or launch.log or launch.auto_reap:
            argv = supervised(script, launch, start or Start(), record, keeps_output, settings)
        commands = self.unrecorded(command, target, argv, launch, {**launch_options(remembered), "@nx_job": job})
        if (job or launch.log) and not has_pipe:
            commands.append(f"pipe-pane -t {target} {word(recorder(launch, record, keeps_output, settings))}")
        return commands

    def unrecorded(
        self, command: str, target: str, argv: Sequence[str], launch: Launch, options: dict[str, str]
    ) -> list[str]:
        return [
            f"set-environment -g {launcher.CARRIER} {word(launcher.exports(launch))}",
            f"{command} -c {_start_directory(launch.directory)} {' '.join(map(word, argv))}",
            f"set-option -w -t {target} remain-on-exit on",
            *(f"set-option -p -t {target} {key} {word(value)}" for key, value in options.items()),
        ]

    @property
    def discarding(self) -> str:
        """Shell for when the commands have failed."""
        return call("rm -rf", *(f"{self.directory}/{job}" for job in self.new_jobs)) if self.new_jobs else ":"

    def complaint(self, said: str) -> str:
        """Why a record could not be made, from what the openings have printed."""
        found = re.search(rf"^{self._mark} (.*)$", said, re.MULTILINE)
        return f"cannot write in {self.directory}: {found[1].rpartition(': ')[2]}" if found else ""

    def _open(self, record: str, launch: Launch, keeps_output: bool, start: Start | None) -> None:
        environment = json.dumps(launch.environment) if launch.environment else ""
        line = launch_line(launch, start.size if start else None)
        opening = call("nx_open_record", record, self.name, line, environment, keeps_output or "")
        if start and start.has_client:
            pipes = call("nx_open_pipes", record, LEASE_SECONDS, "err" if start.spool == "apart" else "")
            opening += f" && {{ {pipes} || ! {self.discarding}; }}"
        self.openings.append(f"nx_said=$(exec 2>&1; {opening}) || ! printf '%s\\n' \"{self._mark} $nx_said\"")


def resized(target: str, size: tuple[int, int]) -> list[str]:
    """tmux gives a new window the size of whichever client was last used. An attaching one still resizes it."""
    return [f"resize-window -t {target} -x {size[0]} -y {size[1]}", f"set-option -wu -t {target} window-size"]


def new_session(name: str, size: tuple[int, int]) -> str:
    return f"new-session -d -s {word(literal(name))} -x {size[0]} -y {size[1]}"


def session_defaults(session: str) -> list[str]:
    """What a new session needs on a server that somebody else configured. Use it within `spawning`."""
    return [
        f"set-option -t {session} destroy-unattached off",
        f'set-option -F -t {session} history-limit "#{{history-limit}}"',
    ]


def spawning(lines: Sequence[str]) -> list[str]:
    """Surround lines that make panes. A pane takes its history limit from the server, which gets its own back."""
    return [
        'set-option -gF @nx_own_history "#{history-limit}"',
        f'set-option -gF history-limit "#{{?@nx_history,#{{@nx_history}},{HISTORY_LINES}}}"',
        *lines,
        'set-option -gF history-limit "#{@nx_own_history}"',
        f"set-option -gu @nx_own_history ; set-environment -gu {launcher.CARRIER}",
    ]


def _start_directory(path: str) -> str:
    """Where later windows open. The launcher enters the directory by itself."""
    if path.startswith("/"):
        return word(literal(path))
    return word("#{HOME}/" + literal(re.sub("^~(/|$)", "", path)))
