"""Copies of the checkout, and the tools that judge them."""

import fcntl
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
# What AWX's stock image has: ansible-core 2.18, ansible-runner and awx.awx, and nothing of Nexus. And two judges.
STOCK = ["ansible>=11,<12", "ansible-runner>=2.4", "galaxy-importer", "antsibull-docs"]


def copy_checkout(copy: Path) -> Path:
    """A repository that holds the files of the checkout as they are now."""
    listed = subprocess.check_output(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], cwd=ROOT)
    for name in filter(None, listed.decode().split("\0")):
        if os.path.lexists(ROOT / name):
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name, follow_symlinks=False)
    commit(copy)
    return copy


def commit(directory: Path) -> None:
    identity = ["-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
    for step in (["init", "-q"], ["add", "."], [*identity, "commit", "--allow-empty", "-qm", "test"]):
        subprocess.run(["git", *step], cwd=directory, check=True)


def stock_environment() -> Path:
    """The directory of its programs. It is made on first use."""
    venv, uv = Path(sys.prefix, "stock"), Path(sys.executable).with_name("uv")
    with Path(__file__).open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        complete = venv / "complete"
        if not (complete.exists() and complete.read_text() == str(STOCK)):
            subprocess.run([sys.executable, "-m", "venv", "--clear", "--without-pip", venv], check=True)
            subprocess.run([uv, "pip", "install", "--quiet", "--python", venv, *STOCK], check=True)
            complete.write_text(str(STOCK))
    return venv / "bin"
