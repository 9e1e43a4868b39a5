import click

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid, NotFound, Unreachable
from nx.address import Address
from nx.fleet import Fleet
from nx.listing import Listing, list_sessions
from nx.live.endpoint import Endpoint
from nx.resolve import Names, resolve
from nx.sessions import attach
from nx.sessions.agents.listing import list_agents
from nx.sessions.agents.states import NEED_A_PERSON
from nx.ui import options, picker


@options.fleet_command("attach")
@options.on
@click.option("-r", "--read-only", is_flag=True, help="Watch only: no key reaches the session.")
@click.option("--next", "next_agent", is_flag=True, help="The coding agent that has waited longest for a person.")
@click.argument("name", required=False, shell_complete=options.complete_session)
def command(fleet: Fleet, on: str | None, read_only: bool, next_agent: bool, name: str | None) -> None:
    """Attach to a session (also: a).

    With no NAME, pick one. Inside tmux it opens a window, or switches to a local session.

    \b
    Example:
      nx attach dev-server/api
    """
    if next_agent:
        if name:
            raise Invalid("Give a NAME or --next, not both.")
        listing, address = _next_agent(fleet, on)
    elif name is None:
        listing = list_sessions(fleet, [on or "all"], with_endpoint=True, activity=True)
        address = _pick_any(fleet, listing)
    else:
        resolved = resolve(fleet, Names([name], on), always_list=True, with_endpoint=True)
        several = len(resolved.addresses) > 1 and fleet.terminal.interactive
        listing, address = (
            resolved.listing,
            picker.pick(fleet, resolved.addresses, resolved.listing) if several else resolved.one(),
        )
    birth = "".join(attach.birth_of(entry.session) for entry in listing.entries if entry.address == address)
    attach.attach_to(fleet, address, Endpoint.of(listing.answers[address.node]), birth, read_only)


def _next_agent(fleet: Fleet, on: str | None) -> tuple[Listing, Address]:
    found = list_agents(fleet, on, with_endpoint=True)
    found.listing.warn_of_unknown()
    for node, state in found.agents:
        if state.state in NEED_A_PERSON:
            return found.listing, Address(node, f"{state.name}:{state.pane}", state.mux)
    raise NotFound("No agent is waiting for you.")


def _pick_any(fleet: Fleet, listing: Listing) -> Address:
    listing.warn_of_unknown()
    addresses = listing.distinct([entry.address for entry in listing.live_entries])
    if not addresses:
        raise (Unreachable if listing.unknown or listing.unknown_muxes else NotFound)(
            "No active sessions to attach to."
        )
    if not fleet.terminal.interactive:
        raise Invalid("Picking a session needs a terminal. Give its NAME.")
    return picker.pick(fleet, addresses, listing)
