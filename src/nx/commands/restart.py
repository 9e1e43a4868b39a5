import click

from ansible_collections.nexus.fleet.plugins.module_utils.model import FAILED, LOST
from nx.fleet import Fleet
from nx.resolve import Names
from nx.sessions.new import environment_of
from nx.sessions.restart import restart, sentence
from nx.ui import options, output
from nx.ui.report import report


@options.fleet_command("restart")
@options.on
@click.option("--failed", is_flag=True, help="Those that did not exit 0. With no NAME, all of them.")
@click.option("--lost", is_flag=True, help="Those that went down with their server. With no NAME, all of them.")
@options.variables
@click.option("-f", "--force", is_flag=True, help="Stop the command first if it still runs.")
@options.grace
@options.yes
@options.as_json
@click.argument("names", metavar="[NAME]...", nargs=-1, shell_complete=options.complete_session)
def command(
    fleet: Fleet,
    on: str | None,
    failed: bool,
    lost: bool,
    variables: tuple[str, ...],
    force: bool,
    grace: float | None,
    yes: bool,
    as_json: bool,
    names: tuple[str, ...],
) -> int:
    """Run the command of an exited or lost session again, with its directory, environment and log.

    A job that was submitted goes back into its node's queue.

    \b
    Example:
      nx restart --force --grace 10 dev-server/api
      nx restart --failed --env BATCH=16 'train-*'
    """
    only = [how for how, wanted in ((FAILED, failed), (LOST, lost)) if wanted]
    if not (names or only):
        raise click.UsageError("Give a NAME, or --failed or --lost.")
    environment = environment_of(variables)
    results = restart(fleet, Names(names, on, yes), only, environment=environment, force=force, grace=grace)
    if not (results.done or results.errors):
        output.note(f"No such job is {' or '.join(only)}.")
    return report(results, lambda address: sentence(address, results), as_json)
