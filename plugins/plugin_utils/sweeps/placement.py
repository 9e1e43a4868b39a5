"""Which node gets which job."""

import heapq
from collections.abc import Mapping


def place(jobs: int, nodes: Mapping[str, tuple[int, int]]) -> dict[str, list[int]]:
    """Each job's number goes to the node with the least work for its slots; of equals, to the first with the most."""
    shares: dict[str, list[int]] = {node: [] for node in nodes}
    loads = [(work / slots, -slots, order, node) for order, (node, (work, slots)) in enumerate(nodes.items())]
    heapq.heapify(loads)
    for number in range(jobs):
        _, _, order, node = loads[0]
        work, slots = nodes[node]
        shares[node].append(number)
        heapq.heapreplace(loads, ((work + len(shares[node])) / slots, -slots, order, node))
    return shares
