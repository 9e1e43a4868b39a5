"""Reading the files that users write, and replacing files safely."""

import contextlib
import fcntl
import math
import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from ..module_utils.errors import Invalid


def config_directory() -> Path:
    base = os.environ.get("XDG_CONFIG_HOME", "")
    return Path(os.path.normpath(base) if base.startswith("/") else Path.home() / ".config", "nexus")


def read_bytes(path: Path, max_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(max_bytes + 1)
    except OSError as error:
        raise Invalid(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > max_bytes:
        limit = f"{max_bytes >> 20} MiB" if max_bytes >> 20 else f"{max_bytes >> 10} KiB"
        raise Invalid(f"{path} is larger than {limit}.")
    return content


def read_text(path: Path, max_bytes: int) -> str:
    try:
        return read_bytes(path, max_bytes).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise Invalid(f"{path} is not UTF-8 text (at byte {error.start}). Save it as UTF-8.") from None


def replace(path: Path, text: str, mode: int = 0o600, durable: bool = True) -> None:
    """A reader sees the old file or the new one, whole. A symbolic link stays one."""
    path = path.resolve()
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.", suffix=".new")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(text.encode())
            file.flush()
            os.fchmod(descriptor, mode)
            if durable:
                os.fsync(descriptor)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)


@contextlib.contextmanager
def locked(directory: Path, seconds: float = math.inf) -> Iterator[None]:
    """A lock on a file would go when that is replaced. Raises BlockingIOError when the time is over."""
    descriptor, deadline = os.open(directory, os.O_RDONLY), time.monotonic() + seconds
    try:
        while True:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.02)
        yield
    finally:
        os.close(descriptor)


def fingerprint(path: str) -> list[int] | None:
    """Changes whenever the file does."""
    try:
        found = os.stat(path)  # noqa: PTH116 - called for each file before every command
    except OSError:
        return None
    return [found.st_ctime_ns, found.st_size, found.st_ino]
