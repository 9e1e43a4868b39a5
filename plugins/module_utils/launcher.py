"""The `sh -c` script that becomes a session's command."""

from __future__ import annotations

import re
from collections.abc import Sequence

from .errors import Invalid, NexusError, NoSuchDirectory
from .model import Launch
from .node import Node
from .shell import Plan, Reply, ShellWord, call, quote, quote_path
from .shell_library import Define, with_functions

# Values travel in this variable and not in the script, which `ps` shows to everyone.
CARRIER = "NX_LAUNCH_ENVIRONMENT"
CALLER_CARRIER = "NX_LAUNCH_CALLER"
ADOPT_CALLER, FORGET_CALLER = "nx_adopt_caller", "nx_forget_caller"
LOGIN_SECONDS = 12  # for one with no terminal, which the node gives 10
MAX_BYTES = 120_000  # Linux holds 128 KiB in one argument or variable
_NO_DIRECTORY, _NO_LOG, _NO_ENTRY = 4, 6, 7


def script(
    launch: Launch, first: Sequence[str] = (), typist: str = "", tells: bool = False, define: Define = with_functions
) -> str:
    """The calls in `first` come before the command. The script's argument is the job's record, if it has one.

    With a `typist`, the function that types a line into its pane, it logs in first. One that `tells` notes in the
    record that its program is there.
    """
    if launch.command:
        words = ["line", launch.command]
    elif launch.argv:
        words = ["argv", *launch.argv]
    else:
        words, typist = ["shell"], ""
    where = (ShellWord('"${1-}"'), quote_path(launch.directory), launch.program if tells else "")
    return _within_limit(define("\n".join([*first, call("nx_launch", typist, *where, *words)])), "command")


def exports(launch: Launch) -> str:
    """The value of the carrier variable."""
    lines = [f"export {name}={quote(value)}" for name, value in launch.environment.items()]
    return _within_limit("\n".join(lines), "environment")


def read_caller(node: Node) -> str:
    """The value of the caller's carrier: on this machine, the variables and umask of whoever asks. Never stored."""

    def as_printf_format(reply: Reply) -> str:
        # A variable may hold any bytes.
        escaped = re.sub(rb"[%\\\x80-\xff]", lambda found: b"\\%03o" % found[0][0], reply.data)
        return _within_limit(escaped.decode(), "environment of your shell")

    return "" if node.settings.remote else node.run(Plan("nx_print_caller", as_printf_format))


def check_places(reply: Reply, launch: Launch) -> None:
    """After `nx_check_launch`."""
    if reply.status == _NO_DIRECTORY:
        raise NoSuchDirectory(f"The directory {launch.directory} does not exist")
    if reply.status == _NO_ENTRY:
        raise NexusError(f"{launch.directory} is not a directory that can be entered")
    if reply.status == _NO_LOG:
        raise NexusError(f"The log {launch.log} cannot be written: {reply.text.strip().rpartition(': ')[2]}")


def _within_limit(text: str, what: str) -> str:
    if len(text.encode()) > MAX_BYTES:
        raise Invalid(f"The {what} is longer than {MAX_BYTES:,} bytes once quoted. Put it in a file on the node.")
    return text
