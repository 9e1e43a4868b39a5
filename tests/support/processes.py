"""Facts about processes that a test started."""

import subprocess


def alive(pid: int) -> bool:
    """A zombie counts as gone: in a container nothing may reap it."""
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")
