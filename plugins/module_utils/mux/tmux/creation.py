"""Starting a session, and the commands that start any pane."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ... import launcher
from ...errors import NexusError
from ...model import HISTORY_LINES, Launch
from ...shell import Plan, Reply, quote, quote_path
from .aftercare import aftercare
from .pane import launch_options
from .server import Server, find
from .startup import source
from .supervisor import supervised
from .text import check_name, literal, word

_NO_DIRECTORY, _TAKEN, _NO_LOG, _NO_ENTRY = 4, 5, 6, 7


def create(server: Server, name: str, launch: Launch, check: bool) -> Plan[bool]:
    session = word(f"={check_name(name)}:")
    commands = [
        *spawn(server, f"new-session -d -s {word(literal(name))}", session, launch),
        *session_defaults(session),
        *(f"set-environment -t {session} {key} {word(value)}" for key, value in launch.environment.items()),
    ]
    directory = quote_path(launch.directory)
    lines = [
        f"{find(name)} >/dev/null && return {_TAKEN}",
        f"[ -e {directory} ] || return {_NO_DIRECTORY}",
        f"(cd {directory}) 2>/dev/null || return {_NO_ENTRY}",
    ]
    if launch.log and not check:
        lines.append(f"(umask 077; : >>{quote_path(launch.log)}) || return {_NO_LOG}")
    lines.append("nx_tmux -V" if check else source(spawning([" ; ".join(commands)])))

    def parse(reply: Reply) -> bool:
        if reply.status == _TAKEN or (reply.status and "duplicate session" in reply.text):
            return False
        if reply.status == _NO_DIRECTORY:
            raise NexusError(f"The directory {launch.directory} does not exist")
        if reply.status == _NO_ENTRY:
            raise NexusError(f"{launch.directory} is not a directory that can be entered")
        if reply.status == _NO_LOG:
            raise NexusError(f"The log {launch.log} cannot be written: {reply.text.strip().rpartition(': ')[2]}")
        server.checked(reply)
        return True

    return Plan("\n".join(lines), parse, server.setup, changes=not check)


def spawn(server: Server, command: str, target: str, launch: Launch, first_line: str = "") -> list[str]:
    """Complete a command that makes a pane, such as `split-window`; `target` must name that pane afterwards.

    Keep these on one line: tmux then sets remain-on-exit before it can notice even an instant exit.
    """
    script = launcher.script(launch, server.remote)
    if first_line:
        script = f"printf '%s\\n' {quote(first_line)}\n{script}"
    plain_shell = not (launch.command_line or launch.log or launch.auto_reap or launch.await_follower)
    argv = ["/bin/sh", "-c", script] if plain_shell else supervised(script, launch.await_follower)
    return [
        f"set-environment -g {launcher.CARRIER} {word(launcher.exports(launch))}",
        f"{command} -c {_start_directory(launch.directory)} {' '.join(map(word, argv))}",
        f"set-option -w -t {target} remain-on-exit on",
        *(f"set-option -p -t {target} {key} {word(value)}" for key, value in launch_options(launch).items()),
        *aftercare(target, launch),
    ]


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
