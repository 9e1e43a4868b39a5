from pathlib import Path

import click

from ansible_collections.nexus.fleet.plugins.module_utils.model import count
from ansible_collections.nexus.fleet.plugins.plugin_utils.workspaces import snapshot, snapshot_store
from ansible_collections.nexus.fleet.plugins.plugin_utils.workspaces.restore import Restoring
from nx.fleet import Fleet
from nx.ui import options, output
from nx.workspaces.restore import Restore, preview


@options.fleet_command("restore")
@click.option("--node", "nodes", metavar="NODE", multiple=True, help="Only this node's sessions. Globs work.")
@click.option("--session", "names", metavar="NAME", multiple=True, help="Only this session. Globs work.")
@click.option("--to", metavar="NODE", default="", shell_complete=options.complete_node, help="Restore onto this node.")
@click.option("--dry-run", is_flag=True, help="Only show what would be restored.")
@options.yes
@options.as_json
@click.argument("file", required=False, type=click.Path(path_type=Path))
def command(
    fleet: Fleet,
    nodes: tuple[str, ...],
    names: tuple[str, ...],
    to: str,
    dry_run: bool,
    yes: bool,
    as_json: bool,
    file: Path | None,
) -> int:
    """Bring back the sessions of a snapshot.

    Sessions that exist are left alone. Commands that sessions were created with are run again; a program that was
    typed into a shell comes back at the prompt, without Enter.

    \b
    Example:
      nx restore --node gpu1
      nx restore --session train --to gpu2
    """
    path = file or snapshot.default_path()
    saved = snapshot.load(path) if file or path.exists() else snapshot.Snapshot()
    job = Restoring(snapshot_store.to_restore(saved, nodes, names), to)
    if dry_run or (fleet.terminal.interactive and not yes):
        planned = Restore(fleet, job, check=True, quiet=True).run()
        if planned.restored and not (as_json and dry_run):
            preview(job, planned.restored, saved.timestamp, output.note if as_json else output.say)
        if dry_run or not planned.restored:
            return planned.report(as_json)
        if not fleet.terminal.confirm(f"Restore {count(len(planned.restored), 'session')}?"):
            return 0
        job = Restoring([*planned.restored, *(entry for entry, _ in planned.failed)], to)
    return Restore(fleet, job, check=False, quiet=as_json).run().report(as_json)
