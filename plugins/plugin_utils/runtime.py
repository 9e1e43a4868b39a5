"""Where nx and its plays meet: a variable, and a private directory for files that need not outlive a login.

nx imports this before every command, so it imports nothing that Python has not loaded already.
"""

import os
import stat

# JSON: the variables that nx set for Ansible's sake, each with the caller's value or null.
CALLER_ENVIRONMENT = "NX_CALLER_ENVIRONMENT"
LONGEST = 38  # leaves room for ssh's socket name within the 104 bytes that macOS allows


def runtime_directory() -> str:
    base = os.environ.get("XDG_RUNTIME_DIR", "")
    path = f"{base}/nexus"
    if not (base.startswith("/") and len(os.fsencode(path)) <= LONGEST and os.access(base, os.W_OK)):
        path = f"/tmp/nexus-{os.getuid()}"
    if not os.path.lexists(path):
        os.makedirs(path, mode=0o700, exist_ok=True)
    found = os.lstat(path)
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o077:
        raise PermissionError(f"{path} must be a directory that only you can enter. Remove it, or set XDG_RUNTIME_DIR.")
    return path
