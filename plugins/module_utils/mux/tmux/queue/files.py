"""The files by which a node runs its queue with no client."""

from __future__ import annotations

import functools
import hashlib

from ....model import Launch
from ....node import Settings
from ....shell import ShellWord, call, quote
from ....shell_library import Define, with_functions
from ..server import Server

_STORED = (
    "nx_advance_queue nx_guard_slot nx_supervise nx_leave nx_record"
    " nx_mend_printf nx_launch nx_forget_caller nx_set_size nx_type_in_own_pane"
)


@functools.cache
def _library() -> tuple[str, str]:
    """Its name tells its text, since jobs that an older nx has queued go on with their own."""
    text = with_functions(f"# {_STORED}").rpartition("\n")[0]
    return f"functions.{hashlib.sha256(text.encode()).hexdigest()[:12]}", text


def loader(directory: str) -> Define:
    loading = f". {quote(f'{directory}/queue/{_library()[0]}')}\n"
    return lambda script: loading + script


def furnishing(server: Server, directory: str) -> str:
    advancing = loader(directory)("nx_mend_printf\n" + call("nx_advance_queue", directory, ShellWord('"${1-}"')))
    return call("nx_furnish_queue", directory, server.users_own, *_library(), advancing)


def slots(settings: Settings) -> str:
    """A slot goes by its GPU, so that no change of the list lets two jobs share one."""
    gpus = settings.gpus
    if not gpus:
        return "\n".join(f"{number} {number}" for number in range(settings.slot_count))
    each = [gpus[number % len(gpus)] for number in range(settings.slot_count)]
    return "\n".join(f"{number} gpu{gpu}-{each[:number].count(gpu)} {gpu}" for number, gpu in enumerate(each))


def kind(launch: Launch) -> str:
    """Of its ticket."""
    return "slot" if launch.needs_slot else "now"


def policy(launch: Launch) -> str:
    return f"{kind(launch)} {launch.retries or ''}" if launch.restart else ""
