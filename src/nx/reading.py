"""Reading sessions' output, for `peek` and `logs`."""

import sys
from collections.abc import Sequence

from nx import output
from nx.act import Acted, act
from nx.address import Address, is_glob
from nx.fleet import Fleet
from nx.listing import Listing
from nx.resolve import resolve


def capture(fleet: Fleet, names: Sequence[str], on: str | None, lines: int, color: bool) -> Acted:
    """With `lines` 0, all the scrollback."""
    address = Address.parse(names[0])
    bare = len(names) == 1 and not address.node and not address.is_pattern
    if bare and (acted := _capture_bare_name(fleet, address.name, on, lines, color)):
        return acted
    resolved = resolve(fleet, names, on)
    return act(fleet, "capture", resolved.addresses, resolved.errors, lines=lines, color=color)


def _capture_bare_name(fleet: Fleet, name: str, on: str | None, lines: int, color: bool) -> Acted | None:
    """Usually one node has the name, and then asking every node for the text saves listing them first."""
    answers = fleet.ask("capture", [on or "all"], name=name, mux="any", lines=lines, color=color)
    found = {
        Address(node, name, each["mux"]): each
        for node, result in answers.items()
        for each in result.get("sessions", ())
    }
    failures = [each for result in answers.values() for each in result.get("failures", ())]
    if len(found) != 1 or any(each["error"] not in ("not_found", "not_installed") for each in failures):
        return None
    Listing(answers).warn_of_unknown()
    return Acted(found)


def show(acted: Acted, names: Sequence[str], as_json: bool) -> int:
    if as_json:
        output.emit_json(acted.as_json())
        return output.fail_each(acted.errors)
    for address, result in acted.done.items():
        if len(names) > 1 or is_glob(names[0].replace(address.name, "")):
            print(output.colored(f"==> {output.printable(str(address))} <==", None, bold=True))
        sys.stdout.write(result["text"])
        if "\x1b" in result["text"]:
            sys.stdout.write("\x1b[0m")
    return output.fail_each(acted.errors)
