"""Facts about processes that a test started."""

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
