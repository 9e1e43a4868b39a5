"""A throwaway fleet on loopback: real sshd, and a HOME and tmux directory for each node.

    python -m tests.support.fleet up DIR N    then `. DIR/env`: `ssh n1` and `nx list` work
    python -m tests.support.fleet down DIR

NX_TEST_TMUX chooses the tmux binary of the whole fleet. `nx` and `ansible-playbook` are those beside this Python.
"""

import argparse
import contextlib
import json
import os
import re
import shlex
import shutil
import signal
import socket
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tests.support import systems
from tests.support.polling import eventually
from tests.support.processes import alive
from tests.support.programs import program, write_script

SCRIPTS = Path(sys.executable).parent
# Where scripts/install-dev puts them.
ZELLIJ, ABDUCO = (Path(__file__).parents[2] / f".venv/{name}/bin/{name}" for name in ("zellij", "abduco"))
SYSTEM_PATH = ("/usr/bin", "/bin")
MAX_NODES = 128
PORTS_PER_SSHD = 16  # the most that one sshd listens on
CHANNEL = "/bin/sh -s nx"  # as a node's processes show an idle one
CLOSED_PORT = 1  # a free one could be another fleet's a moment later
MARKER = "fleet.marker"  # `down` deletes only a directory that holds this


@dataclass(frozen=True)
class Node:
    """How a node differs from a plain one."""

    name: str
    lang: str | None = "C.UTF-8"
    tmux_on_path: bool = True
    tmux_on_login_path: bool = True
    rc: str = ""  # sh code that runs before every ssh command and in every login shell
    shell: str | None = None  # the login shell, such as "fish"
    sh: str | None = None  # the program that is its /bin/sh, such as "bash". It needs root
    lived_in: bool = False  # it has the start-up files of somebody who works there
    system: str = "debian"  # or busybox; or bsd, which has no /proc and needs root
    dropbear: bool = False  # in place of OpenSSH's server. It needs root
    ssh_options: str = ""  # lines for the node's block in the client's ssh config
    sshd_options: str = ""  # lines for its Match block in the server's


def numbered(count: int) -> list[Node]:
    return [Node(f"n{number}") for number in range(1, count + 1)]


def mixed() -> list[Node]:
    """The nodes of the tests. Without root, BusyBox is everything on n2 but its /bin/sh."""
    busybox = Node("n2", system="busybox", shell="ash", sh=None if os.getuid() else "busybox")
    return [Node("n1", lived_in=True), busybox, Node("n3"), Node("n4")]


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def listener(path: Path) -> int | None:
    """The process behind a socket."""
    with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX) as client:
        client.settimeout(1)
        client.connect(str(path))
        return struct.unpack("3i", client.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[0]
    return None


class Fleet:
    """The files and servers under one directory. The client's own machine is the node `local`."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.ports: dict[str, int] = {}
        self.config = root / "home/.config/nexus/fleet.toml"
        self.ssh_config = root / "home/.ssh/config"
        self.known_hosts = root / "known_hosts"
        self.inventory = root / "hosts.ini"
        self.runtime = root / "run"
        self.tmux = root / "tmux-bin/tmux"
        self.tools = root / "tools"

    def home(self, node: str = "local") -> Path:
        return self.root / "home" if node == "local" else self.root / "nodes" / node

    def tmux_tmpdir(self, node: str = "local") -> Path:
        # Named by port, since a socket's path is short and a node's name need not be.
        return self.root / "tmux" / ("local" if node == "local" else str(self.ports[node]))

    @property
    def env(self) -> dict[str, str]:
        """The client's whole environment: nothing of the developer's own tmux, ssh or Ansible gets in."""
        return {
            "HOME": str(self.home()),
            "PATH": f"{self.root}/bin:{self.tmux.parent}:{SCRIPTS}:{':'.join(SYSTEM_PATH)}",
            "LANG": "C.UTF-8",
            "SHELL": program("bash"),
            "TERM": "xterm-256color",
            "TMPDIR": str(self.root / "tmp"),
            "TMUX_TMPDIR": str(self.tmux_tmpdir()),
            "XDG_RUNTIME_DIR": str(self.runtime),
            **self._other_sockets("local"),
        }

    def node_env(self, node: str) -> dict[str, str]:
        """The environment in which to run tmux as if on that node."""
        if node == "local":
            return self.env
        return {
            "HOME": str(self.home(node)),
            "PATH": f"{self.tmux.parent}:{self.tools}",
            "LANG": "C.UTF-8",
            "SHELL": program("bash"),
            "TMPDIR": str(self.root / "tmp"),
            "TMUX_TMPDIR": str(self.tmux_tmpdir(node)),
            **self._other_sockets(node),
        }

    def _other_sockets(self, node: str) -> dict[str, str]:
        folder = self.tmux_tmpdir(node)
        sockets = {"SCREENDIR": folder / "screen", "ZELLIJ_SOCKET_DIR": folder / "zellij", "ABDUCO_SOCKET_DIR": folder}
        return {name: str(path) for name, path in sockets.items()}

    def up(self, nodes: Sequence[Node], *, multiplex: bool = False) -> None:
        """With `multiplex`, the client's own ssh config shares connections, so that plain `ssh` is warm too."""
        self.root.mkdir(parents=True, exist_ok=True)
        if any(self.root.iterdir()):
            raise FileExistsError(f"{self.root} is not empty.")
        self.root.chmod(0o711)  # a become user must reach its tmux directory
        (self.root / MARKER).touch()
        self.runtime.mkdir(mode=0o700)
        for folder in (self.config.parent, self.ssh_config.parent, self.tmux_tmpdir(), self.root / "tmp"):
            folder.mkdir(parents=True)
        for key in ("host_key", "id"):
            subprocess.run([program("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", self.root / key], check=True)
        self._link_tools()
        self._write_client(multiplex)
        self.add(*nodes)
        names = [node.name for node in nodes]
        self.configure(["local", *names])
        self.inventory.write_text("local ansible_connection=local\n\n[remote]\n" + "\n".join(names) + "\n")

    def configure(self, nodes: Sequence[str], more: str = "") -> None:
        self.config.write_text(f"nodes = {json.dumps(list(nodes))}\n{more}\n")

    def add(self, *nodes: Node, max_startups: str = "200") -> None:
        """Start more nodes. ssh knows them at once; fleet.toml is left alone."""
        if len(self.ports) + len(nodes) > MAX_NODES:
            raise ValueError(f"A fleet holds at most {MAX_NODES} nodes.")
        for node in (each for each in nodes if each.dropbear):
            self._start_dropbear(node)
        nodes = tuple(node for node in nodes if not node.dropbear)
        for start in range(0, len(nodes), PORTS_PER_SSHD):
            self._start_sshd(nodes[start : start + PORTS_PER_SSHD], max_startups)

    def alias(self, name: str, port: int, options: str = "") -> None:
        """Give a loopback port a name in the client's ssh config. The newest block for a name wins."""
        self.ssh_config.write_text(f"Host {name}\n{options}\nPort {port}\n\n{self.ssh_config.read_text()}")

    def kill_tmux_servers(self) -> None:
        for path in self.root.glob("tmux/*/tmux-*/*"):
            pid = listener(path)
            self._quietly(self.tmux, "-S", path, "kill-server")
            path.unlink(missing_ok=True)
            eventually(lambda pid=pid: not (pid and alive(pid)))

    def records(self, node: str = "local") -> list[Path]:
        """The directories of a node's jobs, oldest first."""
        found = self.home(node).glob(".local/state/nexus/jobs/*/*/*/status")
        return sorted((path.parent for path in found), key=lambda path: (path / "name").stat().st_mtime_ns)

    def processes(self, node: str) -> dict[int, str]:
        """The command lines of all that runs on a remote node."""
        found = {}
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if f"\0TMUX_TMPDIR={self.tmux_tmpdir(node)}\0".encode() in b"\0" + (process / "environ").read_bytes():
                    found[int(process.name)] = (
                        (process / "cmdline").read_text(errors="replace").replace("\0", " ").strip()
                    )
        return {pid: line for pid, line in found.items() if line}

    def await_follower(self, node: str) -> None:
        """Until one pauses between two looks at the node."""
        eventually(lambda: any(re.fullmatch(r"sleep 0\.\d{3}", line) for line in self.processes(node).values()))

    def forget_jobs(self) -> None:
        """And what the nodes keep of their logins."""
        for node in ("local", *self.ports):
            shutil.rmtree(self.home(node) / ".local/state/nexus/jobs", ignore_errors=True)
            for kept in self.home(node).glob(".cache/nexus/login-*"):
                kept.unlink(missing_ok=True)

    def kill_other_multiplexers(self) -> None:
        for path in [*self.root.glob("tmux/*/screen/*"), *self.root.glob("tmux/*/zellij/*/*")]:
            if pid := listener(path):
                os.kill(pid, signal.SIGKILL)
            path.unlink(missing_ok=True)
        # abduco's socket names the process that made it, which has ended.
        if any(self.root.glob("tmux/*/abduco/*/*")):
            for process in Path("/proc").glob("[0-9]*"):
                with contextlib.suppress(OSError):
                    is_ours = f"ABDUCO_SOCKET_DIR={self.root}/".encode() in (process / "environ").read_bytes()
                    if is_ours and (process / "comm").read_text() == "abduco\n":
                        os.kill(int(process.name), signal.SIGKILL)
            for path in self.root.glob("tmux/*/abduco/*/*"):
                path.unlink(missing_ok=True)

    def close_ssh_masters(self) -> None:
        for folder in (self.runtime, self.root / "mux", self.home() / ".ansible", self.home() / ".ssh"):
            for path in folder.rglob("*"):
                if path.is_socket():
                    self._quietly(program("ssh"), "-F", os.devnull, "-S", path, "-O", "exit", "unused")

    def down(self) -> None:
        """End what runs under this fleet, found by its own sockets and pid files, and delete it."""
        if not (self.root / MARKER).exists():
            raise FileNotFoundError(f"{self.root} is not a test fleet.")
        self._quietly(SCRIPTS / "nx", "controller", "stop")
        self.kill_tmux_servers()
        self.kill_other_multiplexers()
        self.close_ssh_masters()
        for pid_file in self.root.glob("sshd-*.pid"):
            with contextlib.suppress(ProcessLookupError):
                os.kill(int(pid_file.read_text()), signal.SIGTERM)
        shutil.rmtree(self.root, ignore_errors=True)

    def _quietly(self, *argv: str | Path) -> None:
        with contextlib.suppress(subprocess.TimeoutExpired, FileNotFoundError):
            subprocess.run(argv, env=self.env, stdin=subprocess.DEVNULL, capture_output=True, timeout=5)

    def _link_tools(self) -> None:
        """A node's PATH: the system's programs without Python, and tmux in a directory of its own."""
        self.tmux.parent.mkdir()
        self.tmux.symlink_to(Path(program(os.environ.get("NX_TEST_TMUX") or "tmux")).absolute())
        self.tools.mkdir()
        for name, path in {path.name: path for folder in SYSTEM_PATH for path in Path(folder).iterdir()}.items():
            if not name.startswith(("python", "pypy", "tmux", "zellij", "abduco")):
                (self.tools / name).symlink_to(path)
        for multiplexer in filter(Path.exists, (ZELLIJ, ABDUCO)):
            (self.tmux.parent / multiplexer.name).symlink_to(multiplexer)

    def _write_client(self, multiplex: bool) -> None:
        # OpenSSH finds ~/.ssh through passwd, not $HOME, so a shim names the config.
        for tool in ("ssh", "scp", "sftp"):
            write_script(self.root / "bin" / tool, f'exec {program(tool)} -F {self.ssh_config} "$@"')
        # Every name leads to loopback, so that a mistyped one cannot leave this machine.
        lines = ["Host *", "HostName 127.0.0.1", f"Port {CLOSED_PORT}", f"IdentityFile {self.root}/id"]
        lines += ["IdentitiesOnly yes", f"UserKnownHostsFile {self.known_hosts}", f"GlobalKnownHostsFile {os.devnull}"]
        lines += ["KexAlgorithms curve25519-sha256"]  # the default costs 0.1 s of CPU a connection
        if multiplex:
            (self.root / "mux").mkdir()
            lines += ["ControlMaster auto", f"ControlPath {self.root}/mux/%p", "ControlPersist 10m"]
        self.ssh_config.write_text("\n".join(lines) + "\n")
        (self.home() / ".profile").write_text(f"PATH={self.env['PATH']}\n")
        exports = "".join(f"export {name}={shlex.quote(value)}\n" for name, value in self.env.items())
        (self.root / "env").write_text(f"unset TMUX TMUX_PANE XDG_CONFIG_HOME SSH_AUTH_SOCK\n{exports}")

    def _start_sshd(self, nodes: Sequence[Node], max_startups: str) -> None:
        ports = free_ports(len(nodes))
        pid_file = self.root / f"sshd-{ports[0]}.pid"
        lines = [f"ListenAddress 127.0.0.1:{port}" for port in ports]
        lines += [f"HostKey {self.root}/host_key", f"AuthorizedKeysFile {self.root}/id.pub", f"PidFile {pid_file}"]
        lines += ["StrictModes no", "UsePAM no", "PasswordAuthentication no", "KbdInteractiveAuthentication no"]
        lines += ["PermitUserRC no", "PrintMotd no", f"MaxStartups {max_startups}", "MaxSessions 64"]
        lines += ["Subsystem sftp internal-sftp"]
        for node, port in zip(nodes, ports, strict=True):
            self.ports[node.name] = port
            self.alias(node.name, port, node.ssh_options)
            lines += [f"Match LocalPort {port}", node.sshd_options, *self._sshd_settings(node)]
        host_key = (self.root / "host_key.pub").read_text()
        with self.known_hosts.open("a") as known_hosts:
            known_hosts.writelines(f"[127.0.0.1]:{port} {host_key}" for port in ports)
        config = pid_file.with_suffix(".conf")
        config.write_text("\n".join(lines) + "\n")
        if os.getuid() == 0:
            Path("/run/sshd").mkdir(exist_ok=True)
        subprocess.run([program("sshd"), "-f", config, "-E", self.root / "sshd.log"], check=True)
        eventually(lambda: pid_file.exists() and pid_file.read_text())  # written once it listens

    def _start_dropbear(self, node: Node) -> None:
        [port] = free_ports(1)
        self.ports[node.name] = port
        self.alias(node.name, port, node.ssh_options)
        env = self._furnish(node)
        words = [program("env"), *(f"{name}={value}" for name, value in env.items()), str(self._write_login(node))]
        command = write_script(self.root / "login" / f"{node.name}-env", f"exec {shlex.join(words)}")
        pid_file = self.root / f"sshd-{port}.pid"
        host_key = systems.start_dropbear(self.root, self.home(node.name), port, command, pid_file)
        with self.known_hosts.open("a") as known_hosts:
            known_hosts.write(f"[127.0.0.1]:{port} {host_key}\n")
        eventually(lambda: pid_file.exists() and pid_file.read_text())

    def _sshd_settings(self, node: Node) -> list[str]:
        settings = ["SetEnv " + " ".join(f"{name}={value}" for name, value in self._furnish(node).items())]
        if node.shell or node.rc or node.sh:
            settings.append(f"ForceCommand exec {self._write_login(node)}")
        return settings

    def _furnish(self, node: Node) -> dict[str, str]:
        """Make a node's directories and start-up files, and return the environment of its ssh commands."""
        home, env = self.home(node.name), self.node_env(node.name)
        home.mkdir(parents=True)
        self.tmux_tmpdir(node.name).mkdir()
        tools = self.tools if node.system == "debian" else home.with_suffix(".bin")
        if node.system == "busybox":
            systems.link_busybox(tools)
        elif node.system == "bsd":
            systems.link_like_bsd(tools, self.tools, home.with_suffix(".proc"))
            env["LD_ORIGIN_PATH"] = str(self.tmux.resolve().parent)  # conda's tmux finds its libraries through /proc
        with_tmux = f"{self.tmux.parent}:{tools}"
        # /etc/profile sets a PATH of its own, with the system's Python and tmux on it.
        login_path = with_tmux if node.tmux_on_login_path else tools
        (home / ".profile").write_text(f'PATH="$HOME/.local/bin:{login_path}"\nexport PATH\n{node.rc}\n')
        (home / ".zshrc").touch()  # or zsh opens its set-up menu
        if node.lived_in:
            systems.live_in(home)
        shell = str(tools / "ash") if node.shell == "ash" else program(node.shell or "bash")
        env |= {"SHELL": shell, "LANG": node.lang or "", "PATH": with_tmux if node.tmux_on_path else str(tools)}
        return {name: value for name, value in env.items() if value}

    def _write_login(self, node: Node) -> Path:
        """What the server runs in place of each command."""
        mounts = [f"{program('mount')} --bind {program(node.sh)} {Path('/bin/sh').resolve()}"] if node.sh else []
        if node.system == "bsd":
            mounts.append(systems.hiding_proc(self.home(node.name).with_suffix(".proc")))
        inside = " && ".join([*mounts, 'exec "$0"'])
        enter = f"""[ -n "$SWAPPED" ] || SWAPPED=1 exec {program("unshare")} --mount /bin/sh -c '{inside}' "$0"\n"""
        run = '[ -n "$SSH_ORIGINAL_COMMAND" ] || exec "$SHELL" -l\nexec "$SHELL" -c "$SSH_ORIGINAL_COMMAND"'
        return write_script(self.root / "login" / node.name, f"{enter if mounts else ''}{node.rc}\n{run}")


@contextlib.contextmanager
def running(nodes: Sequence[Node], *, multiplex: bool = False) -> Iterator[Fleet]:
    fleet = Fleet(Path(tempfile.mkdtemp(prefix="nx-", dir="/tmp")))  # short, for the sockets under it
    try:
        fleet.up(nodes, multiplex=multiplex)
        yield fleet
    finally:
        fleet.down()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("action", choices=["up", "down"])
    parser.add_argument("directory", type=Path)
    parser.add_argument("nodes", type=int, nargs="?", default=4)
    parser.add_argument("--multiplex", action="store_true", help="share connections in the client's ssh config")
    parser.add_argument("--mixed", action="store_true", help="the four nodes of the tests, in place of bare ones")
    args = parser.parse_args()
    fleet = Fleet(args.directory.resolve())
    try:
        if args.action == "up":
            fleet.up(mixed() if args.mixed else numbered(args.nodes), multiplex=args.multiplex)
            print(f". {fleet.root}/env")
        else:
            fleet.down()
    except (OSError, ValueError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
