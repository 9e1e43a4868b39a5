"""A node's `sh` that stays open, so that a script costs no new ssh session."""

import contextlib
import os
import selectors
import signal
import subprocess
import time
from collections.abc import Sequence
from typing import IO, cast

from ...module_utils.errors import ReplyLost
from ...module_utils.shell import Output, token

SHELL = "exec /bin/sh"  # the script that a channel's command must run


class Channel:
    """One request at a time, each in a subshell. The node's shell leaves when its stdin closes."""

    def __init__(self, argv: Sequence[str], opening_seconds: float) -> None:
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(argv, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0, start_new_session=True)
        self._stdin, self._stdout, self._stderr = (
            cast(IO[bytes], each) for each in (self._process.stdin, self._process.stdout, self._process.stderr)
        )
        os.set_blocking(self._stdin.fileno(), False)
        self._opening_seconds = opening_seconds
        self.has_answered = False

    def run(self, script: str, seconds: float) -> Output:
        """After an error the channel is of no further use."""
        mark = token()
        seconds += 0 if self.has_answered else self._opening_seconds
        request = f"(\n{script}\n) </dev/null\nprintf '\\n%s {mark}\\n' $?\n"
        stdout, stderr = self._exchange(request.encode(), f" {mark}\n".encode(), seconds)
        self.has_answered = True
        answer, _, status = stdout.rpartition(b"\n")
        return Output(int(status), answer, stderr)

    def interrupt(self) -> None:
        """From any thread: make the request in progress fail."""
        if self._process.returncode is None:
            with contextlib.suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)

    def close(self) -> None:
        self.interrupt()
        for pipe in (self._stdin, self._stdout, self._stderr):
            pipe.close()
        self._process.wait()

    def _exchange(self, request: bytes, ending: bytes, seconds: float) -> tuple[bytes, str]:
        deadline, unsent = time.monotonic() + seconds, memoryview(request)
        received = {self._stdout: bytearray(), self._stderr: bytearray()}
        stdout, stderr = received.values()
        with selectors.DefaultSelector() as selector:
            selector.register(self._stdin, selectors.EVENT_WRITE)
            for pipe in received:
                selector.register(pipe, selectors.EVENT_READ)
            # Something that the login has started may print after the answer.
            while (end := stdout.find(ending, max(0, len(stdout) - (1 << 16) - len(ending)))) < 0:
                ready = [cast(IO[bytes], key.fileobj) for key, _ in selector.select(deadline - time.monotonic())]
                if not ready or time.monotonic() > deadline + seconds:
                    raise ReplyLost(f"timed out after {seconds:.0f} s")
                for pipe in sorted(ready, key=lambda each: each is self._stdout):  # a last word on stderr comes first
                    if pipe is self._stdin:
                        unsent = self._send(unsent)
                        if not unsent:
                            selector.unregister(pipe)
                    elif chunk := pipe.read(1 << 16):
                        received[pipe] += chunk
                    elif pipe is self._stdout:
                        raise _lost(stderr)
                    else:
                        selector.unregister(pipe)
        return bytes(stdout[:end]), stderr.decode(errors="replace")

    def _send(self, unsent: memoryview) -> memoryview:
        try:
            return unsent[self._stdin.write(unsent[: 1 << 16]) or 0 :]
        except BrokenPipeError:  # the end of stdout follows, after the reason
            return unsent[:0]


def _lost(stderr: bytearray) -> ReplyLost:
    said = stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return ReplyLost(f"the connection was lost ({said})" if said else "the connection was lost")
