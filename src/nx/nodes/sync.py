"""What became of a node's tmux.conf, in words."""

import difflib

from nx.engine.play import Result
from nx.ui import output

_COLORS = {"+": "green", "-": "red", "@": "cyan"}


def sentence(node: str, result: Result, dry_run: bool = False) -> str:
    if not result["changed"]:
        return f"tmux.conf is up to date on {node}"
    return f"Would push tmux.conf to {node}" if dry_run else f"Pushed tmux.conf to {node}"


def warn(node: str, result: Result) -> None:
    if result["backup"]:
        output.note(f"The old file is kept as {node}:{result['backup']}")
    if result["reload_problem"]:
        output.note(f"Warning: reloading the running server on {node}: {result['reload_problem']}")


def difference(result: Result) -> list[str]:
    if not (diff := result.get("diff")):
        return []
    before, after = (_lines(diff[side]) for side in ("before", "after"))
    return list(difflib.unified_diff(before, after, diff["before_header"], diff["after_header"], lineterm=""))


def _lines(text: str) -> list[str]:
    """A carriage return stays in its line, and a missing last newline shows, since either may be the whole drift."""
    *lines, rest = text.split("\n")
    return [*lines, f"{rest} (no newline at the end)"] if rest else lines


def show_difference(result: Result) -> None:
    for line in difference(result):
        print(output.colored(output.printable(line), _COLORS.get(line[:1])))
