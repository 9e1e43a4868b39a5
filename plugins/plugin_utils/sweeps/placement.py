"""Which node gets which job."""

import heapq
from collections.abc import Mapping

from ...module_utils.operations.queue import Backlog


def place(jobs: int, backlogs: Mapping[str, Backlog]) -> dict[str, list[int]]:
    """Each job's number goes to the node with the least work for its slots; of equals, to the first with the most."""
    shares: dict[str, list[int]] = {node: [] for node in backlogs}
    loads = [(each.work / each.slots, -each.slots, order, node) for order, (node, each) in enumerate(backlogs.items())]
    heapq.heapify(loads)
    for number in range(jobs):
        _, size, order, node = loads[0]
        shares[node].append(number)
        heapq.heapreplace(loads, ((backlogs[node].work + len(shares[node])) / -size, size, order, node))
    return shares
