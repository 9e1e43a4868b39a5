"""Answering a coding agent's dialog: only the one that was seen, and only once."""

import re

from ...module_utils import advice
from ...module_utils.errors import NexusError
from .dialogs import choose
from .model import Dialog, Option
from .pane import AgentPane
from .states import AgentState, Sighting

MOVE_SECONDS, GO_SECONDS = 3, 10
_OPENS_A_FIELD = re.compile(r"Type (something|your own)|Enter a custom value", re.IGNORECASE)


def answer(pane: AgentPane, choice: str, dialog_id: str, check: bool) -> tuple[Option, AgentState]:
    """The option that was taken, and the agent's state once the dialog has gone."""
    now = pane.look()
    dialog = _dialog(now, dialog_id)
    option = choose(dialog, choice)
    if _OPENS_A_FIELD.match(option.label):
        raise NexusError(f"'{option.label}' wants text, so nothing was answered. Type it with {advice.SEND}")
    if check:
        return option, now.state
    for _ in dialog.options:
        key, selected = _key(dialog, option), dialog.selected
        pressed, now = pane.type(dialog.rows, keys=[key])
        if not pressed:
            raise NexusError("The dialog has just changed, so nothing was answered")

        def has_reacted(now: Sighting, selected: int | None = selected) -> bool:
            return now.dialog_id != dialog_id or (now.seen.dialog and now.seen.dialog.selected) != selected

        now = pane.until(has_reacted, GO_SECONDS, now)
        if key == "Enter" or key.isdigit():
            # A number may move the cursor a moment before it takes the option, or only move it.
            now = pane.until(lambda now: now.dialog_id != dialog_id, MOVE_SECONDS, now)
            if now.dialog_id != dialog_id:
                return option, now.state
            if key == "Enter" or (now.seen.dialog and now.seen.dialog.selected) != option.number:
                break
        dialog = _dialog(now, dialog_id)
    raise NexusError("The key was pressed, but the dialog is still there; look before you repeat it")


def _dialog(now: Sighting, wanted: str) -> Dialog:
    if not (dialog := now.seen.dialog):
        detail = f" ({now.state.detail})" if now.state.detail else ""
        raise NexusError(f"No dialog with options is open: the agent is {now.seen.state}{detail}")
    if now.dialog_id != wanted:
        raise NexusError(f"That dialog has gone, so nothing was answered. Now it asks: {dialog.question}")
    if now.seen.draft:
        raise NexusError("Somebody is typing to its agent, which would take the key. Nothing was answered")
    return dialog


def _key(dialog: Dialog, option: Option) -> str:
    if dialog.selected == option.number:
        return "Enter"
    if not dialog.moves and option.number < 10:
        return str(option.number)
    if dialog.selected is None:
        raise NexusError("Its cursor cannot be seen, so nothing was answered")
    return (dialog.moves or ("Up", "Down"))[option.number > dialog.selected]
