"""Which stops of an agent pass by themselves, and what has been tried against one."""

import re
from dataclasses import dataclass
from enum import StrEnum

from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.classifier import HAS_RESET
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.model import State
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.states import Sighting
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.transcripts import AGENT, TOOL, USER, Transcript
from nx.unattended.roster import digest

GO_ON = "Your last turn was cut off. Go on where you left off."
VERSION = "1"
_BY_A_PERSON = (0, 129, 130, 143)
_PASSING = re.compile(
    r"\b(5\d\d|429|408)\b|overload|high demand|at capacity|rate.?limit|too many requests|unavailable|internal server"
    r"|timed? ?out|connection|network|socket|fetch failed|stream (disconnected|error|closed)|try again",
    re.IGNORECASE,
)
_LOGIN = re.compile(
    r"\b40[13]\b|\blog ?in\b|\bsign in\b|authenticat|unauthori[sz]ed|api.key|credential|credit balance", re.IGNORECASE
)


class Stall(StrEnum):
    FAILURE = "a failure that may pass"
    LIMIT = "its limit"
    CRASH = "a crash"


def stall_of(sighting: Sighting) -> Stall | None:
    view, seen = sighting.view, sighting.seen
    if view.dead:
        crashed = view.agent and not view.stopping and view.exit_code not in (None, *_BY_A_PERSON)
        # A signal's death says nothing of the words that it has left on the screen.
        is_refused = (view.exit_code or 0) < 128 and _LOGIN.search("\n".join(view.lines[-5:]))
        return Stall.CRASH if crashed and not is_refused else None
    if seen.draft or seen.dialog or not seen.box or _LOGIN.search(seen.reason or ""):
        return None
    if seen.rule == HAS_RESET:
        return Stall.LIMIT
    if seen.state is State.OVER_LIMIT:
        return None if seen.resets_at else Stall.FAILURE
    return Stall.FAILURE if seen.state is State.ERROR and _PASSING.search(seen.reason or "") else None


def progress_of(conversation: Transcript) -> str:
    """It changes with all that the agent does, and with a person's prompt."""
    said = [each for each in conversation.utterances if each.role in (AGENT, TOOL, USER) and each.text != GO_ON]
    return digest(said[-20:])


@dataclass(frozen=True)
class Tries:
    """It is kept on the pane, so that all watchers go by it."""

    count: int = 0
    progress: str = ""
    time: int = 0  # of the last, by the node's clock

    @classmethod
    def parse(cls, note: str) -> "Tries":
        found = re.fullmatch(rf"{VERSION} (\d+) (\w+) (\d+)", note)
        return cls(int(found[1]), found[2], int(found[3])) if found else cls()

    def __str__(self) -> str:
        return f"{VERSION} {self.count} {self.progress} {self.time}"
