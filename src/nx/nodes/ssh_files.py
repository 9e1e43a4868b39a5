"""The user's ssh config, which is only read, and the Host blocks that nx keeps beside it."""

import glob
import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid
from ansible_collections.nexus.fleet.plugins.plugin_utils import fleet_file
from ansible_collections.nexus.fleet.plugins.plugin_utils.files import read_text
from ansible_collections.nexus.fleet.plugins.plugin_utils.host_patterns import LOCAL
from ansible_collections.nexus.fleet.plugins.plugin_utils.transport import ssh_config
from nx.nodes.host import NewHost

INCLUDE_LINE = "Include ~/.ssh/nexus_config"
MAX_BYTES = 4 << 20
_HEADER = "# Written by `nx nodes add` and `nx nodes rm`. A block that you edit is left as it is.\n"
_BLOCK_START = re.compile(r"^(?=[ \t]*(?:host|match)[ \t=])", re.IGNORECASE | re.MULTILINE)


def own_path() -> Path:
    return Path.home() / ".ssh/nexus_config"


def sockets_directory() -> Path:
    return Path.home() / ".ssh/sockets"


def with_block(text: str, host: NewHost) -> str:
    if any(host.name in _hosts(line) for line in text.splitlines()):
        return text
    lines = [
        f"{key} {value}" for key, value in (("HostName", host.host), ("User", host.user), ("Port", host.port)) if value
    ]
    # %C alone is the same for two hosts with one address behind different jump hosts.
    socket = f"{ssh_config.digest(host.name, 6)}%C"
    if len(os.fsencode(sockets_directory() / socket.replace("%C", "0" * 40))) <= ssh_config.LONGEST_CONTROL_PATH:
        lines += ["ControlMaster auto", f"ControlPath ~/.ssh/sockets/{socket}", "ControlPersist 10m"]
    block = "\n    ".join([f"Host {host.name}", *lines, "ServerAliveInterval 30"])
    return (text or _HEADER).rstrip("\n") + f"\n\n{block}\n"


def without_block(text: str, name: str) -> str:
    blocks = _BLOCK_START.split(text)
    kept = [block for block in blocks if _hosts(block.partition("\n")[0]) != [name]]
    return text if kept == blocks else "".join(kept).rstrip("\n") + "\n"


def is_included() -> bool:
    return own_path().resolve() in _read_all()[0]


def known_hosts() -> list[str]:
    """The names in Host lines, in ssh's order, without the patterns."""
    names = []
    for name in dict.fromkeys(_read_all()[1]):
        try:
            names.append(fleet_file.check_node_name(name))
        except Invalid:
            continue
    return [name for name in names if name.lower() != LOCAL]


def _read_all() -> tuple[set[Path], list[str]]:
    seen: set[Path] = set()
    names = [name for line in _lines(Path.home() / ".ssh/config", seen) for name in _hosts(line)]
    return seen, names


def _lines(path: Path, seen: set[Path]) -> Iterator[str]:
    if path.resolve() in seen or not path.is_file():
        return
    seen.add(path.resolve())
    for line in read_text(path, MAX_BYTES).splitlines():
        yield line
        for pattern in _arguments(line, "include"):
            spelled = os.path.expanduser(os.path.expandvars(pattern))  # noqa: PTH111 - an unknown ~user must not raise
            for name in sorted(glob.glob(spelled, root_dir=Path.home() / ".ssh")):  # noqa: PTH207 - may be absolute
                yield from _lines(Path.home() / ".ssh" / name, seen)


def _hosts(line: str) -> list[str]:
    return _arguments(line, "host")


def _arguments(line: str, keyword: str) -> list[str]:
    found = re.match(rf"\s*{keyword}(?:\s*=|\s)(.*)", line, re.IGNORECASE)
    try:
        return shlex.split(re.split(r"\s#", found[1])[0]) if found else []
    except ValueError:  # ssh will name the open quote
        return []
