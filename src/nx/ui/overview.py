"""A session in a few words, for `list` and `dash`."""

from collections import Counter
from collections.abc import Sequence

from ansible_collections.nexus.fleet.plugins.module_utils.model import (
    EXITED,
    FAILED,
    KILLED,
    LOST,
    MOVED,
    QUEUED,
    RUNNING,
    WAITING,
    Session,
    count,
)
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.model import State
from nx.ui import output

QUIET_SECONDS = 10
_STUCK = (State.BLOCKED, State.ERROR, State.OVER_LIMIT)
_ORDER = (*_STUCK, WAITING, FAILED, LOST, State.IDLE, RUNNING, QUEUED, EXITED, MOVED, KILLED)
NEEDS_NOBODY = _ORDER.index(RUNNING)
_COLORS = {WAITING: "yellow", RUNNING: "green", QUEUED: "cyan", EXITED: "blue", KILLED: "yellow"}
_COLORS |= {MOVED: "blue", State.BLOCKED: "yellow", State.IDLE: "magenta"}


def condition(session: Session) -> str:
    return str(session.agent_state) if session.agent_state in (*_STUCK, State.IDLE) else session.outcome


def urgency(session: Session) -> int:
    """Those who need a person sort first."""
    return _ORDER.index(condition(session))


def color(session: Session) -> str:
    return _COLORS.get(condition(session), "red")


def time_taken(session: Session, since: float = 0) -> str:
    """`since` are the seconds that have passed since it was listed."""
    if session.silent_for is None or session.run_seconds is None:
        return "-"
    if session.status != RUNNING:
        return f"took {output.age(session.run_seconds)}"
    if session.silent_for + since >= QUIET_SECONDS:
        return f"quiet {output.age(session.silent_for + since)}"
    return f"up {output.age(session.run_seconds + since)}"


def last_words(session: Session) -> str:
    return " ".join((session.agent_detail or session.last_line or "").split())


def totals(sessions: Sequence[Session], unreachable: int) -> str:
    counts = Counter(map(condition, sessions))
    parts = [f"{counts[each]} {each}" for each in _ORDER if counts[each]]
    away = f"; {unreachable} unreachable" if unreachable else ""
    return f"{count(len(sessions), 'session')}{': ' if parts else ''}{', '.join(parts)}{away}"
