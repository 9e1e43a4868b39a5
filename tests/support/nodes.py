"""Scenes for the tests of nodes: hosts that lack a program, and stand-ins for a system's own."""

import shutil
from pathlib import Path

from tests.support.fleet import Fleet
from tests.support.programs import write_script

# No test may reach the real package manager, sudo or logind of the machine that it runs on.
SYSTEM = ("apt-get", "dnf", "apk", "pacman", "zypper", "brew", "sudo", "busctl", "loginctl", "systemd-")


def conf(fleet: Fleet, node: str) -> Path:
    return fleet.home(node) / ".config/nexus/tmux.conf"


def forget_nodes(fleet: Fleet) -> None:
    """Take away what bootstrapping has left, on the nodes and on the client."""
    for node in fleet.ports:
        shutil.rmtree(conf(fleet, node).parent, ignore_errors=True)
        shutil.rmtree(fleet.home(node) / ".local/state/nexus", ignore_errors=True)
    for path in (*fleet.config.parent.glob("tmux.*"), fleet.home() / ".ssh/nexus_config"):
        path.unlink(missing_ok=True)


def client_files(fleet: Fleet) -> dict[Path, tuple[bytes, int]]:
    paths = [*fleet.config.parent.iterdir(), *fleet.ssh_config.parent.iterdir()]
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in paths if path.is_file()}


class System:
    """A node's whole PATH. Its stand-ins write their calls down."""

    def __init__(self, fleet: Fleet, folder: Path, *, tmux: bool, root: bool = False) -> None:
        self.fleet, self.bin, self.log = fleet, folder / "bin", folder / "calls"
        self.bin.mkdir()
        self.log.touch()
        for tool in fleet.tools.iterdir():
            if not tool.name.startswith(SYSTEM):
                (self.bin / tool.name).symlink_to(tool)
        if tmux:
            (self.bin / "tmux").symlink_to(fleet.tmux)
        number, name = (0, "root") if root else (1000, "dev")
        self.replace("id", f"case $1 in -u) echo {number} ;; *) echo {name} ;; esac")

    @property
    def rc(self) -> str:
        return f"export PATH={self.bin}"

    @property
    def calls(self) -> list[str]:
        return self.log.read_text().splitlines()

    def replace(self, name: str, script: str) -> None:
        (self.bin / name).unlink(missing_ok=True)
        write_script(self.bin / name, script)

    def stand_in(self, name: str, script: str = "") -> None:
        self.replace(name, f'echo "${{AS_ROOT:+sudo }}{name} $*" >>{self.log}\n{script}')

    def package_manager(self, name: str) -> None:
        self.stand_in(name, f'case "$*" in *tmux) ln -s {self.fleet.tmux} {self.bin}/tmux ;; esac')

    def sudo(self) -> None:
        self.replace("sudo", 'while [ "$1" != /bin/sh ]; do shift; done; AS_ROOT=1 exec "$@"')
