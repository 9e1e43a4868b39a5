"""Waiting for a condition."""

import time
from collections.abc import Callable
from typing import Any

TRUTHY = object()


def eventually(probe: Callable[[], Any], equals: Any = TRUTHY, *, timeout: float = 15) -> Any:
    """Call `probe` until it gives `equals` (by default, anything true), and return that."""
    __tracebackhide__ = True
    deadline = time.monotonic() + timeout
    while True:
        value = probe()
        if value if equals is TRUTHY else value == equals:
            return value
        if time.monotonic() > deadline:
            wanted = "something true" if equals is TRUTHY else f"{equals!r:.2000}"
            raise AssertionError(f"After {timeout} s: wanted {wanted}, got {value!r:.2000}")
        time.sleep(0.02)
