"""Facts about processes that a test started."""

import contextlib
import subprocess
from pathlib import Path


def alive(pid: int) -> bool:
    """A zombie counts as gone: in a container nothing may reap it."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def children(pid: int, name: str = "") -> list[int]:
    listed = subprocess.run(["ps", "-o", "pid=,comm=", "--ppid", str(pid)], capture_output=True, text=True).stdout
    return [int(row.split()[0]) for row in listed.splitlines() if name in ("", row.split()[1])]


def channels(home: str | Path) -> list[int]:
    """The ssh clients of the channels that the user with this home has open."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            is_channel = b"\0-oLogLevel=VERBOSE\0" in (process / "cmdline").read_bytes()
            if is_channel and f"HOME={home}".encode() in (process / "environ").read_bytes().split(b"\0"):
                found.append(int(process.name))
    return found
