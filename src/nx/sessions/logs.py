"""Following sessions' output."""

from collections.abc import Callable, Iterator, Sequence

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError
from ansible_collections.nexus.fleet.plugins.module_utils.follow.news import VANISHED
from ansible_collections.nexus.fleet.plugins.module_utils.model import KILLED, LOST, MOVED
from nx.address import Address
from nx.fleet import Fleet
from nx.live.follow import Following, Sink
from nx.live.link import links
from nx.resolve import Names, resolve

_ENDINGS = {
    KILLED: "the session was killed",
    LOST: "it was lost with its tmux server, and its last output may be missing",
    MOVED: "it was moved to another node",
    VANISHED: "the session has gone, and its last lines may be missing",
}


def follow(
    fleet: Fleet, names: Names, make_sink: Callable[[Sequence[Address]], Sink], recent: int | None, color: bool
) -> Iterator[NexusError]:
    """Until all have ended. It yields each error as it happens. `make_sink` gets the sessions that need a prefix."""
    resolved = resolve(fleet, names, always_list=True, with_records=True, with_endpoint=True)
    yield from resolved.errors
    sink = make_sink(resolved.addresses if len(names.words) > 1 or resolved.globbed else ())
    with links(fleet, resolved.listing.answers) as made:
        for address, end in Following(sink, recent, color).to_the_end(made, resolved.addresses):
            if isinstance(end, NexusError):
                yield end.about(address)
            elif end.how in _ENDINGS:
                sink.gap(address, _ENDINGS[end.how])
