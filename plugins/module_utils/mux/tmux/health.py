"""The tmux that a node has, and whether it can talk to the server that runs there."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ...shell import Plan, Reply
from .server import Server

PATIENCE_SECONDS = 3
_SILENT = 137

# A client of another version may wait for ever. Its output goes to a file, since the server would hold a pipe open.
DEFINE_BRIEFLY = rf"""nx_briefly() {{
  nx_said=$(mktemp) || return
  "$nx_tmux" -u "$@" >"$nx_said" 2>&1 &
  nx_client=$!
  (sleep {PATIENCE_SECONDS}; kill -9 "$nx_client") >/dev/null 2>&1 &
  nx_timer=$!
  wait "$nx_client" 2>/dev/null; nx_status=$?
  kill "$nx_timer" 2>/dev/null; wait "$nx_timer" 2>/dev/null
  cat "$nx_said"; rm -f "$nx_said"
  return "$nx_status"
}}"""


@dataclass(frozen=True)
class Program:
    path: str = ""  # empty: tmux is missing
    version: str = ""
    problem: str = ""


@dataclass(frozen=True)
class RunningServer:
    running: bool = False
    version: str = ""
    problem: str = ""


def program(server: Server) -> Plan[Program]:
    def parse(reply: Reply) -> Program:
        path, _, said = reply.text.strip().partition("\n")
        found = re.search(r"^tmux (\S+)$", said, re.MULTILINE)
        if not path:
            return Program(
                problem=f"tmux is missing: it is not at {server.binary}" if server.binary else "tmux is missing"
            )
        if reply.status or not found:
            return Program(path, problem=f"{path} does not run as tmux: {said or f'status {reply.status}'}")
        too_old = re.match(r"(next-)?[012]\.", found[1])
        return Program(path, found[1], f"tmux 3.0 or later is needed, and {path} is {found[1]}" if too_old else "")

    return Plan(
        'nx_path=$(command -v "$nx_tmux") && [ -e "$nx_path" ] && echo "$nx_path" && "$nx_tmux" -V', parse, server.setup
    )


def running_server(server: Server) -> Plan[RunningServer]:
    def parse(reply: Reply) -> RunningServer:
        if reply.status == 0:
            return RunningServer(True, reply.text.partition("\n")[0])
        problem = trouble(reply)
        return RunningServer(bool(problem), problem=problem)

    ask = 'command -v "$nx_tmux" >/dev/null || return 127\nnx_briefly -L "$nx_socket" list-sessions -F "#{version}"'
    return Plan(f"{DEFINE_BRIEFLY}\n{ask}", parse, server.setup, seconds=PATIENCE_SECONDS)


def trouble(reply: Reply) -> str:
    """What went wrong in a call of nx_briefly. That there is no server, or no tmux, is no trouble."""
    if reply.status == _SILENT:
        return f"the tmux server did not answer in {PATIENCE_SECONDS} s"
    if reply.status in (0, 127) or re.match(r"no server running|error connecting .*\(No such file", reply.text):
        return ""
    return "; ".join(reply.text.strip().splitlines()) or f"tmux ended with status {reply.status}"
