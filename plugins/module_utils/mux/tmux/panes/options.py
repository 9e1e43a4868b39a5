"""What tmux and nx know about a pane: how it was started, and how it ended."""

from __future__ import annotations

import re
from collections.abc import Mapping

from ....errors import NexusError
from ....jobs.record import launch_data, launch_from
from ....model import Launch
from ..formats import variables
from ..quoting import pack, unpack

_SIGNALS = {"hup": 1, "int": 2, "quit": 3, "ill": 4, "trap": 5, "abrt": 6, "fpe": 8, "kill": 9, "segv": 11}
_SIGNALS.update(bus=10, pipe=13, alrm=14, term=15, xcpu=24, xfsz=25, usr1=30, usr2=31)

# tmux 3.1 tells a fatal signal only in the notice on the screen, which a format can search but not print.
_SIGNAL_ON_SCREEN = "".join(f"#{{?#{{C:Pane is dead (signal {number}#,}},{number},}}" for number in range(1, 16))
PANE_PID = "#{?pane_pid,#{pane_pid},#{@nx_pid}}"  # tmux 3.8 forgets that of a dead pane
SUPERVISED = "#{m:* nx-supervisor*,#{=40:pane_start_command}}"
STATUS_FIELDS = {
    # tmux gives a dead pane the status of any later child of its own that has the same process id.
    "supervisors_status": f"#{{?pane_dead,#{{?{SUPERVISED},#{{@nx_status}},}},}}",
    **variables("pane_dead", "pane_dead_status", "@nx_status"),
    "signal": "#{?pane_dead_signal,#{pane_dead_signal},"
    f"#{{?pane_dead,#{{?#{{==:#{{pane_dead_status}},}},{_SIGNAL_ON_SCREEN},}},}}}}",
}
DEATH_NOTICE = re.compile(r"(\x1b\[[\d;]*m)*Pane is dead\b")


def exit_code(row: Mapping[str, str]) -> int | None:
    """From a row with STATUS_FIELDS. macOS and the BSDs print a signal's name."""
    if status := row["supervisors_status"] or row["pane_dead_status"] or row["@nx_status"]:
        return int(status)
    signal = int(row["signal"]) if row["signal"].isdigit() else _SIGNALS.get(row["signal"].lower())
    return 128 + signal if signal else None


def launch_options(launch: Launch) -> dict[str, str]:
    """The pane options that remember a launch. The environment stands apart, so that a listing never carries it."""
    known = {"@nx_launch": pack(launch_data(launch)), "@nx_environment": pack(launch.environment)}
    if launch.restart:
        known["@nx_restarts"] = ""
    return {**known, "@nx_status": "", "@nx_ended": "", "@nx_mark": "", "@nx_stopping": ""}


def stored_launch(option: str, environment: str = "") -> Launch | None:
    """None for a pane that nx did not start, or whose options somebody has overwritten."""
    if not option:
        return None
    try:
        return launch_from(unpack(option), unpack(environment) if environment else {})
    except (ValueError, TypeError, AttributeError, NexusError):
        return None
