"""A node's `sh` that stays open, so that a script costs no new ssh session."""

import contextlib
import os
import select
import signal
import time
from collections.abc import Callable, Mapping, Sequence
from subprocess import Popen

from ...module_utils.shell import ShellOutput, token
from ...module_utils.shell_library import new_definitions

SH = "/bin/sh -s nx"
SHELL = f"exec {SH}"  # the script that a channel's command must run
REPLACED = "nx-shell-was-replaced"
# A start-up file's `exec zsh` drops the command, `become` and all, and that shell reads the scripts. Any can read this.
GUARD = f"""test "$1" = nx || exec /bin/sh -c 'echo {REPLACED} >&2'\n"""
Spawn = Callable[[Sequence[str], tuple[int, ...]], int]  # starts a command on these three descriptors; gives its id


class Closed(Exception):
    """The channel's command has ended. The argument is what it said on stderr."""


class Channel:
    """One request at a time, each in a subshell. The node's shell leaves when its stdin closes.

    The shell greets each request before it runs it, which shows that the channel lives.
    """

    def __init__(self, argv: Sequence[str], environment: Mapping[str, str], spawn: Spawn | None = None) -> None:
        (their_stdin, self._stdin), (self._stdout, their_stdout), (self._stderr, their_stderr) = (
            os.pipe() for _ in range(3)
        )
        theirs = (their_stdin, their_stdout, their_stderr)
        self._process: Popen[bytes] | None = None
        try:
            if spawn:
                self._pid = spawn(argv, theirs)
            else:
                self._process = Popen(
                    argv, stdin=theirs[0], stdout=theirs[1], stderr=theirs[2], env=environment, start_new_session=True
                )
                self._pid = self._process.pid
        except BaseException:
            self._close_pipes()
            raise
        finally:
            for descriptor in theirs:
                os.close(descriptor)
        os.set_blocking(self._stdin, False)
        self._poller = select.poll()
        self._poller.register(self._stdout, select.POLLIN)
        self._poller.register(self._stderr, select.POLLIN)
        self._is_ssh = argv[0] != "/bin/sh"
        self._unsent, self._answer, self._complaint = memoryview(GUARD.encode()), bytearray(), bytearray()
        self._mark = b""
        self._defined: set[str] = set()  # the functions that its shell has read
        self._is_greeted = self._has_answered = self._is_busy = False
        self.opened = time.monotonic()
        _open.add(self)

    @property
    def complaint(self) -> str:
        return self._complaint.decode(errors="replace")

    def send(self, script: str | None) -> None:
        """With no script, it only asks for a greeting. The answer to an earlier request is dropped."""
        mark = token()
        work = ""
        if script is not None:
            work = f"{new_definitions(script, self._defined)}(\n{script}\n) </dev/null\nprintf '\\n%s {mark}\\n' $?\n"
        self._mark, self._is_greeted, self._is_busy = f"{mark}\n".encode(), False, self._is_busy or bool(work)
        self._unsent = memoryview(bytes(self._unsent) + f"echo {mark}\n{work}".encode())
        self._poller.register(self._stdin, select.POLLOUT)
        self._write()

    def await_greeting(self, seconds: float) -> bool:
        if not self._is_greeted and self._read_until(self._mark, seconds) is not None:
            self._is_greeted = self._has_answered = True
        return self._is_greeted

    def receive(self, seconds: float) -> ShellOutput | None:
        """None if the time is up. The channel is then of no further use."""
        deadline = time.monotonic() + seconds
        if not self.await_greeting(seconds):
            return None
        found = self._read_until(b" " + self._mark, deadline - time.monotonic())
        if found is None:
            return None
        answer, _, status = found.rpartition(b"\n")
        complaint, self._complaint, self._is_busy = self.complaint, bytearray(), False
        return ShellOutput(int(status), answer, complaint)

    def interrupt(self) -> None:
        """From any thread: make the request in progress fail."""
        with contextlib.suppress(OSError):
            if self not in _open:
                return
            if self._is_ssh and self._has_answered:  # its group may hold the proxy of a master that others share
                os.kill(self._pid, signal.SIGKILL)
            elif self._is_ssh:
                os.killpg(self._pid, signal.SIGKILL)
            else:  # a script that must not stop halfway ignores this, and ends by itself
                os.killpg(self._pid, signal.SIGTERM)

    def close(self) -> None:
        if self not in _open:
            return
        if self._is_ssh or self._is_busy or not self._has_answered:
            self.interrupt()
        _open.discard(self)
        self._close_pipes()
        if self._process:
            _ending.append(self._process)
        for process in list(_ending):
            if process.poll() is not None:
                with contextlib.suppress(ValueError):
                    _ending.remove(process)

    def _close_pipes(self) -> None:
        for descriptor in (self._stdin, self._stdout, self._stderr):
            os.close(descriptor)

    def _read_until(self, ending: bytes, seconds: float) -> bytes | None:
        """What came before it. Something that the login has started may print after it."""
        deadline, searched = time.monotonic() + seconds, 0
        while (end := self._answer.find(ending, searched)) < 0:
            searched = max(0, len(self._answer) - len(ending))
            left = deadline - time.monotonic()
            ready = dict(self._poller.poll(max(0, left) * 1000))
            if not ready or left < -max(seconds, 1):  # this process may have been stopped, so what waits is still read
                return None
            if self._stdin in ready:
                self._write()
            if self._stderr in ready:  # a last word there comes before the end of stdout
                self._complaint += (chunk := os.read(self._stderr, 1 << 16))
                del self._complaint[: -1 << 16]
                if not chunk:
                    self._poller.unregister(self._stderr)
            if self._stdout in ready:
                self._answer += (chunk := os.read(self._stdout, 1 << 16))
                if not chunk:
                    raise Closed(self.complaint)
        found = bytes(self._answer[:end])
        del self._answer[: end + len(ending)]
        return found

    def _write(self) -> None:
        try:
            self._unsent = self._unsent[os.write(self._stdin, self._unsent[: 1 << 16]) :]
        except BlockingIOError:
            pass
        except BrokenPipeError:  # the end of stdout follows, after the reason
            self._unsent = self._unsent[:0]
        if not self._unsent:
            self._poller.unregister(self._stdin)


_open: set[Channel] = set()
_ending: list[Popen[bytes]] = []


def interrupt_all() -> None:
    """For a process that is about to leave."""
    for channel in list(_open):
        channel.interrupt()
