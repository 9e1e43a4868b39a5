"""Bootstrap a real Debian that has neither tmux nor Python, made with debootstrap and entered with chroot.

    sudo .venv/bin/python -m tests.bare_debian [--mirror URL] [--cache DIR]

It needs root and downloads Debian's packages, so the test command does not run it.
"""

import argparse
import contextlib
import secrets
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.support.client import Nx
from tests.support.fleet import SCRIPTS, Node, running
from tests.support.programs import program
from tests.support.terminal import Terminal

PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


def inside(system: Path, script: str) -> str:
    argv = [program("chroot"), system, "/bin/sh", "-ec", script]
    return subprocess.run(argv, env={"PATH": PATH}, check=True, stdout=subprocess.PIPE, text=True).stdout


def node_in(system: Path, name: str, user: str, home: str) -> Node:
    enter = f"{program('chroot')} --userspec={user}:{user} {system}"
    clean = f"/usr/bin/env -i HOME={home} PATH={PATH} SHELL=/bin/bash LANG=C.UTF-8"
    return Node(name, rc=f'exec {enter} {clean} /bin/sh -c "$SSH_ORIGINAL_COMMAND"')


def expect(text: str, *lines: str) -> None:
    print(text)
    if absent := [line for line in lines if line not in text]:
        raise SystemExit(f"FAILED: missing {absent}")


def try_out(system: Path) -> None:
    password = secrets.token_hex(8)
    inside(system, f"useradd -m -U -G sudo dev; echo dev:{password} | chpasswd; rm -rf /var/lib/apt/lists/*")
    expect(inside(system, "command -v tmux python3 || echo 'no tmux, no Python'"), "no tmux, no Python")
    with running([node_in(system, "as-dev", "dev", "/home/dev"), node_in(system, "as-root", "root", "/root")]) as fleet:
        fleet.config.unlink()
        nx = Nx(SCRIPTS / "nx", fleet.env, fleet.home())
        expect(nx("nodes", "add", "as-dev", code=1).err, "-K", "apt-get install tmux")
        with contextlib.closing(Terminal(nx, "nodes", "add", "-K", "as-dev")) as terminal:
            terminal.child.timeout = 600
            terminal.expect("BECOME password")
            terminal.type(f"{password}\n")
            terminal.finish()
        expect(terminal.output, "Installed tmux on as-dev", "Verified tmux", "Added SSH config for as-dev")
        expect(inside(system, "stat -c 'owned by %U' /home/dev/.config/nexus/tmux.conf"), "owned by dev")
        inside(system, "dpkg --purge tmux")
        expect(nx("nodes", "add", "as-root", timeout=600).out, "Installed tmux on as-root", "Pushed tmux.conf")
        expect(nx("nodes", "ls", "--check", "--on", "as-*").out, "as-dev", "as-root")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--suite", default="bookworm")
    parser.add_argument("--mirror", help="default: debootstrap's own")
    parser.add_argument("--cache", type=Path, help="a directory that keeps the packages between runs")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="nx-debian-") as directory:
        system = Path(directory)
        system.chmod(0o755)
        options = [
            "--variant=minbase",
            "--include=sudo",
            *([f"--cache-dir={args.cache.resolve()}"] if args.cache else []),
        ]
        source = [args.suite, system, *filter(None, [args.mirror])]
        subprocess.run([program("debootstrap"), *options, *source], check=True, stdout=subprocess.DEVNULL)
        shutil.copy("/etc/hosts", system / "etc/hosts")
        try_out(system)
    print("The install step works, as root and through sudo.")


if __name__ == "__main__":
    main()
