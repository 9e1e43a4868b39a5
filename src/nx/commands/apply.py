from pathlib import Path

import click

from nx.fleet import Fleet
from nx.ui import options
from nx.workspaces import apply


@options.fleet_command("apply")
@options.on
@click.option("--check", "--dry-run", is_flag=True, help="Only show what would be done.")
@click.option("--diff", is_flag=True, help="Also show each window that is added or removed.")
@click.option("--prune", is_flag=True, help="End what this workspace made and no longer has. It is listed first.")
@options.size
@options.yes
@options.as_json
@click.argument("file", type=click.Path(path_type=Path))
def command(
    fleet: Fleet,
    on: str | None,
    check: bool,
    diff: bool,
    prune: bool,
    size: str | None,
    yes: bool,
    as_json: bool,
    file: Path,
) -> int:
    """Make the nodes match a workspace file.

    The format is tmuxp's, in YAML or JSON, with `name`, `nodes` and `sessions` added. What is missing is created,
    and what differs is reported.

    \b
    Example:
      nx apply .tmuxp.yaml --on dev-server
      nx apply fleet.yaml --check --diff
    """
    play = apply.prepare(fleet, file, on, size)
    if check or not prune:
        return play(check, prune=prune).report(check, diff, as_json)
    agreed = apply.confirm_pruning(fleet, play(True, prune=True), yes)
    return play(False, prune=True, prune_only=agreed).report(False, diff, as_json)
