import click

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid, NotFound, Unreachable
from nx import attaching, options, picker
from nx.address import Address
from nx.fleet import Fleet
from nx.listing import Listing, survey
from nx.reaching import Route
from nx.resolve import resolve


@options.fleet_command("attach")
@options.on
@click.option("-r", "--read-only", is_flag=True, help="Watch only: no key reaches the session.")
@click.argument("name", required=False, shell_complete=options.complete_session)
def command(fleet: Fleet, on: str | None, read_only: bool, name: str | None) -> None:
    """Attach to a session (also: a).

    With no NAME, pick one. Inside tmux it opens a window, or switches to a local session.

    \b
    Example:
      nx attach dev-server/api
    """
    if name is None:
        listing = survey(fleet, [on or "all"], reach=True)
        address = _pick_any(fleet, listing)
    else:
        resolved = resolve(fleet, [name], on, always_list=True, reach=True)
        several = len(resolved.addresses) > 1 and fleet.terminal.interactive
        listing, address = resolved.listing, picker.pick(fleet, resolved.addresses) if several else resolved.one()
    attaching.attach(fleet, address, Route.of(listing.answers[address.node]), read_only)


def _pick_any(fleet: Fleet, listing: Listing) -> Address:
    listing.warn_of_unknown()
    addresses = listing.distinct([entry.address for entry in listing.entries])
    if not addresses:
        raise (Unreachable if listing.unknown else NotFound)("No active sessions to attach to.")
    if not fleet.terminal.interactive:
        raise Invalid("Picking a session needs a terminal. Give its NAME.")
    return picker.pick(fleet, addresses)
