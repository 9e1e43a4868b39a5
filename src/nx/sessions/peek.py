"""Reading sessions' output, for `peek` and `logs`."""

from collections.abc import Iterator
from typing import Any

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NotFound, NotInstalled, from_data
from nx.address import Address
from nx.engine.play import Result
from nx.fleet import Fleet
from nx.listing import Listing
from nx.resolve import Names, resolve
from nx.results import Results, play_on


def peek(fleet: Fleet, names: Names, history: bool = False, **arguments: Any) -> Results:
    """With `lines` 0, all the scrollback, or the first page of a record."""
    address = Address.parse(names.words[0])
    bare = len(names.words) == 1 and not address.node and not address.is_pattern
    if bare and (results := _capture_bare_name(fleet, address.name, names.on, history=history, **arguments)):
        return results
    resolved = resolve(fleet, names, with_records=True, history=history)
    return play_on(fleet, "capture", resolved.addresses, resolved.errors, history=history, **arguments)


def _capture_bare_name(fleet: Fleet, name: str, on: str | None, **arguments: Any) -> Results | None:
    """Usually one node has the name, and then asking every node for the text saves listing them first."""
    answers = fleet.ask("capture", [on or "all"], name=name, mux="any", **arguments)
    found = {
        Address(node, name, each["mux"]): each
        for node, result in answers.items()
        for each in result.get("sessions", ())
    }
    failures = [from_data(each) for result in answers.values() for each in result.get("failures", ())]
    if len(found) != 1 or not all(isinstance(error, (NotFound, NotInstalled)) for error in failures):
        return None
    Listing(answers).warn_of_unknown()
    return Results(found)


def pages(fleet: Fleet, results: Results, address: Address, color: bool) -> Iterator[Result]:
    """The one that `peek` has read, and those after it."""
    page: Result | None = results.done[address]
    while page:
        yield page
        if not page["cursor"]:
            return
        more = play_on(fleet, "capture", [address], recorded=True, lines=0, color=color, cursor=page["cursor"])
        results.errors += more.errors
        page = more.done.get(address)
