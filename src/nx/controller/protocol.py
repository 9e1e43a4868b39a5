"""The socket between nx and its controller. Every command imports this, so it uses only what loads in no time."""

import _socket
import _thread
import marshal
import os
import resource
import select
import sys

from ansible_collections.nexus.fleet.plugins.plugin_utils.runtime import runtime_directory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ACCEPT_SECONDS, WORKER_SECONDS = 1, 10
HEARTBEAT_SECONDS, SILENT_HEARTBEATS = 1, 15
ENDED_EARLY = "The controller ended during the command. Its outcome is unknown, so look before you repeat it."
_LIMITS = ("RLIMIT_FSIZE", "RLIMIT_CPU", "RLIMIT_AS", "RLIMIT_DATA", "RLIMIT_NPROC", "RLIMIT_NOFILE", "RLIMIT_STACK")


class Wire:
    """Messages, each with any number of descriptors. Any thread may send."""

    def __init__(self, socket: _socket.socket) -> None:
        self.socket = socket
        self._sending = _thread.allocate_lock()
        self._poller = select.poll()
        self._poller.register(socket, select.POLLIN)

    def send(self, message: "Any", descriptors: tuple[int, ...] = ()) -> None:
        body = marshal.dumps(message)
        data = len(body).to_bytes(4) + body
        packed = b"".join(each.to_bytes(4, sys.byteorder) for each in descriptors)
        with self._sending:
            sent = self.socket.sendmsg([data], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, packed)] if packed else [])
            if sent < len(data):
                self.socket.sendall(data[sent:])

    def has_message(self, seconds: float) -> bool:
        return bool(self._poller.poll(seconds * 1000))

    def receive(self, seconds: int | None = None, descriptors: list[int] | None = None) -> "Any":
        """The descriptors that came with the message are added to the list."""
        size = int.from_bytes(self._read(4, seconds, descriptors))
        return marshal.loads(self._read(size, seconds, descriptors))

    def close(self) -> None:
        self.socket.close()

    def _read(self, size: int, seconds: int | None, descriptors: list[int] | None) -> bytearray:
        data = bytearray()
        while len(data) < size:
            # A second at a time, so that a pause of the whole machine counts as one.
            if seconds and not any(self.has_message(1) for _ in range(seconds)):
                raise TimeoutError
            chunk, extras, _, _ = self.socket.recvmsg(min(size - len(data), 1 << 18), 64)
            if not chunk:
                raise ConnectionResetError
            data += chunk
            for _, _, packed in extras if descriptors is not None else ():
                for descriptor in memoryview(packed).cast("i"):
                    os.set_inheritable(descriptor, False)
                    descriptors.append(descriptor)  # type: ignore[union-attr]
        return data


def warm_allowed() -> bool:
    return os.environ.get("NX_WARM") != "0"


def family() -> str:
    """The start of the socket path of each controller that serves this installation and this home."""
    # By inode, since ./nx and an installed nx reach the same files by different paths.
    install = [os.stat(os.path.dirname(file)).st_ino for file in (sys.executable, __file__)]
    return f"{runtime_directory()}/controller-{_checksum((install, os.environ.get('HOME')))}-"


def socket_path() -> str:
    """Ansible reads its settings once, and a process cannot shed its limits. Each set has its own controller."""
    settings = sorted(item for item in os.environ.items() if item[0].startswith(("ANSIBLE_", "PYTHON")))
    relative = any(not value.startswith("/") and os.path.exists(value) for _, value in settings)
    limits = [resource.getrlimit(getattr(resource, name)) for name in _LIMITS]
    rights = (os.getpriority(os.PRIO_PROCESS, 0), os.getgid(), sorted(os.getgroups()), limits)
    return family() + _checksum((settings, relative and os.getcwd(), rights))


def connect(path: str) -> Wire:
    """A controller that does not answer at once loses its socket, and leaves when it wakes."""
    wire = Wire(_socket.socket(_socket.AF_UNIX))
    try:
        wire.socket.settimeout(ACCEPT_SECONDS)
        wire.socket.connect(path)
        wire.socket.settimeout(None)
        inode = os.stat(path).st_ino
        try:
            wire.receive(ACCEPT_SECONDS)
        except TimeoutError:
            if os.stat(path).st_ino == inode:
                os.unlink(path)
            raise
    except OSError:
        wire.close()
        raise
    return wire


def submit(request: "dict[str, Any]") -> tuple[Wire, int]:
    """The wire to the worker that has taken the request, and its id. After an OSError the request will not run."""
    umask = os.umask(0o077)
    os.umask(umask)
    caller = {"environment": dict(os.environ), "directory": os.getcwd(), "umask": umask}
    wire = connect(socket_path())
    try:
        worker = wire.receive(WORKER_SECONDS)
        # Only now, or a controller that was frozen could run what we have since run ourselves.
        wire.send({**request, **caller, "terminals": [os.isatty(each) for each in range(3)]})
    except OSError:
        wire.close()
        raise
    return wire, worker


def _checksum(value: object) -> str:
    return f"{int.from_bytes(ascii(value).encode()) % 281474976710597:012x}"  # a prime; hashlib is slow to import
