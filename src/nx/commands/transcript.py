import click

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError
from nx.fleet import Fleet
from nx.resolve import Names
from nx.sessions.agents.transcript import transcript
from nx.ui import options, output


@options.fleet_command("transcript")
@options.on
@click.option("--last", is_flag=True, help="Only the last answer; exit 1 if the last turn has none.")
@options.as_json
@options.name
def command(fleet: Fleet, on: str | None, last: bool, as_json: bool, name: str) -> int:
    """Print a coding agent's conversation as plain text.

    \b
    Example:
      nx transcript --last review
    """
    results = transcript(fleet, Names([name], on), last)
    if as_json:
        output.emit_json(results.as_json())
    for address, read in results.done.items():
        if last and read["answer"] is None:
            results.errors.append(NexusError(f"{address}: Its last turn has no answer, or not yet"))
        elif not last and not read["conversation"]:
            output.note(f"{address} has begun no conversation that nx can find.")
        elif not as_json:
            lines = read["answer"].split("\n") if last else read["lines"]
            print("\n".join("\t".join(map(output.printable, line.split("\t"))) for line in lines))
    return output.fail_each(results.errors)
