"""The controller from outside: start it, give it a play, ask after it."""

import contextlib
import fcntl
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError, from_kind
from nx.engine import environment, services, wire
from nx.engine.play import Listener, NoSuchHost, Play, TaskEvent

START_SECONDS = 30


class Unavailable(Exception):
    """No controller took the play, so it has not run."""


def run(play: Play, listener: Listener) -> None:
    link, worker = _submit({"play": json.dumps(vars(play))})
    with contextlib.closing(link):
        try:
            how, text = services.attend(link, worker)
        except OSError:
            how = "ended"
    if how != "played":
        raise NexusError(wire.ENDED_EARLY)
    answer = json.loads(text)
    if "error" in answer:
        raise NoSuchHost(answer["pattern"]) if answer["pattern"] else from_kind(answer["error"], answer["message"])
    for event in answer["events"]:
        listener(TaskEvent(**event))


def control(order: str) -> Iterator[dict[str, Any]]:
    """Give `status` or `stop` to each running controller."""
    family = Path(wire.family())
    for path in sorted(family.parent.glob(f"{family.name}*")):
        try:
            with contextlib.closing(wire.connect(str(path))) as link:
                link.receive(wire.WORKER_SECONDS)
                link.send({"control": order})
                yield {**link.receive(wire.WORKER_SECONDS), "socket": str(path)}
        except OSError:
            path.unlink(missing_ok=True)  # dead, or frozen: without its socket it leaves when it wakes


def _submit(request: dict[str, Any]) -> tuple[wire.Wire, int]:
    try:
        with contextlib.suppress(OSError):
            return wire.submit(request)
        with _alone():
            with contextlib.suppress(OSError):  # another command may have started one while we waited
                return wire.submit(request)
            _start()
        return wire.submit(request)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Unavailable from error


@contextlib.contextmanager
def _alone() -> Iterator[None]:
    directory = os.open(Path(wire.family()).parent, os.O_RDONLY)
    try:
        deadline = time.monotonic() + START_SECONDS  # whoever holds the lock may be frozen
        while True:
            try:
                fcntl.flock(directory, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.02)
        yield
    finally:
        os.close(directory)


def _start() -> None:
    overrides = environment.overrides()
    subprocess.run(
        [sys.executable, "-P", "-m", "nx.engine.daemon", wire.socket_path(), json.dumps(overrides)],
        env={**os.environ, **overrides},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        start_new_session=True,
        timeout=START_SECONDS,
        check=False,
    )
