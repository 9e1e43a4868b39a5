"""Ansible's ssh connection, fitted to the user's own ssh configuration."""

import os
import re
import shlex
from pathlib import Path
from typing import Any

from ..module_utils.errors import ReplyLost, Unreachable
from . import ssh_config
from .runtime import runtime_directory

_ANSIBLE_DEFAULT_ARGS = "-C -o ControlMaster=auto -o ControlPersist=60s"
# A Host block that was written for logging in by hand must not get in a script's way.
_FOR_SCRIPTS = ("RequestTTY=no", "RemoteCommand=none", "ClearAllForwardings=yes", "PermitLocalCommand=no")

# Each of these happens before anything can run on the node.
_NOT_CONNECTED = {
    "IDENTIFICATION HAS CHANGED|Host key for .* has changed": (
        "its host key has changed; if you expect that, remove the old key with `ssh-keygen -R {known_as}` and run "
        "`nx nodes connect {node}`"
    ),
    "Host key verification failed": "its host key is unknown; check and accept it with `nx nodes connect {node}`",
    "Connection refused": "connection refused",
    "during banner exchange": "timed out: the port accepts connections, but ssh does not answer",
    "connect to host .* timed out": "connection timed out",
    "Could not resolve hostname": "its name does not resolve",
    "No route to host|Network is unreachable": "no route to host",
    r"Permission denied \(|Too many authentication failures": (
        "login refused (permission denied); for a password, passphrase or second factor run `nx nodes connect {node}`"
    ),
    "kex_exchange_identification": "the connection was closed before login",
}


def _as_arguments(*options: str) -> list[str]:
    return [f"-o{option}" for option in options]


class Ssh:
    def __init__(self, node: str, connection: Any) -> None:
        self._node = node
        self._connection = connection
        self._option = connection.get_option
        self._executable, self._host = str(self._option("ssh_executable")), str(self._option("host"))
        given = self._option("ssh_args") or ""
        self._users_args = None if given == _ANSIBLE_DEFAULT_ARGS else shlex.split(given)
        self._args = self._users_args or []

    def prepare(self) -> None:
        """Call this before the first command. It may run ssh, so it belongs on the host's own thread."""
        self._args = [*self._args, *_as_arguments(*self._sharing())]
        password = self._option("password") or self._connection._play_context.password
        args = [
            *_as_arguments(*_FOR_SCRIPTS, f"BatchMode={'no' if password else 'yes'}", "LogLevel=ERROR"),
            *self._args,
        ]
        joined = shlex.join(args)
        # No retries: one could type the same text twice.
        self._connection._options.update(ssh_args=joined, reconnection_retries=0)
        # Only for speed: these two are a third of the plugin's work, and harmless where it has no such methods.
        self._connection._split_ssh_args = lambda text: args if text == joined else shlex.split(text) if text else []
        if not password:
            self._connection._init_shm = dict

    def argv(self, *extra: str) -> list[str]:
        """`ssh OPTIONS HOST`, which shares the connection of the tasks."""
        return self._command([*extra, *_as_arguments(*_FOR_SCRIPTS[1:]), *self._args])

    def forget_master(self) -> None:
        """A frozen master would hang every later command too. Without its socket, the next one starts another."""
        if path := ssh_config.ask(self.argv())[0].get("controlpath"):
            Path(path).unlink(missing_ok=True)

    def explain(self, complaint: str) -> Unreachable:
        for pattern, reason in _NOT_CONNECTED.items():
            if re.search(pattern, complaint):
                stale = re.search(r"Host key for (\S+) has changed", complaint)
                known_as = shlex.quote(stale[1] if stale else self._host)
                return Unreachable(reason.format(node=self._node, known_as=known_as))
        said = complaint.partition("over ssh: ")[2].strip().rpartition("\n")[2]
        return ReplyLost(f"the connection was lost ({said})" if said else "the connection was lost")

    def _command(self, first: list[str]) -> list[str]:
        """In the order of Ansible's own command line, since ssh keeps the first value of each option."""
        key = self._option("private_key_file")
        values = {
            "StrictHostKeyChecking": "no" if self._option("host_key_checking") is False else None,
            "Port": self._option("port"),
            "IdentityFile": key and f'"{Path(key).expanduser()}"',
            "User": self._option("remote_user") and f'"{self._option("remote_user")}"',
        }
        options = _as_arguments(*(f"{name}={value}" for name, value in values.items() if value))
        last = [
            word for name in ("ssh_common_args", "ssh_extra_args") for word in shlex.split(self._option(name) or "")
        ]
        return [self._executable, *first, *options, *last, "--", self._host]

    def _sharing(self) -> list[str]:
        """Options for a lasting connection, where the user has not chosen their own."""
        plain = self._command(self._args)
        own = ssh_config.effective(plain)
        if self._users_args is None:
            options = ["ServerAliveInterval=15"] * (own.get("serveraliveinterval") == "0")
            if ssh_config.can_hold_master(own.get("controlpath", "")):
                # Naming the path keeps Ansible from adding its own.
                lasting = own["controlmaster"] == "false" or own["controlpersist"] != "no"
                path = own["controlpath"].replace("%", "%%")
                return options + ([] if lasting else ["ControlPersist=10m", f'ControlPath="{path}"'])
            options += ["ControlMaster=auto", "ControlPersist=10m"]
        else:
            spelled = " ".join(plain).lower()
            if "controlpersist" not in spelled or "controlpath" in spelled:
                return []
            options = []
        if template := self._option("control_path"):
            directory = Path(self._option("control_path_dir")).expanduser()
            directory.mkdir(mode=0o700, parents=True, exist_ok=True)
            return [*options, f'ControlPath="{template % {"directory": directory}}"']
        # Hosts that differ only in their jump host or key must not share a master, and a master forwards one agent.
        agent = os.environ.get("SSH_AUTH_SOCK") if own.get("forwardagent") != "no" else None
        return [*options, f'ControlPath="{runtime_directory()}/{ssh_config.digest([plain, own, agent], 8)}%C"']
