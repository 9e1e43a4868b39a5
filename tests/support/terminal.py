"""A program on a real pseudo-terminal."""

import contextlib
import fcntl
import os
import sys
import termios
import threading

import pexpect

from tests.support.client import Program


class Terminal:
    def __init__(self, program: Program, *args: object, size: tuple[int, int] = (40, 120)) -> None:
        self.child = pexpect.spawn(
            str(program.path),
            [str(arg) for arg in args],
            env=program.env,
            cwd=program.cwd,
            dimensions=size,
            encoding="utf-8",
            codec_errors="replace",
            timeout=20,
        )
        self.child.delaybeforesend = None
        self.output = ""

    def expect(self, text: str) -> None:
        __tracebackhide__ = True
        self._read_until(text)
        self.output += text

    def type(self, text: str) -> None:
        self.child.send(text)

    def unread(self) -> int:
        """How much of what was typed the program has yet to read."""
        with os.fdopen(os.open(f"/proc/{self.child.pid}/fd/0", os.O_RDONLY | os.O_NOCTTY), "rb") as side:
            return int.from_bytes(fcntl.ioctl(side, termios.FIONREAD, bytes(4)), sys.byteorder)

    def drain(self) -> None:
        """From now on read and drop what the program draws, as a real terminal keeps up with it."""

        def read() -> None:
            with contextlib.suppress(OSError):
                while os.read(descriptor, 1 << 16):
                    pass
            os.close(descriptor)

        descriptor = os.dup(self.child.child_fd)
        threading.Thread(target=read, daemon=True).start()

    def finish(self) -> int:
        """Read to the end, and return the exit status as a shell would give it."""
        self._read_until(pexpect.EOF)
        self.child.wait()
        return self.child.exitstatus if self.child.signalstatus is None else 128 + self.child.signalstatus

    def _read_until(self, wanted: object) -> None:
        __tracebackhide__ = True
        outcomes = [wanted, pexpect.TIMEOUT, pexpect.EOF]
        outcome = outcomes[self.child.expect_exact(outcomes)]
        self.output += self.child.before
        if outcome != wanted:
            raise AssertionError(f"Waited for {wanted!r}; the terminal got {self.output[-1500:]!r}")

    def close(self) -> None:
        self.child.close(force=True)
