"""The loop between the agents and their issues."""

import contextlib
import time
from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from pathlib import Path

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError, Unreachable
from ansible_collections.nexus.fleet.plugins.plugin_utils import files, runtime
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.transcripts import agent_of
from nx.github.api import GitHubFailure
from nx.github.comments import NOTE, Comment, Stamp, code_block
from nx.github.news import news_of
from nx.github.replies import deliver, order_in
from nx.github.repository import Repository
from nx.live.link import Link
from nx.sessions.watch import Event
from nx.unattended.roster import Roster, Watched

POLL_SECONDS, SETTLE_SECONDS, TURN_SECONDS, LONGEST_PAUSE = 10, 1.5, 0.25, 900
TAKEN, ARRIVED, REFUSED = "eyes", "rocket", "confused"
_FOR_GOOD, _DELETED = (403, 404, 410, 422), 410
_WELCOME = (
    "Nexus writes this agent's questions, failures and answers here. A reply reaches it as an answer or a prompt."
)


@contextlib.contextmanager
def only_watcher_of(repository: str) -> Iterator[None]:
    """Of this account on this machine. A second would write everything twice."""
    place = Path(runtime.runtime_directory(), f"github-{repository.lower().replace('/', '+')}")
    place.mkdir(exist_ok=True)
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(files.locked(place, seconds=2))
        except BlockingIOError:
            raise NexusError(f"Another `nx watch` serves {repository} already.") from None
        yield


class Bridge:
    def __init__(
        self,
        repository: Repository,
        logins: Collection[str],
        links: Mapping[str, Link],
        roster: Roster,
        tell: Callable[[Event], None],
    ) -> None:
        self._repository, self._links, self._roster, self._tell = repository, links, roster, tell
        self._logins = {login.lower() for login in logins} or {repository.login}
        self._looks: dict[
            str, tuple[object, float]
        ] = {}  # how each agent looks, and from when on that is worth telling
        self._told: dict[str, Stamp | None] = {}
        self._seen: set[int] = set()
        self._steps: deque[tuple[str, Callable[[], object]]] = deque()  # each stays until GitHub has taken it
        self._next_poll, self._knows_issues = 0.0, False

    def note(self, event: Event) -> None:
        """From another thread."""
        key = event.facts["agent_id"]
        self._steps.append((key, partial(self._repository.comment, Stamp(NOTE, key), f"**It {event.message}.**")))

    def run(self) -> None:
        failures = 0
        while not self._roster.has_heard_of(len(self._links)):
            time.sleep(TURN_SECONDS)
        while True:
            try:
                self._turn()
                failures = 0
                time.sleep(TURN_SECONDS)
            except GitHubFailure as error:
                pause = max(error.wait, min((error.wait or POLL_SECONDS) * 2**failures, LONGEST_PAUSE))
                failures = min(failures + 1, 10)
                message = f"is tried again in {pause:.0f} s: {error}"
                self._tell(Event("github-failed", self._repository.name, None, message, urgent=failures == 3))
                if not error.wait:  # it may have taken what it was sent
                    self._knows_issues = False
                    self._told.clear()
                time.sleep(pause)

    def _turn(self) -> None:
        repository, watched = self._repository, self._roster.watched
        if not self._knows_issues:
            repository.read_issues()
            self._knows_issues = True
        if time.monotonic() >= self._next_poll:
            self._poll()
        if not self._steps:
            self._plan(watched)
        if self._steps:
            repository.check()
        while self._steps:
            key, step = self._steps[0]
            try:
                if key in repository.issues or key in watched:
                    self._have_issue(key, watched)
                    step()
            except GitHubFailure as error:
                if error.wait or error.status not in _FOR_GOOD:
                    raise
                self._drop(key, error)
            self._steps.popleft()

    def _drop(self, key: str, error: GitHubFailure) -> None:
        """What is wrong with one issue must not hold up the others. Its agent's news are tried again."""
        self._tell(Event("github-failed", self._repository.name, None, f"has refused a step: {error}", urgent=True))
        if error.status == _DELETED:
            self._repository.forget_issue(key)
        self._told.pop(key, None)
        if key in self._looks:
            self._looks[key] = (
                self._looks[key][0],
                time.monotonic() + (0 if error.status == _DELETED else LONGEST_PAUSE),
            )

    def _poll(self) -> None:
        keys = {number: key for key, number in self._repository.issues.items()}
        for comment in self._repository.recent_comments():
            if (
                comment.id not in self._seen
                and comment.issue in keys
                and self._counts(comment)
                and not comment.is_settled
            ):
                self._steps.append((keys[comment.issue], partial(self._take, keys[comment.issue], comment)))
            self._seen.add(comment.id)
        self._next_poll = time.monotonic() + max(POLL_SECONDS, self._repository.poll_seconds)

    def _plan(self, watched: Mapping[str, Watched]) -> None:
        """One agent's news at a time, so that they are fresh when they are written."""
        for key in self._roster.removed & self._looks.keys():
            del self._looks[key]
            self._steps.append((key, partial(self._repository.set_open, key, False)))
        self._roster.removed.difference_update([key for key in list(self._roster.removed) if key not in self._looks])
        now = time.monotonic()
        for key, agent in watched.items():
            view, state = agent.sighting.view, agent.sighting.state
            look = (
                state.state,
                state.dialog,
                state.detail,
                view.dead,
                agent.sighting.seen.above[-30:] if state.state == "idle" else (),
            )
            if self._looks.get(key, (None,))[0] != look:
                self._looks[key] = look, now + SETTLE_SECONDS
        for key in sorted(
            (key for key in watched if self._looks[key][1] <= now), key=lambda key: watched[key].sighting.state.urgency
        ):
            self._looks[key] = self._looks[key][0], float("inf")
            news = self._news(watched[key])
            if key not in self._repository.issues or (news and self._told.get(key) != news[0]):
                self._steps.append((key, partial(self._write, *news) if news else lambda: None))
                return

    def _news(self, agent: Watched) -> tuple[Stamp, str] | None:
        try:
            return news_of(agent, lambda: self._links[agent.node].once(agent.conversation_end))
        except Unreachable:
            del self._looks[agent.key]
            return None

    def _have_issue(self, key: str, watched: Mapping[str, Watched]) -> None:
        if key not in self._repository.issues:
            agent = watched[key]
            self._repository.open_issue(key, f"{agent.node}/{agent.name} ({agent_of(agent.sighting)})", _WELCOME)
            self._told[key] = None

    def _write(self, stamp: Stamp, text: str) -> None:
        repository, key = self._repository, stamp.agent
        if key not in self._told:
            stamps = [each for each in map(repository.stamp_of, repository.thread(key)) if each and each.kind != NOTE]
            self._told[key] = stamps[-1] if stamps else None
        if self._told[key] != stamp:
            repository.set_open(key, True)
            repository.comment(stamp, text)
            self._told[key] = stamp

    def _counts(self, comment: Comment) -> bool:
        return comment.login in self._logins and not comment.is_from_nx

    def _take(self, key: str, noticed: Comment) -> None:
        """The first reaction is the claim: GitHub gives it to one request only, so no reply is delivered twice."""
        repository, thread = self._repository, self._repository.thread(key)
        if not (reply := next((each for each in thread if each.id == noticed.id), None)):
            return
        earlier = [(each, repository.stamp_of(each)) for each in thread if each.id < reply.id]
        agent, is_first = self._roster.watched.get(key), repository.react(reply, TAKEN)
        node, name = (agent.node, agent.name) if agent else (repository.name, None)
        try:
            if not is_first:
                raise NexusError("It was taken up before, and what came of that is not known. It is not repeated")
            order = order_in(reply, [(each, stamp) for each, stamp in earlier if stamp or self._counts(each)], key)
            if not agent:
                raise NexusError("Its session has gone, or its node cannot be reached")
            done = self._links[node].once(partial(deliver, order, agent, self._roster.agents))
        except NexusError as error:
            self._tell(Event("reply-refused", node, name, f"did not get a reply of {reply.login}", content=str(error)))
            why = f"**That reply has not reached it, as far as nx can tell:**\n\n{code_block(str(error))}"
            self._steps.append((key, partial(repository.comment, Stamp(NOTE, key), why)))
            self._steps.append((key, partial(repository.react, reply, REFUSED)))
        else:
            self._tell(Event("reply", node, name, f"{done} by {reply.login}"))
            self._steps.insert(1, (key, partial(repository.react, reply, ARRIVED)))  # the next reply goes by it
