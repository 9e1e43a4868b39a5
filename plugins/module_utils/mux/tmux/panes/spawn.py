"""The commands that start any pane, and give a job its record."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from .... import launcher
from ....jobs.pipes import LEASE_SECONDS
from ....jobs.record import launch_line, new_id
from ....model import DEFAULT_SIZE, HISTORY_LINES, RESTART_NOTICE, Launch, Start
from ....node import Settings
from ....shell import ShellWord, call, token
from ....shell_library import with_functions
from ..queue import files
from ..quoting import literal, word
from ..server import Server
from . import agent_hook
from .options import launch_options
from .supervisor import recorder, supervised

TYPIST = "nx_type_in_own_pane"
PRINT_RESTART_NOTICE = call("printf", "%s\\n", RESTART_NOTICE)
_WANTED_HISTORY = f"#{{?@nx_history,#{{@nx_history}},{HISTORY_LINES}}}"
_HAS_MORE_HISTORY = f"#{{e|>:#{{@nx_own_history}},{_WANTED_HISTORY}}}"
# Around lines that make panes. A pane takes its history limit from the server, which gets its own back.
BEFORE_SPAWNING = (
    # With a target that exists, the format would give that session's limit.
    'set-option -gF -t %999999999 @nx_own_history "#{history-limit}"',
    # Since 3.7 a lower one cuts the history of the panes that are there.
    f'set-option -gF history-limit "#{{?{_HAS_MORE_HISTORY},#{{@nx_own_history}},{_WANTED_HISTORY}}}"',
)
AFTER_SPAWNING = (
    'set-option -gF history-limit "#{@nx_own_history}"',
    "set-option -gu @nx_own_history",
    f"set-environment -gu {launcher.CARRIER} ; set-environment -gu {launcher.CALLER_CARRIER}",
)


@dataclass
class Spawner:
    """For the panes of one session."""

    server: Server
    directory: str  # of the server's records
    name: str
    caller: str  # from `launcher.read_caller`
    openings: list[str] = field(default_factory=list)  # shell that must run before the commands
    new_jobs: list[str] = field(default_factory=list)
    for_queue: bool = False  # the commands are stored on the node, which runs them later
    _mark: str = field(default_factory=token)

    def pane(
        self,
        command: str,
        target: str,
        launch: Launch,
        *,
        job: str = "",
        start: Start | None = None,
        first: Sequence[str] = (),
        remembered: Launch | None = None,
        has_pipe: bool = False,
        earlier_output: bool = False,
    ) -> list[str]:
        """Complete a command that makes a pane, such as `split-window`; `target` must name that pane afterwards.

        `first` are calls that the pane makes before its command. `job` is a record to go on with, and `remembered` what
        a restart runs, if that is not `launch`. With `earlier_output`, a new record begins with what the pane holds.
        Keep the commands on one line: tmux then has the pipe and remain-on-exit before it can notice an instant exit.
        """
        settings = self.server.settings
        remembered = as_recorded(remembered or launch, settings)
        keeps_output = has_output_on_record(remembered) and bool(job or not has_pipe)
        is_new = bool(remembered.command_line) and not job
        job = (job or new_id()) if remembered.command_line else ""
        record = job and f"{self.directory}/{job}"
        if is_new:
            self.new_jobs.append(job)
        if is_new and keeps_output and earlier_output:
            self.openings.append(call("nx_seed_record", record, ShellWord(target)))
        if job and not self.for_queue:
            self._open(record, remembered, keeps_output, start)
        if start and not start.is_spooled:  # tmux resizes the terminal a moment after it has started the command
            first = [call("nx_set_size", *start.size, ShellWord('"${2-}"')), *first]
        if launch.agent:
            launch, keeping = agent_hook.prepared(launch, record)
            first = [*first, *keeping]
        if self.caller:
            first = [*first, launcher.ADOPT_CALLER]
        elif self.for_queue and not settings.remote:
            first = [*first, launcher.FORGET_CALLER]
        stored = files.loader(self.directory) if self.for_queue else None
        typist, tells = TYPIST if settings.remote or stored else "", bool(start and start.verify)
        script = launcher.script(launch, first, typist, tells, stored or with_functions)
        argv = ["/bin/sh", "-c", script]
        if launch.command_line or launch.log or launch.auto_reap:
            argv = supervised(script, launch, start or Start(), record, keeps_output, settings, stored)
        commands = [f"set-environment -g {launcher.CALLER_CARRIER} {word(self.caller)}"] if self.caller else []
        commands += self.unrecorded(command, target, argv, launch, {**launch_options(remembered), "@nx_job": job})
        commands += agent_hook.describing(launch, target) if launch.agent else []
        if job or launch.log:
            piping = f"pipe-pane -t {target} {word(recorder(launch, record, keeps_output, settings, stored))}"
            # tmux 3.8 closes a pane's pipe when it dies, which may be after we have looked.
            commands.append(
                f"if-shell -F -t {target} '#{{==:#{{pane_pipe}},0}}' {word(piping)}" if has_pipe else piping
            )
        return commands

    def unrecorded(
        self, command: str, target: str, argv: Sequence[str], launch: Launch, options: dict[str, str]
    ) -> list[str]:
        return [
            f"set-environment -g {launcher.CARRIER} {word(launcher.exports(launch))}",
            f"{command} -c {_start_directory(launch.directory)} {' '.join(map(word, argv))}",
            f"set-option -w -t {target} remain-on-exit on",
            f'set-option -pF -t {target} @nx_pid "#{{pane_pid}}"',
            f"set-option -p -t {target} @nx_started '%s'",
            f"set-option -pF -t {target} @nx_started '#{{T:@nx_started}}'",
            *(f"set-option -p -t {target} {key} {word(value)}" for key, value in options.items()),
        ]

    @property
    def discarding(self) -> str:
        """The call for when the commands have failed."""
        return call("nx_discard", self.directory, *self.new_jobs)

    def complaint(self, said: str) -> str:
        """Why a record could not be made, from what the openings have printed."""
        found = re.search(rf"^{self._mark} (.*)$", said, re.MULTILINE)
        return f"cannot write in {self.directory}: {found[1].rpartition(': ')[2]}" if found else ""

    def _open(self, record: str, launch: Launch, keeps_output: bool, start: Start | None) -> None:
        size = start.size if start else None
        what = (self.name, *contents(launch, size), keeps_output)
        opening = call("nx_or_complain", self._mark, "nx_open_record", record, *what)
        if launch.restart:  # so that the node can start it again after a reboot
            lines = stored_start(self.server, self.directory, self.name, launch, record.rpartition("/")[2], size)
            keeping = call("nx_or_complain", self._mark, "nx_keep_start", record, lines, files.policy(launch))
            opening += f" && {files.furnishing(self.server, self.directory)} 2>/dev/null && {keeping}"
        if start and start.has_client:
            opening += " && " + call("nx_or_complain", self._mark, "nx_open_pipes", record, LEASE_SECONDS, start.spool)
        self.openings.append(opening)


def as_recorded(launch: Launch, settings: Settings) -> Launch:
    return replace(launch, no_record=True) if launch.command_line and not settings.record else launch


def has_output_on_record(launch: Launch) -> bool:
    """An agent prints only redraws."""
    return bool(launch.command_line) and not (launch.no_record or launch.resume)


def contents(launch: Launch, size: tuple[int, int] | None) -> tuple[str, str]:
    """Of a record's files `launch` and `environment`."""
    return launch_line(launch, size), json.dumps(launch.environment) if launch.environment else ""


def job_session(spawner: Spawner, launch: Launch, start: Start, job: str = "") -> str:
    """The line that makes a session with that one pane."""
    session = word(f"={spawner.name}:")
    commands = spawner.pane(new_session(spawner.name, start.size), session, launch, job=job, start=start)
    commands += [*resized(session, start.size), *session_defaults(session), *set_variables(session, launch.environment)]
    return " ; ".join(commands)


def stored_start(
    server: Server, directory: str, name: str, launch: Launch, job: str, size: tuple[int, int] | None
) -> str:
    """The lines of tmux.conf by which the node starts a job later."""
    spawner = Spawner(server, directory, name, "", for_queue=True)
    return "\n".join(spawning([job_session(spawner, launch, Start(size or DEFAULT_SIZE), job)]))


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
    return [*BEFORE_SPAWNING, *lines, *AFTER_SPAWNING]


def _start_directory(path: str) -> str:
    """Where later windows open. The launcher enters the directory by itself."""
    if path.startswith("/"):
        return word(literal(path))
    return word("#{HOME}/" + literal(re.sub("^~(/|$)", "", path)))


def set_variables(session: str, environment: Mapping[str, str]) -> list[str]:
    """For the panes that are opened later."""
    return [f"set-environment -t {session} -- {word(name)} {word(value)}" for name, value in environment.items()]
