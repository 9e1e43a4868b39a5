"""The sessions of a server."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ...jobs.record import Record
from ...jobs.state import Pane, ServerState
from ...model import (
    EXITED,
    LOST,
    QUEUED,
    RUNNING,
    Activity,
    Existing,
    Launch,
    Session,
    natural_order,
    timestamp,
    worst_exit_code,
)
from ...shell import Plan
from .panes.state import read_state
from .server import Server

_UNFINISHED = {LOST: 1, QUEUED: 2, RUNNING: 3}
_LOGIN_SHELLS = ("sh", "bash", "zsh", "fish", "dash", "ash", "ksh", "mksh", "tcsh", "csh")


def list_sessions(server: Server, history: bool = False) -> Plan[list[Session]]:
    plan = read_state(server, history=history)
    return Plan(plan.script, lambda reply: sessions_of(server.mux, plan.parse(reply)), plan.setup, seconds=plan.seconds)


def sessions_of(mux: str, state: ServerState, activities: Mapping[str, Activity] | None = None) -> list[Session]:
    sessions = [_of_panes(mux, panes, state.home, activities) for panes in state.sessions.values()]
    sessions += [
        _of_records(mux, each, state.home) for name, each in state.orphans.items() if name not in state.sessions
    ]
    sessions += [_of_records(mux, [each], state.home) for each in state.queued if each.name in state.sessions]
    removed = [each for each in state.records.values() if each.removed and each.id not in state.panes_by_job]
    history = [
        replace(_of_records(mux, [record], state.home), removed=timestamp(record.changed))
        for record in sorted(removed, key=lambda each: (each.changed, each.id))
        if record.has_begun
    ]
    return [*sorted(sessions, key=lambda session: natural_order(session.name)), *history]


def existing(mux: str, state: ServerState) -> dict[str, Existing]:
    def of(panes: list[Pane]) -> Existing:
        first = next((pane for pane in panes if pane.launch), panes[0])
        session = _of_panes(mux, panes, state.home)
        if first.dead:  # although somebody may have opened a shell beside it
            session = replace(session, status=EXITED, exit_code=first.exit_code)
        by_hand = _plain_start_command(first.details["start_command"]).lstrip("-")
        return Existing(session, first.launch or Launch(by_hand, directory=session.directory or "~"), state.home)

    queued = {
        each.name: Existing(_of_records(mux, [each], state.home), each.launch, state.home) for each in state.queued
    }
    return {**queued, **{name: of(panes) for name, panes in state.sessions.items()}}


def _of_panes(mux: str, panes: list[Pane], home: str, activities: Mapping[str, Activity] | None = None) -> Session:
    pane = next((pane for pane in panes if pane.window_active and pane.active), panes[0])
    exited = all(pane.dead for pane in panes)
    code = worst_exit_code([pane.exit_code for pane in panes]) if exited else None
    if code:  # show the command that failed
        pane = next(each for each in (pane, *panes) if each.exit_code == code)
    row, launch = pane.details, pane.launch
    command, directory = row["pane_current_command"], row["pane_current_path"]
    # Of a pane that is starting or dead, tmux knows only the launcher or its login.
    if launch and (pane.dead or command in ("sh", "tmux") or (launch.program and command in _LOGIN_SHELLS)):
        command = _program(launch) or command
    if launch and launch.command_line and directory == home and row["pane_current_command"] in _LOGIN_SHELLS:
        directory = ""  # a login runs at home
    return Session(
        name=pane.session,
        mux=mux,
        directory=directory or (_directory(launch, home) if launch else row["start_path"]) or None,
        command=command,
        status=EXITED if exited else RUNNING,
        exit_code=code,
        windows=int(row["session_windows"]),
        attached=row["session_attached"] != "0",
        command_line=(_command_line(launch) if launch else _plain_start_command(row["start_command"])) or None,
        created=timestamp(int(row["session_created"])),
        last_output=timestamp(max(int(each.details["window_activity"]) for each in panes)),
        job=pane.job or None,
        restarts=pane.restarts,
        **(_activity(pane, panes, activities) if activities else {}),
    )


def _activity(shown: Pane, panes: list[Pane], activities: Mapping[str, Activity]) -> dict[str, Any]:
    waiting = next((pane for pane in panes if activities[pane.id].waiting), None)
    return {
        **vars(activities[(waiting or shown).id]),
        "silent_for": min(activities[pane.id].silent_for for pane in panes),
        "waiting_pane": f"{waiting.window}.{waiting.index}" if waiting and len(panes) > 1 else None,
    }


def _of_records(mux: str, records: list[Record], home: str) -> Session:
    """Of several, the one that tells most."""
    record = max(records, key=lambda each: (_UNFINISHED.get(each.status, 0), each.exit_code or 0))
    ended = record.status not in _UNFINISHED
    return Session(
        name=record.name,
        mux=mux,
        directory=_directory(record.launch, home),
        command=_program(record.launch),
        status=record.status,
        exit_code=record.exit_code if record.status == EXITED else None,
        windows=0,
        command_line=_command_line(record.launch) or None,
        created=timestamp(record.created),
        last_output=timestamp(record.ended or record.changed) if ended else None,
        job=record.id,
        restarts=record.restarts,
    )


def _program(launch: Launch) -> str:
    words = [launch.program] if launch.program else launch.command.split()
    return words[0].rpartition("/")[2] if words else ""


def _command_line(launch: Launch) -> str:
    return launch.resume[0] if launch.resume else launch.command_line  # the rest is an agent's hooks and prompt


def _directory(launch: Launch, home: str) -> str:
    inside_home = re.sub("^~(/|$)", "", launch.directory)
    return launch.directory if launch.directory.startswith("/") else f"{home}/{inside_home}".rstrip("/")


def _plain_start_command(printed: str) -> str:
    """Each version quotes it differently, so take it only where no quoting is in doubt."""
    found = re.fullmatch(r'"([^"\\]*)"|([^"\'\\]*)', printed)
    return (found[1] or found[2] or "") if found else ""
