"""Plain tmux on a test node: it sets the scene and checks the outcome without going through Nexus."""

import shlex
import subprocess
import uuid
from dataclasses import dataclass
from pathlib import Path

from tests.support.fleet import Fleet
from tests.support.polling import eventually


@dataclass(frozen=True)
class Tmux:
    fleet: Fleet

    def __call__(self, node: str, *args: object, socket: str = "nexus", check: bool = True) -> str:
        __tracebackhide__ = True
        argv = [self.fleet.tmux, "-u", "-f", "/dev/null", "-L", socket, *map(str, args)]
        place = {"env": self.fleet.node_env(node), "cwd": self.fleet.home(node), "stdin": subprocess.DEVNULL}
        done = subprocess.run(argv, capture_output=True, text=True, timeout=20, **place)
        if check and done.returncode:
            raise AssertionError(f"tmux {args} on {node}: {done.stderr}")
        return done.stdout.removesuffix("\n")

    def start(self, address: str, command: str = "exec sleep 600", *, socket: str = "nexus") -> None:
        """Start NODE/NAME as another tool would, with none of our options."""
        node, name = address.split("/", 1)
        self(node, "new-session", "-d", "-s", name, command, socket=socket)

    def exited(self, address: str, code: int = 0) -> None:
        """Leave a session whose command has ended."""
        node, name = address.split("/", 1)
        keep = ["start-server", ";", "set", "-g", "remain-on-exit", "on", ";"]
        self(node, *keep, "new-session", "-d", "-s", name, f"sleep 0.05; exit {code}")
        self.await_exit(address)

    def await_exit(self, address: str) -> None:
        eventually(lambda: self.show(address, "#{pane_dead}"), "1")

    def names(self, node: str, *, socket: str = "nexus") -> list[str]:
        return sorted(self(node, "list-sessions", "-F", "#{session_name}", socket=socket, check=False).splitlines())

    def show(self, address: str, template: str) -> str:
        node, name = address.split("/", 1)
        return self(node, "has-session", "-t", f"={name}", ";", "display", "-p", "-t", f"={name}:", template)

    def screen(self, address: str, *, socket: str = "nexus") -> str:
        node, name = address.split("/", 1)
        rows = self(node, "capture-pane", "-p", "-J", "-S", "-", "-t", f"={name}:", socket=socket).split("\n")
        return "\n".join(row.rstrip(" ") for row in rows)  # tmux 3.1 pads them

    def await_text(self, address: str, text: str) -> None:
        eventually(lambda: text in self.screen(address))

    def clients(self, node: str) -> list[str]:
        """The session that each attached client shows."""
        return sorted(self(node, "list-clients", "-F", "#{client_session}", check=False).splitlines())


class Recorder:
    """A session that writes every byte typed into it to a file."""

    def __init__(self, tmux: Tmux, address: str, folder: Path, *, bracketed_paste: bool = False) -> None:
        self.tmux, self.address = tmux, address
        self.file = folder / f"recorded-{uuid.uuid4().hex}"
        self._seen = 0
        mode = r"\033[?2004h" if bracketed_paste else ""
        tmux.start(address, f"stty raw -echo; printf '{mode}recording'; exec cat > {shlex.quote(str(self.file))}")
        tmux.await_text(address, "recording")
        eventually(self.file.exists)

    def take(self) -> bytes:
        """All that arrived since the last call. A marker typed behind it shows that nothing is still on its way."""
        node, name = self.address.split("/", 1)
        marker = uuid.uuid4().hex
        self.tmux(node, "send-keys", "-t", f"={name}:", "-l", marker)
        eventually(lambda: self.file.read_bytes().endswith(marker.encode()), timeout=30)
        recorded = self.file.read_bytes()
        fresh, self._seen = recorded[self._seen : -len(marker)], len(recorded)
        return fresh
