"""What each session of a broadcast is told about its place in it."""

from collections.abc import Sequence


def ranks(nodes: Sequence[str]) -> dict[str, dict[str, str]]:
    return {
        str(node): {"NX_NODE": str(node), "NX_RANK": str(rank), "NX_COUNT": str(len(nodes))}
        for rank, node in enumerate(nodes)
    }
