from typing import Any

import click

from ansible_collections.nexus.fleet.plugins.plugin_utils.sweeps.combinations import parse_each
from nx.fleet import Fleet
from nx.jobs.submit import submit
from nx.sessions.new import launch_of
from nx.ui import options, output, table
from nx.ui.report import report


@options.fleet_command("submit", **options.TEXT_FOLLOWS)
@options.on
@click.option("--each", metavar="K=V1,V2", multiple=True, help="A job for each value, which {K} stands for.")
@options.launch
@options.policy
@options.replace
@click.option("--dry-run", is_flag=True, help="Only show which job would go where.")
@options.as_json
@click.argument("name", shell_complete=options.complete_node)
@click.argument("words", metavar="CMD...", nargs=-1, required=True)
def command(
    fleet: Fleet,
    on: str | None,
    each: tuple[str, ...],
    directory: str | None,
    push: str | None,
    variables: tuple[str, ...],
    log: str | None,
    no_record: bool,
    dry_run: bool,
    as_json: bool,
    name: str,
    words: tuple[str, ...],
    **how: Any,
) -> int:
    """Queue a job for each combination of values, on the nodes with the least work.

    Each node starts its jobs in order as its slots come free, and needs no client for that. Options go before NAME.

    \b
    Example:
      nx submit --on gpu --push . --each lr=0.1,0.01 --each seed=1,2 'run-{lr}-{seed}' './train {lr} {seed}'
    """
    launch = launch_of(options.text_after_name(words), directory, variables, log, no_record)
    results = submit(fleet, name, on, launch, push, dry_run, each=parse_each(each), **how)
    if dry_run and not as_json:
        rows = [[address.node, address.name, job["command_line"]] for address, job in results.done.items()]
        table.show(["Node", "Job", "Command"], rows)
        return output.fail_each(results.errors)
    status = report(results, "Queued {}", as_json)
    if push and results.done and not as_json:
        output.say(f"They run in {next(iter(results.done.values()))['copy']}")
    return status
