"""What must change for a node to match the sessions that are wanted there."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from .. import advice
from ..model import count
from .live import LivePane, LiveSession, LiveWindow
from .spec import PaneSpec, SessionSpec, WindowSpec

MayPrune = Callable[[str], bool]  # by the id of a session, window or pane
# After one of these a pane is meant to be at its prompt.
_SETS_UP = re.compile(
    r"(cd|pushd|export|set|unset|source|\.|alias|clear|echo|true|ls|module|nvm|conda|workon)( [^;&|]*)?"
)


@dataclass
class Change:
    """To one session."""

    name: str
    declared: bool = True  # by a workspace, and not taken from a snapshot
    new: SessionSpec | None = None
    live: LiveSession | None = None
    windows: list[WindowSpec] = field(default_factory=list)
    panes: list[tuple[LiveWindow, WindowSpec, list[PaneSpec]]] = field(default_factory=list)
    unrun: list[tuple[LivePane, PaneSpec]] = field(default_factory=list)
    to_kill: list[str] = field(default_factory=list)  # ids
    refusal: str = ""
    # For people:
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    ran: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    differences: list[str] = field(default_factory=list)  # that stay

    @property
    def outcome(self) -> str:
        if self.new:
            return "created"
        if self.live and self.live.id in self.to_kill:
            return "pruned"
        return "changed" if self.added or self.removed or self.ran else "unchanged"


def to_apply(
    wanted: Sequence[SessionSpec], live: Mapping[str, LiveSession], owner: str, prune: MayPrune
) -> list[Change]:
    changes = [_update(each, live[each.name], prune) if each.name in live else creation(each, True) for each in wanted]
    names = {each.name for each in wanted}
    for name, session in live.items():
        if owner and session.owner == owner and name not in names:
            changes.append(Change(name, live=session))
            _surplus(changes[-1], "the session", session.id, prune)
    return changes


def creation(spec: SessionSpec, declared: bool) -> Change:
    return Change(spec.name, declared, new=spec, added=["the session"])


def _update(spec: SessionSpec, live: LiveSession, prune: MayPrune) -> Change:
    change = Change(spec.name, live=live)
    # A file with no name owns its sessions by their own names, and keeps them when it is given one.
    if live.owner not in (spec.owner, own_name(spec.name)):
        change.differences.append("this workspace did not make it, so it is left alone")
        return change
    if live.options != spec.options:
        change.differences.append("it was made with other options")
    unmatched = list(live.windows)
    for window in spec.windows:
        found = next((each for each in unmatched if each.key == window.key), None)
        if found:
            unmatched.remove(found)
            _update_window(change, window, found, prune)
        else:
            change.windows.append(window)
            change.added.append(f"window {window.key}")
    for extra in unmatched:
        _surplus(change, f"window {extra.key or extra.name}", extra.id if extra.key else "", prune)
    return change


def _update_window(change: Change, spec: WindowSpec, live: LiveWindow, prune: MayPrune) -> None:
    if live.digest != spec.digest:
        change.differences.append(f"window {spec.key} was made with another layout, index or options")
    unmatched, missing = list(live.panes), []
    for pane in spec.panes:
        found = next((each for each in unmatched if each.digest == pane.digest), None)
        if not found:
            missing.append(pane)
            continue
        unmatched.remove(found)
        _update_pane(change, pane, found, f"pane {found.index} of window {spec.key}")
    for extra in unmatched:
        what = f"pane {extra.index} of window {spec.key}"
        if extra.digest and missing:  # the same pane, edited in the file: a second one would run its job twice
            missing.pop(0)
            change.differences.append(f"{what} was made with other commands, directory or environment")
        else:
            _surplus(change, what, extra.id if extra.digest else "", prune)
    if missing:
        change.panes.append((live, spec, missing))
        change.added.append(f"{count(len(missing), 'pane')} in window {spec.key}")


def _update_pane(change: Change, spec: PaneSpec, live: LivePane, what: str) -> None:
    last = spec.lines[-1] if spec.lines else None
    if live.dead:
        change.differences.append(f"{what} has exited")
    elif last and live.unrun and live.at_prompt:
        change.unrun.append((live, spec))
        change.ran.append(f"the commands of {what}")
    elif last and live.unrun:
        change.differences.append(f"{what} has not run its commands, and is busy; {advice.FORCED_RESTART} runs them")
    elif last and live.at_prompt and last.enter and not _SETS_UP.fullmatch(last.text.strip() or "true"):
        change.differences.append(f"{what} is back at its prompt; {advice.FORCED_RESTART} runs its commands again")


def _surplus(change: Change, what: str, own_id: str, prune: MayPrune) -> None:
    """What somebody added by hand has no `own_id`, and is never pruned."""
    if own_id and prune(own_id):
        change.to_kill.append(own_id)
        change.removed.append(what)
    else:
        remedy = f"; {advice.PRUNE} ends it" if own_id else ""
        change.differences.append(f"{what} is not in the file{remedy}")


def own_name(session: str) -> str:
    return f"session {session}"
