"""The socket between nx and its warm controller. Every command imports this, so it uses only built-in modules."""

import _socket
import marshal
import os
import sys

from ansible_collections.nexus.fleet.plugins.plugin_utils.runtime import runtime_directory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ACCEPT_SECONDS = 5
ENDED_EARLY = "The controller ended during the command. Its outcome is unknown, so look before you repeat it."


class Link:
    def __init__(self, socket: _socket.socket) -> None:
        self.socket = socket
        self.descriptors: list[int] = []

    def send(self, message: "Any", descriptors: tuple[int, ...] = ()) -> None:
        body = marshal.dumps(message)
        packed = b"".join(each.to_bytes(4, sys.byteorder) for each in descriptors)
        self.socket.sendmsg([len(body).to_bytes(4)], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, packed)] * bool(packed))
        self.socket.sendall(body)

    def receive(self) -> "Any":
        return marshal.loads(self._read(int.from_bytes(self._read(4))))

    def close(self) -> None:
        self.socket.close()

    def _read(self, size: int) -> bytearray:
        data = bytearray()
        while len(data) < size:
            chunk, extras, _, _ = self.socket.recvmsg(min(size - len(data), 1 << 18), 64)
            if not chunk:
                raise ConnectionResetError
            data += chunk
            for _, _, packed in extras:
                self.descriptors += memoryview(packed).cast("i")
        return data


def warm_allowed() -> bool:
    return os.environ.get("NX_WARM") != "0"


def family() -> str:
    """The start of the socket path of each controller that serves this installation and this home."""
    return f"{runtime_directory()}/controller-{_checksum((sys.executable, __file__, os.environ.get('HOME')))}-"


def socket_path() -> str:
    """Ansible reads its settings once, on import, so each set of them has a controller of its own."""
    settings = sorted(item for item in os.environ.items() if item[0].startswith(("ANSIBLE_", "PYTHON")))
    relative = any(not value.startswith("/") and os.path.exists(value) for _, value in settings)
    return family() + _checksum((settings, relative and os.getcwd()))


def connect(path: str) -> Link:
    socket = _socket.socket(_socket.AF_UNIX)
    socket.settimeout(ACCEPT_SECONDS)
    try:
        socket.connect(path)
    except OSError:
        socket.close()
        raise
    return Link(socket)


def submit(request: "dict[str, Any]", descriptors: tuple[int, ...] = ()) -> tuple[Link, int]:
    """The link to the process that has taken the request, and its id. After an OSError the request will not run."""
    umask = os.umask(0o077)
    os.umask(umask)
    context = {"environment": dict(os.environ), "directory": os.getcwd(), "umask": umask}
    link = connect(socket_path())
    try:
        link.send({**request, **context}, descriptors)
        worker = link.receive()
        link.send("go")  # without this, a controller that was frozen could run what we have since run ourselves
    except OSError:
        link.close()
        raise
    link.socket.settimeout(None)
    return link, worker


def _checksum(value: object) -> str:
    return f"{int.from_bytes(ascii(value).encode()) % 281474976710597:012x}"  # a prime; hashlib is slow to import
