"""Nodes that are slow or down. They are tried in the background, so that each costs its timeout once."""

import threading
import time
from dataclasses import dataclass

from ...module_utils.errors import LoginRefused, Unreachable
from .attempt import Attempt
from .pool import HOUSEKEEPING, IDLE_SECONDS, POOL

SLOW_SECONDS = 1  # a failure that comes sooner is cheap enough for each command to meet by itself
PAUSE_SECONDS = 2


@dataclass
class _Trouble:
    reason: str
    noticed: float
    asked: float  # when a command last wanted the node


_troubles: dict[str, _Trouble] = {}


def refuse_if_troubled(identity: str) -> None:
    trouble, now = _troubles.get(identity), time.time()
    if trouble and now - trouble.asked < IDLE_SECONDS:
        trouble.asked = now
        raise Unreachable(f"{trouble.reason} ({now - trouble.noticed:.0f} s ago; still trying)")


def forget(identity: str) -> None:
    _troubles.pop(identity, None)


def is_worth_remembering(error: Unreachable, began: float) -> bool:
    """sshd shuts out an address that keeps failing to log in."""
    return time.monotonic() - began > SLOW_SECONDS and not isinstance(error, LoginRefused)


def keep_trying(attempt: Attempt, reason: str, is_over: bool) -> None:
    """Go on with the attempt, and make further ones for as long as commands ask for the node."""
    trouble = _troubles[attempt.command.identity] = _Trouble(reason, time.time(), time.time())
    threading.Thread(target=_retry, args=(attempt, is_over, trouble), name=HOUSEKEEPING, daemon=True).start()


def _retry(attempt: Attempt, is_over: bool, trouble: _Trouble) -> None:
    identity, began = attempt.command.identity, 0.0
    try:
        while _troubles.get(identity) is trouble and time.time() - trouble.asked < IDLE_SECONDS:
            if is_over:
                time.sleep(PAUSE_SECONDS)
                attempt = Attempt(attempt.node, attempt.command, environment=attempt.environment)
                is_over, began = False, time.monotonic()
                continue
            try:
                if channel := attempt.step():
                    return POOL.give(identity, channel)
            except Unreachable as error:
                if not is_worth_remembering(error, began):
                    return None
                trouble.reason, trouble.noticed, is_over = str(error), time.time(), True
        return attempt.cancel()
    finally:
        if _troubles.get(identity) is trouble:
            forget(identity)
