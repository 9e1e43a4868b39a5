"""The two shells that serve a job on its node: the supervisor in its pane, and the recorder at the end of its pipe."""

from __future__ import annotations

from ....errors import Invalid
from ....model import Launch, Start
from ....node import Settings
from ....shell import ShellWord, call, quote_path, token
from ....shell_library import with_functions

MARK = ": nx-supervisor"
MAX_PIPE_COMMAND = 8000  # tmux gives it to strftime, with a buffer of 8 KiB


def supervised(
    script: str, launch: Launch, start: Start, record: str, keeps_output: bool, settings: Settings
) -> list[str]:
    """The argv that runs a `sh` script as a pane's command."""
    last_steps = f"{MARK}\n" + with_functions('nx_leave "$@"')
    end_mark = token() if keeps_output and not launch.log else ""
    spool_bytes = settings.job_output_mib << 20 if start.is_spooled else ""
    arguments = (record, end_mark, _log(launch), launch.auto_reap, start.stdin, spool_bytes)
    supervise = call("nx_supervise", ShellWord('"$1"'), *arguments, ShellWord('"$2"'))
    return ["/bin/sh", "-c", f"{MARK}\n{with_functions(supervise)}", "sh", script, last_steps]


def recorder(launch: Launch, record: str, keeps_output: bool, settings: Settings) -> str:
    """The command for `pipe-pane`, which expands it as a time and as a format."""
    job_bytes = settings.job_output_mib << 20 if keeps_output else ""
    recording = call("nx_record", record, _log(launch), job_bytes, *sweep_limits(settings))
    recording = recording.replace("#[", "#''[")  # tmux would take that for a style
    script = with_functions(recording).replace("#", "##").replace("%", "%%")
    if len(script.encode()) > MAX_PIPE_COMMAND:
        raise Invalid("The path of the log or of the records is too long.")
    return f": nx-recorder\nexport TMUX=#{{q:socket_path}},0,0 TMUX_PANE=#{{pane_id}}\n{script}"


def sweep_limits(settings: Settings) -> tuple[int, int]:
    return settings.history_days, settings.node_output_mib << 10


def _log(launch: Launch) -> str:
    return quote_path(launch.log) if launch.log else ""
