"""Getting stalled agents going again."""

import threading
import time
from collections.abc import Callable, Mapping
from functools import partial

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError
from ansible_collections.nexus.fleet.plugins.module_utils.jobs.stop import Stop
from ansible_collections.nexus.fleet.plugins.module_utils.mux.registry import nexus_server
from ansible_collections.nexus.fleet.plugins.module_utils.node import Node, succeeded
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.prompt import prompt
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.transcripts import Transcript
from nx.live.link import Link
from nx.sessions.watch import Event
from nx.unattended.roster import Roster, Watched
from nx.unattended.stalls import GO_ON, Stall, Tries, progress_of, stall_of

FIRST_WAIT, BACK_OFF, MOST_TRIES = 20, 3, 5
FORGET_SECONDS = 3600  # where no conversation tells of progress, a run this long is that
LOOK_SECONDS, RESUME_SECONDS = 0.25, 30


class Recovery:
    def __init__(
        self, links: Mapping[str, Link], roster: Roster, tell: Callable[[Event], None], first_wait: float
    ) -> None:
        self._links, self._roster, self._tell, self._first_wait = links, roster, tell, first_wait
        self._attended: dict[str, threading.Thread] = {}

    def run(self) -> None:
        """Each stall has a thread for as long as it stays as it is."""
        while True:
            self._attended = {key: thread for key, thread in self._attended.items() if thread.is_alive()}
            for key, agent in self._roster.watched.items():
                if key not in self._attended and (stall := stall_of(agent.sighting)):
                    self._attended[key] = threading.Thread(target=self._attend, args=(agent, stall), daemon=True)
                    self._attended[key].start()
            time.sleep(LOOK_SECONDS)

    def _attend(self, agent: Watched, stall: Stall) -> None:
        link = self._links[agent.node]
        try:
            conversation = link.once(agent.conversation_end)
            tries = _tries_so_far(agent, conversation)
            if tries > MOST_TRIES:  # until something is printed, which may be a person's prompt
                self._lasts(agent, stall, float("inf"), silently=True)
            elif self._lasts(agent, stall, self._wait_before(tries, stall)):
                link.once(partial(self._try, agent, stall, tries, conversation))
        except NexusError as error:
            self._say(agent, "recovery-failed", f"could not be recovered this time: {error}")
        self._lasts(agent, stall, self._first_wait)

    def _wait_before(self, tries: int, stall: Stall) -> float:
        if tries == MOST_TRIES:  # for the last try to show what has come of it
            return self._first_wait
        return 0 if stall is Stall.LIMIT and not tries else float(self._first_wait * BACK_OFF**tries)

    def _lasts(self, agent: Watched, stall: Stall, seconds: float, silently: bool = False) -> bool:
        deadline = time.monotonic() + seconds
        while (now := self._roster.watched.get(agent.key)) and _is_same(agent, now, stall):
            if silently and now.sighting.view.lines != agent.sighting.view.lines:
                break
            if time.monotonic() >= deadline:
                return True
            time.sleep(LOOK_SECONDS)
        return False

    def _try(self, before: Watched, stall: Stall, tries: int, conversation: Transcript, node: Node) -> None:
        server, agents = nexus_server(node.settings), self._roster.agents
        pane, agent = self._roster.watched.get(before.key, before).again(node, agents)
        view = agent.sighting.view
        note = Tries(tries + 1, progress_of(conversation), view.last_output + view.silent_for)
        if not (_is_same(before, agent, stall) and node.run(server.claim_recovery(view, str(note)))):
            return
        if tries == MOST_TRIES:
            self._say(agent, "gave-up", f"needs a person: {MOST_TRIES} tries have brought no progress")
            return
        counted = f"after {stall} (try {note.count} of {MOST_TRIES})"
        if stall is Stall.CRASH:
            succeeded(server.restart(node, [agent.pane_name], Stop(), {}, check=False)[agent.pane_name])
            self._say(agent, "resumed", f"was resumed {counted}")
            if not conversation.is_mid_turn:
                return
            # It draws its box before it has replayed the conversation, with that one's old failures.
            pane.until(
                lambda now: now.seen.box and now.view.silent_for >= 2, RESUME_SECONDS, longest_pause=LOOK_SECONDS
            )
        prompt(pane, GO_ON, agents, check=False)
        self._say(agent, "prompted", f"was prompted to go on {counted}")

    def _say(self, agent: Watched, kind: str, message: str) -> None:
        facts = {"pane": agent.sighting.state.pane, "agent_id": agent.key}
        self._tell(Event(kind, agent.node, agent.name, message, kind == "gave-up", agent.sighting.state.detail, facts))


def _is_same(before: Watched, now: Watched, stall: Stall) -> bool:
    return stall_of(now.sighting) is stall and now.sighting.view.recovery == before.sighting.view.recovery


def _tries_so_far(agent: Watched, conversation: Transcript) -> int:
    view = agent.sighting.view
    tried = Tries.parse(view.recovery)
    has_run_long = not conversation.utterances and view.last_output - tried.time > FORGET_SECONDS
    return 0 if tried.progress != progress_of(conversation) or has_run_long else tried.count
