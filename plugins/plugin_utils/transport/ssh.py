"""Ansible's ssh connection, fitted to the user's own ssh configuration."""

import os
import shlex
from pathlib import Path
from typing import Any

from . import ansible_internals, ssh_config

_ANSIBLE_DEFAULT_ARGS = "-C -o ControlMaster=auto -o ControlPersist=60s"
# A Host block that was written for logging in by hand must not get in a script's way.
_FOR_SCRIPTS = ("RequestTTY=no", "RemoteCommand=none", "ClearAllForwardings=yes", "PermitLocalCommand=no")


def _as_arguments(*options: str) -> list[str]:
    return [f"-o{option}" for option in options]


class Ssh:
    """Making one may run ssh."""

    def __init__(self, connection: Any) -> None:
        self._connection = connection
        self._option = connection.get_option
        self._executable, self._host = str(self._option("ssh_executable")), str(self._option("host"))
        given = self._option("ssh_args") or ""
        self._users_args = None if given == _ANSIBLE_DEFAULT_ARGS else shlex.split(given)
        self._last_args = self._host_arguments()
        plain = self._command(self._users_args or [])
        self._own = ssh_config.effective(plain)
        self.configured = (tuple(plain), ssh_config.with_jumps(plain, self._own), self._own["files"])
        keys, proxy = ssh_config.key_versions(self._own, self._host), self._own.get("proxycommand", "")
        # Hosts that differ only in their jump host, proxy or key must not share a master.
        self._route = ssh_config.digest([self.configured[:2], keys, os.path.expandvars(proxy)], 16)
        sharing, self.master = self._sharing(plain)
        self._args = [*(self._users_args or []), *_as_arguments(*sharing)]

    @property
    def identity(self) -> str:
        """With what a session takes from the caller's environment."""
        return f"{self._route}:{self.master}:{ssh_config.passed_on(self._own.get('sendenv', ''))}:"

    @property
    def users_timeout(self) -> int:
        return int(self._own["connecttimeout"]) if self._own.get("connecttimeout", "").isdigit() else 0

    @property
    def ansibles_timeout(self) -> int:
        return int(self._option("timeout"))

    @property
    def needs_plugin(self) -> bool:
        """Only the plugin can hand ssh a password or the text of a key."""
        has_key = self._connection.has_option("private_key") and self._option("private_key")
        return bool(ansible_internals.ssh_password(self._connection) or has_key or self._option("pkcs11_provider"))

    def fit_plugin(self, connect_seconds: int) -> None:
        batch = "no" if self.needs_plugin else "yes"
        args = [*_as_arguments(*_FOR_SCRIPTS, f"BatchMode={batch}", "LogLevel=ERROR"), *self._args]
        self._connection.set_option("ssh_args", shlex.join(args))
        self._connection.set_option("timeout", connect_seconds)
        self._connection.set_option("reconnection_retries", 0)  # a retry could type the same text twice

    def argv(self, *extra: str) -> list[str]:
        """`ssh OPTIONS HOST`, which shares the connection of the tasks."""
        return self._command([*extra, *_as_arguments(*_FOR_SCRIPTS[1:]), *self._args])

    def _command(self, first: list[str]) -> list[str]:
        return [self._executable, *first, *self._last_args, "--", self._host]

    def _host_arguments(self) -> list[str]:
        """In the order of Ansible's own command line, since ssh keeps the first value of each option."""
        key = self._option("private_key_file")
        values = {
            "StrictHostKeyChecking": "no" if self._option("host_key_checking") is False else None,
            "Port": self._option("port"),
            "IdentityFile": key and f'"{Path(key).expanduser()}"',
            "User": self._option("remote_user") and f'"{self._option("remote_user")}"',
        }
        options = _as_arguments(*(f"{name}={value}" for name, value in values.items() if value))
        given = filter(None, map(self._option, ("ssh_common_args", "ssh_extra_args")))
        return [*options, *(word for text in given for word in shlex.split(text))]

    def _sharing(self, plain: list[str]) -> tuple[list[str], str]:
        """Options for a lasting connection, where the user has not chosen their own; and the path of its socket."""
        own = self._own
        users_path = own.get("controlpath", "")
        if self._users_args is None:
            options = ["ServerAliveInterval=15"] if own.get("serveraliveinterval") == "0" else []
            if ssh_config.can_hold_master(users_path):
                if own["controlmaster"] != "false" and own["controlpersist"] == "no":
                    # Naming the path keeps Ansible from adding its own.
                    options += ["ControlPersist=10m", f'ControlPath="{users_path.replace("%", "%%")}"']
                return options, users_path
            options += ["ControlMaster=auto", "ControlPersist=10m"]
        else:
            spelled = " ".join(plain).lower()
            if "controlpersist" not in spelled or "controlpath" in spelled:
                return [], users_path
            options = []
        if template := self._option("control_path"):
            directory = Path(self._option("control_path_dir")).expanduser()
            directory.mkdir(mode=0o700, parents=True, exist_ok=True)
            option = f'ControlPath="{template % {"directory": directory}}"'
            expanded = ssh_config.effective(self._command([f"-o{option}", *(self._users_args or [])]))
            return [*options, option], expanded.get("controlpath", "")
        agent = os.environ.get("SSH_AUTH_SOCK") if own.get("forwardagent") != "no" else None  # a master forwards one
        path = f"{ssh_config.sockets_directory()}/{ssh_config.digest([self._route, agent], 24)}"
        return [*options, f'ControlPath="{path.replace("%", "%%")}"'], path
