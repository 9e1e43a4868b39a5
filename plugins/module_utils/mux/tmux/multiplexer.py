"""tmux behind the multiplexer interface. The rest of Nexus reaches this folder only through this class."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from ...errors import NexusError
from ...follow.source import Look, Scrollback, Source
from ...jobs.queue import Enqueued, QueueEntry
from ...jobs.state import Pane, ServerState
from ...jobs.stop import Stop
from ...model import Capture, Created, Existing, Launch, Match, PaneView, Search, Session, Start
from ...node import Node
from ...shell import Plan, call, ignore
from ...workspace.diff import Change
from ...workspace.live import Built, LiveState, ServerSnapshot
from ..base import BySession, Listings, Multiplexer
from . import attach, capture, grep, kill, listing, new, observe, quoting, rename, restart, send, sockets
from .panes import activity, agent_hook, state
from .queue import enqueue, resume
from .server import Server, name_arguments
from .setup import health
from .setup.conf_file import ConfFile
from .workspace import apply, layouts, live_state, prune, snapshot


class Tmux(Multiplexer):
    def __init__(self, server: Server) -> None:
        self._server = server
        self.name = server.mux

    def list_sessions(self, history: bool = False) -> Plan[list[Session]]:
        return listing.list_sessions(self._server, history)

    def existing(self, node: Node) -> dict[str, Existing]:
        return listing.existing(self.name, node.run(state.read_state(self._server, for_changes=True)))

    def list_siblings(self, listed: Collection[str]) -> Plan[Listings] | None:
        return None if self._server.users_own else sockets.list_others(self._server, listed)

    def find(self, name: str) -> Plan[None]:
        return self._server.plan(call("nx_find_session", *name_arguments(name)), ignore)

    def create(
        self, node: Node, names: Sequence[str], launch: Launch, start: Start, check: bool
    ) -> BySession[Created | None]:
        return new.create(node, self._server, names, launch, start, check)

    def capture(self, name: str, rows: int, color: bool) -> Plan[Capture]:
        return capture.capture(self._server, name, rows, color)

    def screen(self, name: str, color: bool) -> Plan[list[str]]:
        return capture.visible(self._server, name, color)

    def send_text(self, name: str, text: str, enter: bool) -> Plan[None]:
        return send.send(self._server, name, text, ["Enter"] if enter else [])

    def send_keys(self, name: str, keys: Sequence[str]) -> Plan[None]:
        return send.send(self._server, name, "", keys)

    def type_if_shown(self, name: str, shown: Sequence[str], text: str, keys: Sequence[str]) -> Plan[bool]:
        return send.send_if_shown(self._server, name, shown, text, keys)

    def kill(self, node: Node, names: Sequence[str], stop: Stop, check: bool) -> BySession[None]:
        return kill.kill(node, self._server, names, stop, check)

    def reap(self, node: Node, sessions: Sequence[Session]) -> BySession[bool]:
        return kill.reap(node, self._server, sessions)

    def reap_if_succeeded(self, name: str, seen: ServerState) -> Plan[None]:
        return kill.reap_if_succeeded(self._server, name, seen)

    def restart(
        self, node: Node, names: Sequence[str], stop: Stop, variables: Mapping[str, str], check: bool
    ) -> BySession[bool]:
        return restart.restart(node, self._server, names, stop, variables, check)

    def rename(self, node: Node, old: str, new: str, check: bool) -> None:
        rename.rename(node, self._server, old, new, check)

    def attach(self, name: str, read_only: bool) -> str:
        return attach.attach(self._server, name, read_only)

    def switch_to(self, name: str, otherwise: str) -> str:
        return attach.switch_client(self._server, name, otherwise)

    def source(self, what: str) -> Source:
        return _TmuxSource(self._server)

    def search(self, search: Search) -> Plan[list[Match]]:
        return grep.grep(self._server, search)

    def observe(self, name: str = "") -> Plan[list[PaneView]]:
        return observe.observe(self._server, name)


class NexusServer(Tmux):
    """With what Nexus does only on a server of its own."""

    check_name = staticmethod(quoting.check_name)
    usable_name = staticmethod(quoting.usable_name)
    conf_word = staticmethod(quoting.word)
    is_layout = staticmethod(layouts.is_layout)
    hook_command = staticmethod(agent_hook.hook_command)
    new_window = staticmethod(attach.new_window)
    exit_unattached = staticmethod(health.exit_unattached)

    @property
    def conf_file(self) -> ConfFile:
        return ConfFile(self._server)

    def program(self) -> Plan[health.TmuxProgram]:
        return health.program(self._server)

    def running_server(self) -> Plan[health.RunningServer]:
        return health.running_server(self._server)

    def start_up(self) -> Plan[health.StartUp]:
        return health.start_up(self._server)

    def state(self, secrets: bool = False) -> Plan[ServerState]:
        """With `secrets`, the jobs' variables too."""
        return state.read_state(self._server, for_changes=secrets)

    def glance(self, history: bool) -> Plan[ServerState]:
        """For `with_activity`."""
        return state.read_state(self._server, history=history, with_screens=True)

    def with_activity(self, node: Node, seen: ServerState) -> list[Session]:
        """The sessions, each with its last line and whether it waits for an answer."""
        return listing.sessions_of(self.name, seen, activity.of_panes(node, self._server, seen))

    def enqueue(self, seen: ServerState, entries: Sequence[QueueEntry]) -> Plan[Enqueued]:
        return enqueue.enqueue(self._server, seen, entries)

    def hold(self, seen: ServerState, jobs: Sequence[str]) -> Plan[set[str]]:
        """Keeps queued or lost jobs from starting by themselves, and gives those that had not."""
        return resume.withdraw(self._server, seen, resume.HELD, jobs)

    def resume_queue(self, node: Node, seen: ServerState) -> None:
        resume.resume(node, self._server, seen)

    def resume_at_boot(self, wanted: bool, check: bool) -> Plan[bool]:
        return resume.at_boot(self._server, wanted, check)

    def claim_recovery(self, view: PaneView, note: str) -> Plan[bool]:
        return agent_hook.claim_recovery(self._server, view, note)

    def live_state(self) -> Plan[LiveState]:
        return live_state.live_state(self._server)

    def apply(
        self,
        changes: Sequence[Change],
        seen: ServerState,
        recorded: Collection[str],
        size: tuple[int, int],
        caller: str,
        check: bool,
    ) -> Plan[Built]:
        """`recorded` are the jobs that have run on this node before."""
        return apply.apply(self._server, changes, seen, recorded, size, caller, check)

    def prune(self, node: Node, seen_on: str, changes: Sequence[Change]) -> dict[str, NexusError]:
        return prune.prune(node, self._server, seen_on, changes)

    def snapshot(self, scrollback: bool) -> Plan[ServerSnapshot]:
        return snapshot.snapshot(self._server, scrollback)


@dataclass(frozen=True)
class _TmuxSource:
    server: Server

    def state(self, jobs: Collection[str] = (), history: bool = False) -> Plan[ServerState]:
        return state.read_state(self.server, jobs, history)

    def look(
        self, files: Sequence[str], seen: str = "", pause: float = 0, count: int = 1, quiet_server: str = ""
    ) -> Plan[Look | None]:
        return state.look(self.server, files, seen, pause, count, quiet_server)

    def scrollback(self, server: str, pane: str, rows: int | None, color: bool) -> Plan[Scrollback]:
        return capture.scrollback(self.server, server, pane, rows, color)

    def echoes(self, pane: Pane) -> Plan[int | None]:
        return capture.echoes(self.server, pane)
