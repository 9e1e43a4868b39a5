"""Commands that go on printing, and jobs that wait for the test's word."""

import contextlib
import os
import shlex
import signal
import threading
from pathlib import Path

from tests.support.client import Program
from tests.support.polling import eventually
from tests.support.processes import channels, children


class Stream:
    """A running nx whose output is collected as it comes."""

    def __init__(self, program: Program, *args: object, read: bool = True, **options) -> None:
        self.process = program.start(*args, **options)
        self._home = program.env["HOME"]
        self.lines: list[str] = []
        self.notes: list[str] = []
        self._readers = [self._collect(self.process.stderr, self.notes)]
        if read:
            self.begin_reading()

    def begin_reading(self) -> None:
        self._readers.append(self._collect(self.process.stdout, self.lines))

    def await_line(self, text: str, timeout: float = 15) -> None:
        eventually(lambda: any(text in line for line in self.lines), timeout=timeout)

    def await_note(self, text: str, timeout: float = 15) -> None:
        eventually(lambda: any(text in line for line in self.notes), timeout=timeout)

    def ssh_clients(self) -> list[int]:
        return children(self.process.pid, "ssh")

    def signal_ssh(self, number: int) -> None:
        """Its channel may be one that a worker of the controller keeps, so this reaches them all."""
        for pid in eventually(lambda: channels(self._home)):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)

    def finish(self, timeout: float = 40) -> int:
        status = self.process.wait(timeout)
        for reader in self._readers:
            reader.join(timeout)
        assert "Traceback (most recent call last):" not in self.notes, "\n".join(self.notes)
        return status

    def interrupt(self) -> int:
        self.process.send_signal(signal.SIGINT)
        return self.finish()

    def close(self) -> None:
        self.process.kill()
        self.process.wait()

    @staticmethod
    def _collect(pipe, lines: list[str]) -> threading.Thread:
        def read() -> None:
            with pipe:
                for line in pipe:
                    lines.append(line.decode().removesuffix("\n"))

        thread = threading.Thread(target=read, daemon=True)
        thread.start()
        return thread


class Gate:
    """In a shell line, `{gate}` waits until the test opens it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        os.mkfifo(path)

    def __str__(self) -> str:
        return f"read _ < {shlex.quote(str(self.path))}"

    def open(self) -> None:
        def writer() -> int | None:
            try:
                return os.open(self.path, os.O_WRONLY | os.O_NONBLOCK)
            except OSError:  # the job is not there yet
                return None

        with os.fdopen(eventually(writer), "w") as fifo:
            fifo.write("\n")
