"""The two shells that serve a job on its node: the supervisor in its pane, and the recorder at the end of its pipe."""

from __future__ import annotations

from ....errors import Invalid
from ....model import RESTART_NOTICE, Launch, Start
from ....node import Settings
from ....shell import ShellWord, call, quote_path, token
from ....shell_library import Define, with_functions

MARK = ": nx-supervisor"
MAX_PIPE_COMMAND = 8000  # tmux gives it to strftime, with a buffer of 8 KiB


def supervised(
    script: str,
    launch: Launch,
    start: Start,
    record: str,
    keeps_output: bool,
    settings: Settings,
    from_queue: Define | None = None,
) -> list[str]:
    """The argv that runs a `sh` script as a pane's command."""
    define = from_queue or with_functions
    last_steps = f"{MARK}\n" + define('nx_leave "$@"')
    end_mark = token() if keeps_output and not launch.log else ""
    spool_bytes = settings.job_output_mib << 20 if start.is_spooled else ""
    arguments = (record, end_mark, _log(launch), launch.auto_reap, start.stdin, spool_bytes)
    later_runs = (RESTART_NOTICE if from_queue else "", launch.restart, launch.retries or "", ShellWord('"${3-}"'))
    itself = f"{MARK}\n" + define(call("nx_supervise", ShellWord('"$1"'), *arguments, ShellWord('"$2"'), *later_runs))
    return ["/bin/sh", "-c", itself, "sh", script, last_steps, *([itself] if launch.restart else [])]


def recorder(
    launch: Launch, record: str, keeps_output: bool, settings: Settings, from_queue: Define | None = None
) -> str:
    """The command for `pipe-pane`, which expands it as a time and as a format."""
    job_bytes = settings.job_output_mib << 20 if keeps_output else ""
    recording = call("nx_record", record, _log(launch), job_bytes, *sweep_limits(settings))
    pane = "export TMUX=#{q:socket_path},0,0 TMUX_PANE=#{pane_id}"
    if from_queue and launch.needs_slot:
        pane += "\nsupervisor=#{pane_pid}"
        recording = f'{call("nx_guard_slot", record)} "$supervisor" >/dev/null 2>&1 &\n{recording}'
    script = (from_queue or with_functions)(recording).replace("#[", "#''[")  # tmux would take that for a style
    script = script.replace("#", "##").replace("%", "%%")
    if len(script.encode()) > MAX_PIPE_COMMAND:
        raise Invalid("The path of the log or of the records is too long.")
    return f": nx-recorder\n{pane}\n{script}"


def sweep_limits(settings: Settings) -> tuple[int, int]:
    return settings.history_days, settings.node_output_mib << 10


def _log(launch: Launch) -> str:
    return quote_path(launch.log) if launch.log else ""
