"""Facts about processes that a test started."""

import subprocess


def alive(pid: int) -> bool:
    """A zombie counts as gone: in a container nothing may reap it."""
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


def children(pid: int, name: str = "") -> list[int]:
    listed = subprocess.run(["ps", "-o", "pid=,comm=", "--ppid", str(pid)], capture_output=True, text=True).stdout
    return [int(row.split()[0]) for row in listed.splitlines() if name in ("", row.split()[1])]
