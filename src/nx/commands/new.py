import dataclasses
from typing import Any

import click

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid
from nx.address import Address
from nx.fleet import Fleet
from nx.live.endpoint import Endpoint
from nx.sessions.attach import attach_to, check_terminal
from nx.sessions.new import launch_of, new
from nx.ui import options, output
from nx.ui.report import report


@options.fleet_command("new", **options.TEXT_FOLLOWS)
@options.on
@options.launch
@options.policy
@options.replace
@click.option("--agent", metavar="AGENT", help="Start a coding agent: claude, codex, gemini or opencode.")
@click.option("--prompt", metavar="TEXT", help="The agent's first prompt.")
@click.option("--worktree", metavar="BRANCH", help="Give the agent a git worktree of --dir, on this branch.")
@click.option("--mux", metavar="MUX", help="The multiplexer, such as screen. Default: the node's first.")
@click.option("-a/-D", "--attach/--detach", default=False, help="Attach to it at once, or not (the default).")
@options.as_json
@click.argument("name", default="", shell_complete=options.complete_node)
@click.argument("words", metavar="[CMD]...", nargs=-1)
def command(
    fleet: Fleet,
    on: str | None,
    directory: str | None,
    push: str | None,
    variables: tuple[str, ...],
    log: str | None,
    no_record: bool,
    size: str | None,
    restart: str | None,
    retries: int | None,
    replace: bool,
    agent: str | None,
    prompt: str | None,
    worktree: str | None,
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
    launch = launch_of(options.text_after_name(words), directory, variables, log, no_record)
    if attach:
        check_terminal(fleet)
    address = dataclasses.replace(address, mux=mux or address.mux)
    how: dict[str, Any] = {"size": size, "restart": restart, "retries": retries, "recreate": replace}
    results = new(
        fleet, address, on, launch, push, agent=agent, prompt=prompt, worktree=worktree, with_endpoint=attach, **how
    )

    def sentence(made: Address) -> str:
        result = results.done[made]
        place = f" in {result['directory']}" if worktree or push else ""
        return f"Created session {made}{place}" + (", in place of the old one" if result["replaced"] else "")

    status = report(results, sentence, as_json)
    if results.done and fleet.config.auto_reap_clean_exit:
        output.note("auto_reap_clean_exit is on: a session goes away when its command exits 0.")
    if attach and not status:
        first, *others = results.done
        if others:
            raise Invalid("--attach needs a single session. `nx dash` shows them all.")
        attach_to(
            fleet, first, Endpoint.of(results.answers[first.node]), results.done[first]["record"].rpartition("/")[2]
        )
    return status
