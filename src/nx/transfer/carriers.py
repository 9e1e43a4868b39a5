"""The two ways in which files travel on a node's connection. Neither deletes."""

import contextlib
import os
import re
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError, Unreachable
from ansible_collections.nexus.fleet.plugins.module_utils.shell import call, quote_path, token
from ansible_collections.nexus.fleet.plugins.module_utils.shell_library import with_functions
from ansible_collections.nexus.fleet.plugins.plugin_utils.transport.ssh_command import SshCommand
from nx.transfer.sources import Files

STALL_SECONDS = 120
SSH_FAILED = 255
# By default rsync would miss an edit within the second of the last. Owners, and the modes of what is there, stay.
_RSYNC = ("rsync", "-rltKO", "--executability", "--modify-window=-1", "--info=progress2", "--no-human-readable")
_UNPACK = ("tar", "-xof", "-")
_UNFIT = re.compile("is your shell clean|levels of symbolic links")
_VANISHED = 24  # rsync's status when a running job has removed a file
Moved = Callable[[int], None]


def has_rsync() -> bool:
    """One that can tell its progress, as that of macOS cannot."""
    return bool(shutil.which("rsync")) and not subprocess.run(["rsync", "--info=help"], capture_output=True).returncode


@dataclass
class Carrier:
    """For one transfer."""

    command: SshCommand
    moved: Moved
    suits_rsync: bool
    total: int = 0
    _children: list[subprocess.Popen[bytes]] = field(default_factory=list)
    _heard: float = field(default_factory=time.monotonic)

    def rsync_to(self, files: Files, directory: str) -> None:
        choice, rules = ("--files-from=-", files.listing) if files.is_one_file else ("--exclude-from=-", files.left_out)
        self._rsync(directory, [choice, f"{files.root}/", "node:."], rules)

    def rsync_from(self, directory: str, name: str, destination: Path) -> None:
        choice = [] if name == "." else ["--files-from=-"]
        self._rsync(directory, [*choice, "node:./", f"{destination.absolute()}/"], Files(destination, [name]).listing)

    def tar_to(self, files: Files, directory: str) -> None:
        packing = ["tar", "-cf", "-", "--no-recursion", "--null", "-T", "-"]
        unpacking = self.command.argv(f"cd {quote_path(directory)} && exec {' '.join(_UNPACK)}", terminal=False)
        with self._running() as start, _holding(files.listing) as listing:
            reader = start(
                packing,
                cwd=files.root,
                stdin=listing,
                stdout=subprocess.PIPE,
                env=os.environ | {"COPYFILE_DISABLE": "1"},
            )
            self._pump(reader, start(unpacking, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL))

    def tar_from(self, directory: str, name: str, destination: Path) -> None:
        mark = token()
        packing = self.command.argv(with_functions(call("nx_pack", quote_path(directory), name, mark)), terminal=False)
        with self._running() as start:
            reader = start(packing, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
            stream: Any = reader.stdout
            # A start-up file may have printed first.
            if any(line.endswith(f"{mark}\n".encode()) for line in stream) and stream.peek(1):
                self._pump(reader, start(_UNPACK, cwd=destination, stdin=subprocess.PIPE))

    def _rsync(self, directory: str, places: Sequence[str], listing: bytes) -> None:
        """No path is among rsync's remote arguments, which the login shell would read."""
        *shell, remote = self.command.argv(f'cd {quote_path(directory)} && exec rsync "$0" "$@"', terminal=False)
        if self.command.own_account:
            shell, remote = ["/bin/sh", "-c"], call("/bin/sh -c", remote)
        # rsync names the host first, and `shell` has its own.
        passing = ["/bin/sh", "-c", f'shift; exec {call("", *shell)} "$*"', "sh"]
        spelt = " ".join('"' + word.replace('"', '""') + '"' for word in passing)
        argv = [*_RSYNC, f"--rsh={spelt}", f"--rsync-path={remote}", "--from0"]
        with self._running(fine=(0, _VANISHED)) as start, _holding(listing) as names:
            output: Any = start([*argv, *places], stdin=names, stdout=subprocess.PIPE).stdout
            while told := output.read1():
                self._advance(max(map(int, re.findall(rb"\r *(\d+) ", told)), default=self.total))

    def _pump(self, reader: subprocess.Popen[bytes], writer: subprocess.Popen[bytes]) -> None:
        source: Any = reader.stdout
        sink: Any = writer.stdin
        with contextlib.suppress(BrokenPipeError), source, sink:
            while data := source.read1(1 << 20):
                sink.write(data)
                self._advance(self.total + len(data))

    def _advance(self, total: int) -> None:
        self.total, self._heard = total, time.monotonic()
        self.moved(total)

    def stop(self) -> None:
        for child in self._children:
            child.terminate()

    @contextlib.contextmanager
    def _running(self, fine: Sequence[int] = (0,)) -> Iterator[Callable[..., subprocess.Popen[bytes]]]:
        """Gives a function that starts a program. At the end they must all have succeeded."""
        over, stalled = threading.Event(), threading.Event()

        def watch() -> None:
            while not over.wait(1):
                if time.monotonic() - self._heard > STALL_SECONDS:
                    stalled.set()
                    self.stop()

        def start(argv: Sequence[str], **options: Any) -> subprocess.Popen[bytes]:
            self._children.append(subprocess.Popen(argv, stderr=complaints, **options))
            return self._children[-1]

        self._children, self._heard = [], time.monotonic()
        threading.Thread(target=watch, daemon=True).start()
        with tempfile.TemporaryFile() as complaints:
            try:
                yield start
                statuses = [child.wait() for child in self._children]
            finally:
                over.set()
                self.stop()
            complaints.seek(0)
            said = "; ".join(complaints.read(2000).decode(errors="replace").strip().splitlines()[:3])
        if stalled.is_set():
            raise Unreachable(f"nothing has moved for {STALL_SECONDS} s, so the copy is not complete")
        if failed := [status for status in statuses if status not in fine]:
            kind = Unreachable if SSH_FAILED in failed else RsyncUnfit if _UNFIT.search(said) else NexusError
            raise kind(f"the copy is not complete: {said or f'status {failed[0]}'}")


class RsyncUnfit(NexusError):
    """A start-up file prints, or a directory there is a link, which some versions refuse to follow."""

    cause = "rsync_unfit"


@contextlib.contextmanager
def _holding(content: bytes) -> Iterator[IO[bytes]]:
    with tempfile.TemporaryFile() as file:
        file.write(content)
        file.seek(0)
        yield file
