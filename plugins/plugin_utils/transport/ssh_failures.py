"""From what ssh has said to a reason that a user can act on."""

import re
import shlex

from ...module_utils import advice
from ...module_utils.errors import HostKeyChanged, LoginNeedsPerson, ReplyLost, ShellReplaced, Unreachable
from .channel import REPLACED


class Dropped(Unreachable):
    """Before the login, as a busy sshd does at random."""


LOGGED_IN = "Authenticated to "  # at the level VERBOSE
DENIED = r"Permission denied( \(|, please)|Invalid/incorrect (username/)?password"
GUARD_THE_RC = "run its `exec`, and whatever waits, only in interactive shells: `case $- in *i*) exec zsh ;; esac`"
SILENT_SHELL = f"timed out after the login: a start-up file there waits, or starts another shell; {GUARD_THE_RC}"
_CHATTER = re.compile(rf"{LOGGED_IN}|Transferred: |Bytes per second|Warning: Permanently added")

# Each of these happens before anything can run on the node.
_NOT_CONNECTED: dict[str, tuple[type[Unreachable], str, *tuple[advice.Advice, ...]]] = {
    "IDENTIFICATION HAS CHANGED|Host key for .* has changed": (
        HostKeyChanged,
        "its host key has changed; if you expect that, {}",
        advice.REPLACE_HOST_KEY,
    ),
    "Host key verification failed": (
        LoginNeedsPerson,
        "its host key is unknown; {}",
        advice.ACCEPT_HOST_KEY,
    ),
    "Connection refused": (Unreachable, "connection refused"),
    "during banner exchange": (Unreachable, "timed out: the port accepts connections, but ssh does not answer"),
    "connect to host .* timed out": (Unreachable, "connection timed out"),
    "Could not resolve hostname": (Unreachable, "its name does not resolve"),
    "No route to host|Network is unreachable": (Unreachable, "no route to host"),
    f"{DENIED}|Too many authentication failures": (
        LoginNeedsPerson,
        "login refused (permission denied); {}",
        advice.LOG_IN,
    ),
    "kex_exchange_identification|banner exchange: ": (
        Dropped,
        "the connection was closed before login",
    ),
}


def before_login(complaint: str, node: str, host: str) -> Unreachable | None:
    for pattern, (kind, reason, *remedy) in _NOT_CONNECTED.items():
        if re.search(pattern, complaint):
            stale = re.search(r"Host key for (\S+) has changed", complaint)
            return kind(reason.format(*remedy).format(node=node, known_as=shlex.quote(stale[1] if stale else host)))
    return None


def last_words(complaint: str) -> str:
    lines = [line.strip() for line in complaint.splitlines() if line.strip() and not _CHATTER.match(line)]
    return lines[-1] if lines else ""


def lost(complaint: str) -> ReplyLost:
    said = last_words(complaint)
    return ReplyLost(f"the connection was lost ({said})" if said else "the connection was lost")


def check_shell(complaint: str) -> None:
    if REPLACED in complaint:
        raise ShellReplaced(
            f"a start-up file there puts another shell in the place of each ssh command; {GUARD_THE_RC}"
        )
