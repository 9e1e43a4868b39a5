"""What the dashboard's keys do on a node. Each gives the words for its success, or raises."""

from dataclasses import replace

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.states import AgentState
from nx.address import Address
from nx.fleet import Fleet
from nx.listing import ListedSession
from nx.resolve import Names
from nx.results import Results
from nx.sessions import kill, peek, restart, send
from nx.sessions.agents import answer, listing, prompt, transcript

MOST_LINES = 500_000


def log(fleet: Fleet, entry: ListedSession) -> list[str]:
    address = entry.address
    if entry.session.agent and (said := transcript.transcript(fleet, _only(address), False).done):
        return list(said[address]["lines"])
    page = _checked(peek.peek(fleet, _only(address), recorded=True, lines=MOST_LINES)).done[address]
    lines = page["text"].removesuffix("\n").split("\n")
    earlier = ["--- `nx logs` has the earlier lines ---"] if len(lines) >= MOST_LINES else []
    return [*earlier, *lines, *(f"--- {what} ---" for what in page["missing"])]


def send_line(fleet: Fleet, entry: ListedSession, text: str) -> str:
    """To an agent it is a prompt, which cannot answer a dialog."""
    names = _only(entry.pane_address)
    _checked(prompt.prompt(fleet, names, text=text) if entry.session.agent else send.send(fleet, names, text))
    return f"Sent to {entry.pane_address}"


def dialog(fleet: Fleet, address: Address) -> AgentState:
    state = listing.agents_at(fleet, address).agents[0][1]
    if not state.dialog:
        raise NexusError(f"{address} has no agent's dialog open. To type an answer, press s.")
    return state


def answer_dialog(fleet: Fleet, address: Address, state: AgentState, choice: str) -> str:
    _checked(answer.answer(fleet, _only(replace(address, name=f"{address.name}:{state.pane}")), choice, state.dialog))
    return f"Answered {address}"


def restart_session(fleet: Fleet, address: Address, force: bool) -> str:
    return restart.sentence(address, _checked(restart.restart(fleet, _only(address), force=force)))


def kill_session(fleet: Fleet, address: Address) -> str:
    _checked(kill.kill(fleet, _only(address)))
    return f"Killed {address}"


def _only(address: Address) -> Names:
    return Names([str(address)], only_one=True)


def _checked(results: Results) -> Results:
    if results.errors:
        raise results.errors[0]
    return results
