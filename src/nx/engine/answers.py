"""From the events of a one-task play to each node's result."""

import json
from collections.abc import Callable, Collection, Sequence

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError, from_data
from nx.engine.play import Result, TaskEvent

MOST_LEFT_OUT = 4  # each costs another play


def answers_of_fan_out(play: Callable[[Collection[str]], list[TaskEvent]]) -> dict[str, Result]:
    """`play` leaves the given hosts out.

    Ansible prepares the task with its first host's variables. A fault in those must not fail the other hosts.
    """
    broken: dict[str, Result] = {}
    while ends := [event for event in play(broken) if event.status != "start"]:
        host, result = ends[-1].host, ends[-1].result
        if "nodes" in result:
            return {**broken, **json.loads(result["nodes"])}
        if "error" in result:
            raise from_data(result)
        if len(broken) >= MOST_LEFT_OUT or host in broken:
            raise NexusError(f"Ansible failed on {host}: {result.get('msg')}")
        broken[host] = _ansibles_failure(result)
    return broken


def answers_of_each(events: Sequence[TaskEvent]) -> dict[str, Result]:
    """Of a task that ran once for each host. A host keeps the place of its start."""
    results = {event.host: event.result for event in events}
    for result in results.values():
        if "nodes" in result:  # some tasks always serve all their hosts at once
            return dict(json.loads(result["nodes"]))
    return {host: result if _is_ours(result) else _ansibles_failure(result) for host, result in results.items()}


def _is_ours(result: Result) -> bool:
    marks = ("failed", "unreachable", "exception", "failed_when_suppressed_exception")
    return "error" in result or (bool(result) and not any(map(result.get, marks)))


def _ansibles_failure(result: Result) -> Result:
    return {"changed": False, "failed": True, "error": "invalid", "msg": str(result.get("msg") or "Ansible failed")}
