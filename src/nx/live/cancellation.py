"""Giving up a wait that runs on another thread, where no Ctrl-C arrives."""

import threading
from contextvars import ContextVar

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError

LOOK_SECONDS = 0.2
CANCELLED: ContextVar[threading.Event | None] = ContextVar("cancelled", default=None)


def stop_if_cancelled() -> None:
    if (cancelled := CANCELLED.get()) and cancelled.is_set():
        raise NexusError("Cancelled")
