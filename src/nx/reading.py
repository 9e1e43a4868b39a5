"""Reading sessions' output, for `peek` and `logs`."""

import sys
from collections.abc import Iterator, Sequence
from typing import Any

from nx import output
from nx.act import Acted, act
from nx.address import Address, is_glob
from nx.engine.play import Result
from nx.fleet import Fleet
from nx.listing import Listing
from nx.resolve import resolve


def capture(fleet: Fleet, names: Sequence[str], on: str | None, history: bool = False, **how: Any) -> Acted:
    """`how` are the playbook's variables. With `lines` 0, all the scrollback, or the first page of a record."""
    address = Address.parse(names[0])
    bare = len(names) == 1 and not address.node and not address.is_pattern
    if bare and (acted := _capture_bare_name(fleet, address.name, on, history=history, **how)):
        return acted
    resolved = resolve(fleet, names, on, with_records=True, history=history or None)
    return act(fleet, "capture", resolved.addresses, resolved.errors, history=history, **how)


def _capture_bare_name(fleet: Fleet, name: str, on: str | None, **how: Any) -> Acted | None:
    """Usually one node has the name, and then asking every node for the text saves listing them first."""
    answers = fleet.ask("capture", [on or "all"], name=name, mux="any", **how)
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


def show(fleet: Fleet, acted: Acted, names: Sequence[str], color: bool, as_json: bool) -> int:
    for address, result in acted.done.items():
        if not as_json and (len(names) > 1 or is_glob(names[0].replace(address.name, ""))):
            print(output.colored(f"==> {output.printable(str(address))} <==", None, bold=True))
        texts, missing = [], []
        for page in _pages(fleet, acted, address, color):
            missing += page["missing"]
            if as_json:
                texts.append(page["text"])
            else:
                sys.stdout.write(page["text"] + ("\x1b[0m" if "\x1b" in page["text"] else ""))
        result.update(text="".join(texts), missing=missing)
        del result["cursor"]
        sys.stdout.flush()
        for what in missing:
            output.note(f"Warning: {address}: {what}")
    if as_json:
        output.emit_json(acted.as_json())
    return output.fail_each(acted.errors)


def _pages(fleet: Fleet, acted: Acted, address: Address, color: bool) -> Iterator[Result]:
    page: Result | None = acted.done[address]
    while page:
        yield page
        if not page["cursor"]:
            return
        more = act(fleet, "capture", [address], recorded=True, lines=0, color=color, cursor=page["cursor"])
        acted.errors += more.errors
        page = more.done.get(address)
