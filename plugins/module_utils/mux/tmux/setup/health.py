"""The tmux that a node has, and whether it can talk to the server that runs there."""

from __future__ import annotations

import re
from dataclasses import dataclass

from .... import launcher
from ....model import Launch
from ....shell import Plan, Reply, call
from ..panes.spawn import TYPIST
from ..server import Server

PATIENCE_SECONDS, TRIAL_SECONDS = 3, 8
_SILENT = 137


@dataclass(frozen=True)
class TmuxProgram:
    path: str = ""  # empty: tmux is missing
    version: str = ""
    problem: str = ""


@dataclass(frozen=True)
class RunningServer:
    running: bool = False
    version: str = ""
    problem: str = ""


@dataclass(frozen=True)
class StartUp:
    state: str  # ok, asks, ends or slow
    question: str = ""


def program(server: Server) -> Plan[TmuxProgram]:
    def parse(reply: Reply) -> TmuxProgram:
        path, _, said = reply.text.strip().partition("\n")
        found = re.search(r"^tmux (\S+)$", said, re.MULTILINE)
        if not path:
            given = server.settings.tmux
            return TmuxProgram(problem=f"tmux is missing: it is not at {given}" if given else "tmux is missing")
        if reply.status or not found:
            return TmuxProgram(path, problem=f"{path} does not run as tmux: {said or f'status {reply.status}'}")
        too_old = re.match(r"(next-)?[012]\.", found[1])
        return TmuxProgram(path, found[1], f"tmux 3.0 or later is needed, and {path} is {found[1]}" if too_old else "")

    return Plan("nx_print_version", parse, server.setup)


def running_server(server: Server) -> Plan[RunningServer]:
    def parse(reply: Reply) -> RunningServer:
        if reply.status == 0:
            return RunningServer(True, reply.text.partition("\n")[0])
        problem = trouble(reply)
        return RunningServer(bool(problem), problem=problem)

    script = call("nx_tmux_briefly", PATIENCE_SECONDS, "list-sessions", "-F", "#{version}")
    return Plan(script, parse, server.setup, seconds=PATIENCE_SECONDS)


def start_up(server: Server) -> Plan[StartUp]:
    """Of a job, tried for real. On this machine a job has no login."""

    def parse(reply: Reply) -> StartUp:
        verdict, *lines = reply.text.splitlines() or [""]
        if verdict == "verdict asks ":
            return StartUp("asks", lines[-1])
        if verdict == "verdict ":
            return StartUp("slow")
        return StartUp("ends" if "no-login" in lines else "ok")

    script = launcher.script(Launch(argv=("cat", "-")), typist=TYPIST, tells=True)
    trying = call("nx_try_launch", TRIAL_SECONDS, script) if server.settings.remote else ""
    return Plan(trying, parse, server.setup, seconds=2 * TRIAL_SECONDS)


def exit_unattached() -> Plan[list[str]]:
    return Plan("nx_print_exit_unattached", lambda reply: reply.text.splitlines())


def trouble(reply: Reply) -> str:
    """What went wrong in a call of `nx_tmux_briefly`. That there is no server, or no tmux, is no trouble."""
    if reply.status == _SILENT:
        return f"the tmux server did not answer in {PATIENCE_SECONDS} s"
    if reply.status in (0, 127) or re.match(r"no server running|error connecting .*\(No such file", reply.text):
        return ""
    return "; ".join(reply.text.strip().splitlines()) or f"tmux ended with status {reply.status}"
