from dataclasses import replace

import click

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid
from nx import attaching, options, output, starting
from nx.address import Address
from nx.agents import agent_launch
from nx.fleet import Fleet
from nx.reaching import Route


@options.fleet_command("new", **options.TEXT_FOLLOWS)
@options.on
@options.launch
@click.option("--agent", metavar="AGENT", help="Start this coding agent, such as claude, with hooks for this run.")
@click.option("--prompt", metavar="TEXT", help="The agent's first prompt.")
@click.option("--mux", metavar="MUX", help="The multiplexer, such as screen. Default: the node's first.")
@click.option("-a/-D", "--attach/--detach", default=False, help="Attach to it at once, or not (the default).")
@options.as_json
@click.argument("name", default="", shell_complete=options.complete_node)
@click.argument("words", metavar="[CMD]...", nargs=-1)
def command(
    fleet: Fleet,
    on: str | None,
    directory: str | None,
    variables: tuple[str, ...],
    log: str | None,
    no_record: bool,
    size: str | None,
    agent: str | None,
    prompt: str | None,
    mux: str | None,
    attach: bool,
    as_json: bool,
    name: str,
    words: tuple[str, ...],
) -> int:
    """Start a session.

    With no NAME it is named after its directory, and with no CMD it runs the login shell. One CMD word is a shell
    line; several are a program and its arguments. Options go before NAME.

    \b
    Example:
      nx new --dir '~/app' dev-server/api python serve.py
      nx new --on gpu train 'python train.py --rank $NX_RANK'
    """
    address = Address.parse(name, name_needed=False)
    address = replace(address, name=address.name or starting.name_after_directory(directory), mux=mux or address.mux)
    launch = starting.launch_of(options.text_after_name(words), directory, variables, log, no_record)
    if agent:
        launch = agent_launch(launch, agent, prompt)
    elif prompt is not None:
        raise Invalid("--prompt goes with --agent.")
    if attach:
        attaching.check_terminal(fleet)
    acted = starting.start(fleet, address, on, launch, size=size, reach=attach)
    status = acted.report("Created session {}", as_json)
    if acted.done and fleet.config.auto_reap_clean_exit:
        output.note("auto_reap_clean_exit is on: a session goes away when its command exits 0.")
    if attach and not status:
        first, *others = acted.done
        if others:
            raise Invalid("--attach needs a single session. `nx dash` shows them all.")
        attaching.attach(fleet, first, Route.of(acted.answers[first.node]))
    return status
