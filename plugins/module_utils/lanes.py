"""Many scripts on one connection: sshd grants only ten channels, and a node may have more sessions to follow.

The client writes a line for each script, and an empty one as a heartbeat. The node answers in frames:
`LANE=text` ends a line, `LANE+text` is a part of one, and `LANE.` ends the lane.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from .filters import DEFINE_AWK

_FRAME = re.compile(rb"^(\d+)([=+.])(.*)\n", re.MULTILINE)
_GREETING = b"nx-lanes\n"
MISSED_HEARTBEATS = 4

# A write of up to 512 bytes to a pipe is never mixed with another. mawk's `print` would make two writes.
_FRAMING = """{
  for (at = 1; length($0) - at >= 480; at += 480) put("+" substr($0, at, 480))
  put("=" substr($0, at))
}
END { put(".") }
function put(frame) { printf "%s", lane frame "\\n"; fflush() }"""


def server(heartbeat: float) -> str:
    """The node's side. When the heartbeats stop it kills all that it started, since tmux stops reading a job's
    output for as long as a control client does not read its own."""
    return f"""{DEFINE_AWK}
exec 2>/dev/null
trap 'kill -KILL 0' EXIT HUP TERM PIPE
printf '\\n{_GREETING.decode()}'
nx_watchdog=
while
  (sleep {heartbeat * MISSED_HEARTBEATS:g} && kill -KILL 0) >/dev/null &
  [ -z "$nx_watchdog" ] || kill -KILL $nx_watchdog
  nx_watchdog=$!
  read -r nx_lane nx_script
do
  if [ -z "$nx_lane" ]; then
    echo 0=
  else
    (eval "$(printf %b "$nx_script")") </dev/null 2>&1 | nx_awk -v lane="$nx_lane" '{_FRAMING}' &
  fi
done"""


def request(lane: int, script: str) -> bytes:
    return b"%d %s\n" % (lane, script.encode().replace(b"\\", b"\\\\").replace(b"\n", b"\\n"))


class Splitter:
    def __init__(self) -> None:
        self._greeted = False
        self._rest = b""
        self._partial: dict[bytes, list[bytes]] = {}

    def feed(self, chunk: bytes) -> Iterator[tuple[bytes, bytes | None]]:
        """For each lane, its whole lines in this chunk, and None at its end."""
        data = self._rest + chunk
        if not self._greeted:  # what comes before is the noise of a login
            noise, greeting, data = data.partition(_GREETING)
            self._greeted, self._rest = bool(greeting), noise[-len(_GREETING) :]
            if not greeting:
                return
        self._rest = data[data.rfind(b"\n") + 1 :]
        lines: dict[bytes, list[bytes]] = {}
        ended = []
        for lane, kind, text in _FRAME.findall(data):
            if kind == b"+":
                self._partial.setdefault(lane, []).append(text)
            elif kind == b"=":
                lines.setdefault(lane, []).extend([*self._partial.pop(lane, ()), text, b"\n"])
            else:
                ended.append(lane)
        yield from ((lane, b"".join(parts)) for lane, parts in lines.items())
        yield from ((lane, None) for lane in ended)
