"""Let the person choose a session: with fzf where it is installed, or else by number."""

import shlex
import shutil
import sys
from collections.abc import Sequence

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError
from nx.address import Address
from nx.fleet import Fleet
from nx.listing import Listing
from nx.ui import output


def pick(fleet: Fleet, addresses: Sequence[Address], listing: Listing) -> Address:
    addresses = sorted(addresses, key=lambda address: address.node != fleet.config.default_node)
    labels = {output.printable(str(address)): address for address in addresses}
    known = {entry.address: entry.label for entry in listing.entries}
    statuses = {label: known.get(address, "") for label, address in labels.items()}
    chosen = _with_fzf(fleet, statuses) if shutil.which("fzf") else _by_number(fleet, labels, statuses)
    if chosen not in labels:
        raise NexusError("No session was chosen.")
    return labels[chosen]


def _with_fzf(fleet: Fleet, statuses: dict[str, str]) -> str:
    peek = shlex.join([sys.executable, "-P", "-m", "nx", "peek", "--color", *(f"-i{each}" for each in fleet.inventory)])
    preview = ["--preview", f"{peek} -- {{1}}", "--delimiter", "\t", "--preview-window", "down,70%,follow"]
    argv = ["fzf", "--no-multi", "--reverse", "--prompt", "session> ", *preview]
    if chosen := fleet.terminal.filter(argv, "\n".join(map("\t".join, statuses.items()))):
        return chosen.partition("\t")[0]
    raise KeyboardInterrupt  # fzf takes Ctrl-C as a key


def _by_number(fleet: Fleet, labels: dict[str, Address], statuses: dict[str, str]) -> str:
    """Each with its last line, as a preview."""
    targets = [vars(address) for address in labels.values()]
    answers = fleet.ask_named("capture", [target["node"] for target in targets], targets=targets, lines=1)
    last_lines = {
        Address(node, each["name"], each["mux"]): each["text"].strip()
        for node, result in answers.items()
        for each in result.get("sessions", ())
    }
    width = max(map(len, labels))
    numbered = {str(number): label for number, label in enumerate(labels, 1)}
    for number, label in numbered.items():
        output.note(
            f"{number:>3}) {label:<{width}}  {statuses[label]}  {last_lines.get(labels[label], '')[:60]}".rstrip()
        )
    return numbered.get(fleet.terminal.ask(f"Which session? [1-{len(labels)}] "), "")
