"""What can go wrong, by kind. A result carries the kind as `error`, so a caller never reads the message."""

from __future__ import annotations


class NexusError(Exception):
    kind = "failed"


class Invalid(NexusError):
    """Bad input or configuration. Nothing was done."""

    kind = "invalid"


class Unsupported(NexusError):
    kind = "unsupported"


class NotInstalled(NexusError):
    kind = "not_installed"


class NotFound(NexusError):
    kind = "not_found"


class Ambiguous(NexusError):
    kind = "ambiguous"


class TimedOut(NexusError):
    kind = "timed_out"


class Unreachable(NexusError):
    """The node was not reached, so nothing ran there."""

    kind = "unreachable"


class LoginRefused(Unreachable):
    """Trying again does not help, and sshd shuts out an address that keeps trying."""


class ReplyLost(Unreachable):
    """The script may have run, but its answer did not arrive."""


class Stalled(ReplyLost):
    """The node answers, but the script did not finish in time."""


def from_kind(kind: str, message: str) -> NexusError:
    kinds = {error.kind: error for error in NexusError.__subclasses__()}
    return kinds.get(kind, NexusError)(message)
