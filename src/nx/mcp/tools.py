"""The fleet as MCP tools. Each calls the code behind the command of the same name."""

from collections import deque
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import Field

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError
from ansible_collections.nexus.fleet.plugins.module_utils.model import Launch
from nx.address import Address
from nx.fleet import Fleet
from nx.jobs.submit import submit
from nx.listing import list_sessions
from nx.resolve import Names
from nx.results import Results
from nx.sessions import grep, kill, new, peek, run, send, wait
from nx.sessions.agents.answer import answer
from nx.sessions.agents.listing import list_agents
from nx.sessions.agents.prompt import prompt as prompt_agent
from nx.sessions.agents.transcript import transcript

MAX_LINES = 2000  # of an answer, which goes into a model's context
Json = dict[str, Any]
Name = Annotated[str, Field(description="A session: NODE/NAME, or NAME where only one node has it")]
On = Annotated[str | None, Field(description="The nodes: an Ansible host pattern")]
Policy = Annotated[Literal["on-failure", "always"] | None, Field(description="When its node runs it again")]
Retries = Annotated[int | None, Field(ge=0, description="The most restarts")]
Seconds = Annotated[float, Field(gt=0, le=3600, description="Give up after this many seconds")]


class Toolbox:
    def __init__(self, fleet: Fleet) -> None:
        self._fleet = fleet


class Reads(Toolbox):
    def list(self, on: On = None) -> Json:
        """List the tmux sessions of the fleet, and the nodes that cannot be reached."""
        return list_sessions(self._fleet, [on or "all"], activity=True).as_json()

    def capture(self, name: Name, lines: Annotated[int, Field(ge=1, le=100_000)] = 100) -> Json:
        """Read the last lines that a session has printed."""
        return _answer(peek.peek(self._fleet, Names([name]), lines=lines))

    def grep(self, pattern: str, on: On = None, ignore_case: bool = False) -> Json:
        """Search the scrollback of all sessions for a POSIX extended regular expression."""
        found = grep.grep(self._fleet, on, pattern=pattern, ignore_case=ignore_case).as_json()
        return {**found, "matches": found["matches"][:MAX_LINES], "total": len(found["matches"])}

    def wait(
        self, name: Name, pattern: str = "", quiet: float = 0, states: Sequence[str] = (), timeout: Seconds = 60
    ) -> Json:
        """Wait until a session's command exits. Or, with one of these: until a line matches `pattern`, until it has
        been `quiet` for some seconds, or until its coding agent is in one of the `states`, such as idle or blocked."""
        return _answer(
            wait.wait(self._fleet, Names([name]), False, pattern or None, quiet or None, states or None, timeout)
        )

    def agents(self, on: On = None) -> Json:
        """List the coding agents in the fleet's sessions with their states, those who need a person first."""
        return list_agents(self._fleet, on).as_json()

    def transcript(self, name: Name, last: bool = False) -> Json:
        """Read the conversation of the coding agent in a session, or with `last` only its last answer."""
        results = transcript(self._fleet, Names([name]), last)
        for read in results.done.values():
            read.pop("lines", None)  # the messages have the same
        return _answer(results)


class Writes(Toolbox):
    def new(
        self,
        name: Annotated[str, Field(description="NODE/NAME")],
        command: str = "",
        directory: str = "",
        environment: dict[str, str] | None = None,
        agent: str = "",
        prompt: str = "",
        worktree: Annotated[str, Field(description="A branch, for a git worktree of the directory")] = "",
        restart: Policy = None,
        retries: Retries = None,
    ) -> Json:
        """Start a session that runs a shell line, a login shell, or a coding `agent` such as claude."""
        launch = Launch(command, directory=directory, environment=environment or {})
        how: Json = {"agent": agent, "prompt": prompt, "worktree": worktree, "restart": restart, "retries": retries}
        return _answer(new.new(self._fleet, Address.parse(name), None, launch, **how))

    def submit(
        self,
        name: str,
        command: str,
        on: On = None,
        each: Annotated[dict[str, list[str]] | None, Field(description="The values of each {KEY}")] = None,
        directory: str = "",
        environment: dict[str, str] | None = None,
        restart: Policy = None,
        retries: Retries = None,
        dry_run: bool = False,
    ) -> Json:
        """Queue a shell line for each combination of values, on the nodes with the least work for their slots. {KEY}
        stands for a value in the name, and as one quoted word in the command."""
        launch = Launch(command, directory=directory, environment=environment or {})
        return _answer(
            submit(self._fleet, name, on, launch, None, dry_run, each=each, restart=restart, retries=retries)
        )

    def send(self, name: Name, text: str = "", enter: bool = True, keys: Sequence[str] = ()) -> Json:
        """Type text into a session, then Enter; or press tmux `keys`, such as C-c."""
        return _answer(send.send(self._fleet, _one(name), text, keys, enter))

    def prompt(self, name: Name, text: str, wait: bool = False, timeout: Seconds = 600) -> Json:
        """Give the coding agent in a session a prompt, and with `wait` return its answer when its turn ends."""
        return _answer(prompt_agent(self._fleet, _one(name), wait, timeout, with_answer=True, text=text))

    def run(self, command: str, on: On = None, directory: str = "", timeout: Seconds = 600) -> Json:
        """Run a shell line on nodes, and return its output and exit code. After the timeout it goes on there."""
        launch, tails = Launch(command, directory=directory), _Tails()
        waits = run.run(self._fleet, None, on, launch, run.Stdio(), lambda _: tails, timeout=timeout)
        for each, result in waits.done.items():
            result["output"] = "\n".join([*tails.of.get(each, ()), ""])
        return _answer(waits)

    def kill(self, name: Name, grace: float | None = None) -> Json:
        """End a session: SIGTERM to all of its processes, and SIGKILL after `grace` seconds, by default 10."""
        return _answer(kill.kill(self._fleet, _one(name), grace=grace))


class Approvals(Toolbox):
    def answer(
        self, name: Name, dialog: Annotated[str, Field(description="Its id, from `agents`")], choice: str
    ) -> Json:
        """Answer the dialog of the coding agent in a session, with the number or the words of one option."""
        return _answer(answer(self._fleet, _one(name), choice, dialog))


def _one(name: str) -> Names:
    return Names([name], only_one=True)


class _Tails:
    def __init__(self) -> None:
        self.of: dict[Address, deque[str]] = {}

    def lines(self, address: Address, lines: Sequence[str], partial: str = "") -> None:
        self.of.setdefault(address, deque(maxlen=MAX_LINES)).extend(lines)

    def data(self, address: Address, stream: str, data: bytes) -> None:
        self.lines(address, data.decode(errors="replace").splitlines())

    def gap(self, address: Address, what: str) -> None:
        self.lines(address, [f"--- {what} ---"])


def _answer(results: Results) -> Json:
    if results.errors and not results.done:
        raise NexusError("; ".join(map(str, results.errors)))
    return results.as_json()
