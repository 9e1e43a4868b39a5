"""What `nx run` tells a job whose stdin, stdout and stderr pass through its record. sh/pipes.sh is the node's side."""

from __future__ import annotations

from ..errors import NexusError
from ..follow.record_reader import SLOWEST_LINK
from ..shell import Plan, Reply, call, ignore

LEASE_SECONDS = 90  # after which the client counts as gone, if it is not heard again
CLOSED = 999_999_999_999  # as the last chunk that was fed: the job takes no more
_ESCAPED = [chr(byte) if 32 <= byte < 127 and chr(byte) not in "'\\" else f"\\0{byte:03o}" for byte in range(256)]


def put(record: str, number: int, data: bytes) -> Plan[int]:
    """The number of the last chunk that the job was given."""
    text = data.decode("latin-1").translate(_ESCAPED)
    script = f"{call('nx_put_chunk', record, number)} '{text}' || return\n{lease(record).script}"
    return Plan(script, _fed, seconds=1 + len(text) / SLOWEST_LINK)


def lease(record: str, seconds: int = LEASE_SECONDS) -> Plan[int]:
    return Plan(call("nx_lease", record, seconds), _fed)


def await_quick_end(record: str) -> Plan[None]:
    """Many jobs are over at once, and looking at tmux meanwhile would only hold them up."""
    return Plan(call("nx_await_end", record, 6), ignore)


def close(record: str) -> Plan[None]:
    return Plan(call("nx_close_pipes", record), ignore)


def _fed(reply: Reply) -> int:
    if reply.status:
        raise NexusError(f"Its input cannot be stored on the node: {reply.text.strip().rpartition(': ')[2]}")
    return int(reply.text.strip() or 0)
