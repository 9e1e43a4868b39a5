"""The work of scripts/install, once that has found a Python."""

import fcntl
import os
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / "bin/python"
LOCKED = ROOT / "requirements-dev.txt"
PROJECT = ROOT / "pyproject.toml"
# Written last, so that an install that was cut short is made again.
INSTALLED = VENV / ".installed"
INSTALLED_DEV = VENV / ".installed-dev"


def is_current(stamp: Path, *sources: Path) -> bool:
    return stamp.exists() and all(source.stat().st_mtime_ns <= stamp.stat().st_mtime_ns for source in sources)


def has_pip() -> bool:
    return PYTHON.exists() and subprocess.run([PYTHON, "-Im", "pip", "--version"], capture_output=True).returncode == 0


def install(dev: bool) -> None:
    print(f"Installing {'nx and its test tools' if dev else 'nx'} into {VENV} ...", file=sys.stderr)
    as_of = max(time.time_ns(), PROJECT.stat().st_mtime_ns, LOCKED.stat().st_mtime_ns)
    if not has_pip():
        base_python = Path(sys.executable).resolve()
        if subprocess.run([base_python, "-Im", "venv", "--clear", VENV]).returncode:
            sys.exit("Could not make .venv. On Debian and Ubuntu, install python3-venv.")
    wanted = ["--requirement" if dev else "--constraint", LOCKED, "--editable", ROOT]
    if subprocess.run([PYTHON, "-Im", "pip", "install", "--quiet", "--disable-pip-version-check", *wanted]).returncode:
        sys.exit("pip could not install nx; its message is above. The next run tries again.")
    # pip leaves an editable install's own files uncompiled, and PYTHONDONTWRITEBYTECODE would keep them so.
    subprocess.run([PYTHON, "-Im", "compileall", "-q", ROOT / "src", ROOT / "plugins"])
    for stamp in (INSTALLED, INSTALLED_DEV) if dev else (INSTALLED,):
        stamp.touch()
        os.utime(stamp, ns=(as_of, as_of))
    print("Installed.", file=sys.stderr)


def main() -> None:
    dev = "--dev" in sys.argv[1:]
    with Path(__file__).open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # the kernel frees it however this process ends
        if not (is_current(INSTALLED_DEV, PROJECT, LOCKED) if dev else is_current(INSTALLED, PROJECT)):
            install(dev)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:
        sys.exit(f"Could not install nx: {error}")
