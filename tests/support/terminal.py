"""A program on a real pseudo-terminal."""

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
        self.child.expect_exact(text)
        self.output += self.child.before + text

    def type(self, text: str) -> None:
        self.child.send(text)

    def finish(self) -> int:
        """Read to the end, and return the exit status as a shell would give it."""
        self.output += self.child.read()
        self.child.wait()
        return self.child.exitstatus if self.child.signalstatus is None else 128 + self.child.signalstatus

    def close(self) -> None:
        self.child.close(force=True)
