"""Writing who is in the fleet: fleet.toml and ~/.ssh/nexus_config change together or not at all."""

import codecs
import contextlib
import os
import stat
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid
from ansible_collections.nexus.fleet.plugins.plugin_utils import files, fleet_file
from ansible_collections.nexus.fleet.plugins.plugin_utils.fleet_file import HOST_KEYS, FleetFile
from ansible_collections.nexus.fleet.plugins.plugin_utils.host_patterns import LOCAL
from nx.nodes import fleet_edit, ssh_files
from nx.nodes.host import NewHost


@dataclass(frozen=True)
class Joined:
    listed: bool  # newly, in fleet.toml
    ssh_block: bool
    first_ssh_block: bool
    members_before: dict[str, list[str]]  # of each group


@dataclass(frozen=True)
class _File:
    """A file as it was found. Its `text` has plain newlines, and is saved with the file's own BOM and line ends."""

    path: Path
    raw: bytes | None
    text: str

    @classmethod
    def read(cls, path: Path) -> "_File":
        if not os.path.lexists(path):
            return cls(path, None, "")
        text = files.read_text(path, fleet_file.MAX_BYTES)
        return cls(path, path.read_bytes(), text.replace("\r\n", "\n"))

    def save(self, text: str) -> None:
        if text == self.text:
            return
        raw = self.raw or b""
        self.path.parent.mkdir(mode=0o700, exist_ok=True)
        mark = "\ufeff" if raw.startswith(codecs.BOM_UTF8) else ""
        self._write(mark + text.replace("\n", "\r\n" if b"\r\n" in raw else "\n"))

    def restore(self) -> None:
        if self.raw is None:
            self.path.unlink(missing_ok=True)
        elif self.path.read_bytes() != self.raw:
            self._write(self.raw.decode())

    def _write(self, text: str) -> None:
        files.replace(self.path, text, 0o600 if self.raw is None else stat.S_IMODE(self.path.stat().st_mode))


def check_same_host(config: FleetFile, host: NewHost) -> None:
    """A name that is in the fleet must go on meaning the machine and account that have its sessions."""
    known = config.hosts.get(host.name, {})
    differs = any(str(known.get(HOST_KEYS[key])) != str(value) for key, value in host.settings.items())
    if differs and (host.name in config.nodes or known):
        raise Invalid(
            f"{host.name} is in the fleet already, with another address, user or port. "
            f"Give this one a name of its own with --name, or first run `nx nodes rm {host.name}`."
        )


def join(host: NewHost, groups: Sequence[str]) -> Joined:
    with _files() as (fleet, ssh):
        config = fleet_file.parse(fleet.text, fleet.path)
        check_same_host(config, host)
        if host.name == LOCAL:
            blocks = ssh.text
        else:
            known = config.hosts.get(host.name, {})
            written = {key: known[HOST_KEYS[key]] for key in ("host", "user", "port") if HOST_KEYS[key] in known}
            plain = {key: value for key, value in written.items() if str(value).isprintable() and "{" not in str(value)}
            # A block that is left over from a node of this name may lead elsewhere.
            moved = host.settings and host.name not in config.nodes
            others = ssh_files.without_block(ssh.text, host.name) if moved else ssh.text
            blocks = ssh_files.with_block(others, NewHost(host.name, **{**plain, **host.settings}))
        _save(fleet, fleet_edit.with_groups(fleet_edit.with_node(fleet.text, host), host.name, groups), ssh, blocks)
        if host.name != LOCAL:
            ssh_files.sockets_directory().mkdir(mode=0o700, exist_ok=True)
        return Joined(
            host.name not in config.nodes, blocks != ssh.text, ssh.raw is None and blocks != ssh.text, config.groups
        )


def leave(name: str) -> None:
    with _files() as (fleet, ssh):
        _save(fleet, fleet_edit.without_node(fleet.text, name), ssh, ssh_files.without_block(ssh.text, name))


@contextlib.contextmanager
def _files() -> Iterator[tuple[_File, _File]]:
    path = fleet_file.default_path()
    path.parent.mkdir(parents=True, exist_ok=True)
    with files.locked(path.parent):
        yield _File.read(path), _File.read(ssh_files.own_path())


def _save(fleet: _File, fleet_text: str, ssh: _File, ssh_text: str) -> None:
    fleet_file.parse(fleet_text, fleet.path)
    ssh.save(ssh_text)
    try:
        fleet.save(fleet_text)
    except BaseException:
        ssh.restore()
        raise
