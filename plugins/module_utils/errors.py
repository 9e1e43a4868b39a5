"""What can go wrong, by type. A result carries the type too, so a caller never reads the message."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any


class NexusError(Exception):
    kind = "failed"
    cause = ""  # tells the types of one kind apart

    def about(self, subject: object) -> NexusError:
        return type(self)(f"{subject}: {self}")

    def as_data(self) -> dict[str, str]:
        data = {"error": self.kind, "msg": str(self)}
        return {**data, "cause": self.cause} if self.cause else data


class NoSuchDirectory(NexusError):
    cause = "no_such_directory"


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

    cause = "login_refused"


class LoginNeedsPerson(LoginRefused):
    """ssh has a question. The message is the reason, a semicolon, and the fix."""

    cause = "login_needs_person"


class HostKeyChanged(LoginNeedsPerson):
    cause = "host_key_changed"


class ShellReplaced(LoginRefused):
    """A start-up file keeps `sh` from running. The message is the reason, a semicolon, and the fix."""

    cause = "shell_replaced"


class ReplyLost(Unreachable):
    """The script may have run, but its answer did not arrive."""


class Stalled(ReplyLost):
    """The node answers, but the script did not finish in time."""


def _family(error: type[NexusError]) -> Iterator[type[NexusError]]:
    yield error
    for child in error.__subclasses__():
        yield from _family(child)


_TYPES = {error.cause or error.kind: error for error in reversed(list(_family(NexusError)))}


def from_data(result: Mapping[str, Any]) -> NexusError:
    """Also from a failure of Ansible's own, which has no `error`."""
    kind = result.get("error") or (Unreachable.kind if result.get("unreachable") else NexusError.kind)
    return _TYPES.get(result.get("cause") or kind, NexusError)(str(result.get("msg", "Ansible failed")))
