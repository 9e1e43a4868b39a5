"""What is noted on a coding agent's pane: how it was started, and as @nx_mark its last event and its conversation."""

from __future__ import annotations

import re
import uuid
from dataclasses import dataclass, replace

from ....model import NEW_CONVERSATION, Launch, PaneView
from ....shell import Plan, call
from ....shell_library import with_functions
from ..quoting import literal, word
from ..server import Server

_MARKING = "nx_mark_pane"
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


@dataclass(frozen=True)
class HookMark:
    event: str
    time: int
    conversation: str  # empty unless it has begun, and so can be resumed


def hook_command(event: str) -> str:
    """A shell line, with the hook's JSON on stdin. Whichever shell the agent gives it to, `sh` runs it."""
    return call("/bin/sh", "-c", with_functions(call(_MARKING, event)))


def read_mark(option: str) -> HookMark | None:
    found = re.fullmatch(r"(\w+) (\d+) ?([\w-]*)", option)
    return HookMark(found[1], int(found[2]), "" if found[1] == "SessionStart" else found[3]) if found else None


def conversation_in(option: str) -> str:
    return mark.conversation if (mark := read_mark(option)) else ""


def prepared(launch: Launch, record: str) -> tuple[Launch, list[str]]:
    """An agent's launch for one run, and the calls that come before it."""
    fresh = str(uuid.uuid4())
    argv = tuple(fresh if each == NEW_CONVERSATION else each for each in launch.argv)
    named = next(filter(_UUID.fullmatch, reversed(argv)), "")
    has_hooks = any(_MARKING in each for each in argv)
    keeping = [] if has_hooks else [call("nx_keep_conversation", record, launch.agent, named)]
    return replace(launch, argv=argv, environment={**launch.environment, "NX_RECORD": record}), keeping


def describing(launch: Launch, target: str) -> list[str]:
    """The commands that note on the pane what `observe` tells of an agent's run."""
    return [
        f"set-option -p -t {target} @nx_agent {word(f'{launch.agent} {launch.has_first_prompt:d} {launch.branch}')}"
    ]


def claim_recovery(server: Server, view: PaneView, note: str) -> Plan[bool]:
    """Sets the pane's note in one step, unless somebody has changed that since the view."""
    unchanged = (
        f"#{{==:#{{session_id}}@#{{session_created}} #{{@nx_recovery}},{view.session_key} {literal(view.recovery)}}}"
    )
    setting = f"set-option -p -t {word(view.id)} @nx_recovery {word(note)} ; display-message -p claimed"
    claiming = call(
        "nx_call", "", "has-session", "-t", view.id, ";", "if-shell", "-F", "-t", view.id, unchanged, setting
    )
    return server.plan(claiming, lambda said: "claimed" in said, changes=True)
