"""From a host's connection and variables to the shell that serves it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ...module_utils.shell import Shell, ShellOutput
from . import ansible_internals
from .channel_shell import ChannelShell
from .connection_shell import ConnectionShell
from .pool import POOL
from .ssh import Ssh
from .ssh_command import LOCAL_PREFIX, SCRIPT, SshCommand


@dataclass(frozen=True)
class Timeouts:
    """For connecting, in seconds; 0 where none is set."""

    hosts_own: int  # ansible_timeout
    fleets: int  # connect_timeout, after which a command on the whole fleet goes on without the node
    named: bool


class Route:
    """A `Shell`. It looks at ssh's configuration only when it is used, which is on the host's own thread."""

    def __init__(self, node: str, connection: Any, timeouts: Timeouts, use_channels: bool) -> None:
        ansible_internals.drop_needless_become(connection)
        self._node, self._connection, self._timeouts, self._use_channels = node, connection, timeouts, use_channels
        self.remote = connection.transport != "local" or connection.become is not None

    def run(self, script: str, seconds: float, *, changes: bool = False, fresh_login: bool = False) -> ShellOutput:
        return self._shell.run(script, seconds, changes=changes, fresh_login=fresh_login)

    @cached_property
    def command(self) -> SshCommand:
        connection, become = self._connection, self._connection.become
        line = ansible_internals.as_user(connection, f'/bin/sh -c \'eval "$(printf "{SCRIPT}")"\'')
        identity = line.replace(become.success, "") if become else ""  # the marker differs each time
        asks = bool(become and become.get_option("become_pass"))
        if not self._ssh:
            local = connection.transport == "local"
            return SshCommand(
                () if local else None, line, not self.remote, LOCAL_PREFIX + identity, needs_plugin=asks or not local
            )
        ssh, timeouts = self._ssh, self._timeouts
        seconds = timeouts.hosts_own or ssh.users_timeout or max(ssh.ansibles_timeout, timeouts.fleets)
        argv = tuple(ssh.argv(f"-oConnectTimeout={seconds}"))
        needs_plugin = asks or ssh.needs_plugin
        return SshCommand(argv, line, False, ssh.identity + identity, ssh.master, seconds, needs_plugin, ssh.configured)

    @cached_property
    def _ssh(self) -> Ssh | None:
        return Ssh(self._connection) if self._connection.transport == "ssh" else None

    @cached_property
    def _shell(self) -> Shell:
        command, timeouts = self.command, self._timeouts
        on_channel = self._use_channels and not command.needs_plugin
        patience = None if timeouts.named else timeouts.hosts_own or timeouts.fleets or None
        # Where the attempt cannot go on in the background, the user's own timeout needs the command to wait.
        if self._ssh and self._ssh.users_timeout and not (on_channel and POOL.outlives_command):
            patience = None
        if on_channel:
            return ChannelShell(self._node, command, patience)
        seconds = patience or command.connect_seconds
        if self._ssh:
            self._ssh.fit_plugin(seconds)
        return ConnectionShell(self._node, self._connection, command, seconds)
