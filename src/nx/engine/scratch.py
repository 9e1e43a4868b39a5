"""Private directories that go away with their process, or after a `kill -9` with the next command."""

import os
import shutil
import tempfile
from pathlib import Path

from ansible_collections.nexus.fleet.plugins.plugin_utils.runtime import runtime_directory


def directory() -> tempfile.TemporaryDirectory[str]:
    sweep()
    return tempfile.TemporaryDirectory(prefix=f"scratch-{os.getpid()}-", dir=runtime_directory())


def sweep(runtime: Path | None = None) -> None:
    for path in (runtime or Path(runtime_directory())).glob("scratch-*-*"):
        try:
            os.kill(int(path.name.split("-")[1]), 0)
        except OSError:
            shutil.rmtree(path, ignore_errors=True)
