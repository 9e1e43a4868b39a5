"""Applying a workspace, and saying what came of it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Ambiguous, Invalid, NexusError, from_data
from ansible_collections.nexus.fleet.plugins.module_utils.model import DEFAULT_SIZE, parse_size
from ansible_collections.nexus.fleet.plugins.plugin_utils import files
from ansible_collections.nexus.fleet.plugins.plugin_utils.aliases import first_names
from ansible_collections.nexus.fleet.plugins.plugin_utils.workspaces.workspace import MAX_BYTES
from nx.engine.play import Result
from nx.fleet import Answers, Fleet
from nx.listing import node_error, node_failed
from nx.ui import output


@dataclass(frozen=True)
class Applied:
    answers: Answers

    @property
    def sessions(self) -> dict[str, Result]:
        """By address. Two names for one node give each session once."""
        first = first_names(self.answers)
        seen: dict[tuple[str, str], tuple[str, Result]] = {}
        for node, result in self.answers.items():
            for each in result.get("sessions", ()):
                key = (first[node], each["name"])
                if key not in seen or seen[key][1]["outcome"] == "unchanged" != each["outcome"]:
                    seen[key] = (f"{node}/{each['name']}", {"node": node, **each})
        return dict(seen.values())

    @property
    def errors(self) -> list[NexusError]:
        errors = [node_error(node, result) for node, result in self.answers.items() if node_failed(result)]
        for node, result in self.answers.items():
            errors += [from_data(each).about(f"{node}/{each['name']}") for each in result.get("failures", ())]
        return list({str(error): error for error in errors}.values())

    def report(self, check: bool, diff: bool, as_json: bool) -> int:
        errors = self.errors
        if as_json:
            failures = [output.error_json(error) for error in errors]
            changed = any(each["outcome"] != "unchanged" for each in self.sessions.values())
            output.emit_json({"changed": changed, "sessions": list(self.sessions.values()), "errors": failures})
            return output.fail_each(errors)
        lines = [line for address, each in self.sessions.items() for line in _sentences(address, each, check)]
        if diff:
            lines += self._diff()
        if not (lines or errors):
            lines = ["Nothing to apply"]
        for line in lines:
            output.say(line)
        return output.fail_each(errors)

    def _diff(self) -> Iterator[str]:
        for node, result in self.answers.items():
            for sign, side in (("-", "before"), ("+", "after")):
                yield from (f"{sign} {node}/{line}" for line in result.get("diff", {}).get(side, "").splitlines())


def prepare(fleet: Fleet, file: Path, on: str | None, size: str | None) -> Callable[..., Applied]:
    """The file is read once, so that what is pruned is what was listed."""
    text = files.read_text(file, MAX_BYTES)
    if not text.strip():
        raise Invalid(f"{file}: it is empty.")
    columns, rows = parse_size(size) if size else DEFAULT_SIZE
    given: dict[str, Any] = {
        "content": text,
        "label": str(file),
        "directory": str(file.absolute().parent),
        "nodes": on,
        "default_nodes": fleet.config.default_node,
        "columns": columns,
        "rows": rows,
    }
    return lambda check, **pruning: Applied(
        fleet.ask("apply", [on or "all"], check=check, patient=True, **pruning, **given)
    )


def confirm_pruning(fleet: Fleet, planned: Applied, yes: bool) -> list[str]:
    """The ids of what was listed and agreed to."""
    listed = [line for address, each in planned.sessions.items() for line in _removals(address, each)]
    if not listed:
        return []
    output.note(f"To prune: {', '.join(listed)}")
    if not (yes or fleet.terminal.interactive):
        raise Ambiguous("Pruning ends what is listed above. Add --yes to go ahead.")
    agreed = yes or fleet.terminal.confirm("End them?")
    return [pruned for each in planned.sessions.values() for pruned in each["prunes"]] if agreed else []


def _removals(address: str, session: Result) -> list[str]:
    return [address] if session["outcome"] == "pruned" else [f"{what} of {address}" for what in session["removed"]]


def _sentences(address: str, session: Result, check: bool) -> Iterator[str]:
    if session["outcome"] == "created":
        yield f"{'Would create' if check else 'Created'} session {address}"
    else:
        yield from (f"{'Would add' if check else 'Added'} {what} to {address}" for what in session["added"])
    yield from (f"{'Would run' if check else 'Ran'} {what} in {address}" for what in session["ran"])
    yield from (f"{address}: {what}" for what in session["notes"])
    yield from (f"{'Would prune' if check else 'Pruned'} {what}" for what in _removals(address, session))
    yield from (f"{address} differs: {what}" for what in session["differences"])
    if session["outcome"] == "unchanged" and not session["differences"]:
        yield f"{address} is up to date"
