"""The controller from outside: start it, give it a play, ask after it."""

import contextlib
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError, from_data
from ansible_collections.nexus.fleet.plugins.plugin_utils.files import locked
from nx.controller import protocol, services
from nx.engine import environment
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
        raise NexusError(protocol.ENDED_EARLY)
    answer = json.loads(text)
    if "error" in answer:
        raise NoSuchHost(answer["pattern"]) if answer["pattern"] else from_data(answer)
    for event in answer["events"]:
        listener(TaskEvent(**event))


def control(order: str) -> Iterator[dict[str, Any]]:
    """Give `status` or `stop` to each running controller."""
    family = Path(protocol.family())
    for path in sorted(family.parent.glob(f"{family.name}*")):
        try:
            with contextlib.closing(protocol.connect(str(path))) as link:
                link.receive(protocol.WORKER_SECONDS)
                link.send({"control": order})
                yield {**link.receive(protocol.WORKER_SECONDS), "socket": str(path)}
        except OSError:
            path.unlink(missing_ok=True)  # dead, or frozen: without its socket it leaves when it wakes


def _submit(request: dict[str, Any]) -> tuple[protocol.Wire, int]:
    try:
        with contextlib.suppress(OSError):
            return protocol.submit(request)
        with locked(Path(protocol.family()).parent, START_SECONDS):  # whoever holds the lock may be frozen
            with contextlib.suppress(OSError):  # another command may have started one while we waited
                return protocol.submit(request)
            _start()
        return protocol.submit(request)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Unavailable from error


def _start() -> None:
    overrides = environment.overrides()
    subprocess.run(
        [sys.executable, "-P", "-m", "nx.controller", protocol.socket_path(), json.dumps(overrides)],
        env={**os.environ, **overrides},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        start_new_session=True,
        timeout=START_SECONDS,
        check=False,
    )
