"""Reading an agent's conversation."""

from nx.fleet import Fleet
from nx.resolve import Names, resolve
from nx.results import Results, play_on


def transcript(fleet: Fleet, names: Names, last: bool) -> Results:
    return play_on(fleet, "transcript", [resolve(fleet, names).one()], last=last)
