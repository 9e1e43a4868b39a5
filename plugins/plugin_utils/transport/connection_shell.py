"""A node's `sh` through Ansible's connection plugin: for playbooks, passwords and connections other than ssh."""

import contextvars
import functools
import random
import re
import time
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleConnectionFailure, AnsibleError

from ...module_utils.errors import LoginRefused, NexusError, ReplyLost, Stalled, Unreachable, Unsupported
from ...module_utils.shell import ShellOutput
from ...module_utils.shell_library import with_functions
from . import ansible_internals, ssh_failures
from .attempt import LOGIN_SECONDS, TRIES
from .channel import GUARD, SH
from .children import Supervised
from .ssh_command import SshCommand


class ConnectionShell:
    def __init__(self, node: str, connection: Any, command: SshCommand, connect_seconds: int) -> None:
        self._node, self._connection, self._command = node, connection, command
        self._connect_seconds = connect_seconds if command.ssh else 0
        ansible_internals.keep_replies_unprinted(connection)
        if connection.transport == "local":  # or with a become password it would hand `sh` a terminal for its stdin
            connection.set_option("pipelining", True)

    def run(self, script: str, seconds: float, *, changes: bool = False, fresh_login: bool = False) -> ShellOutput:
        if not self._connection.has_pipelining:
            raise Unsupported(
                f"the connection '{self._connection.transport}' cannot give a command its stdin, which is how Nexus "
                "sends its scripts. Use ssh, if need be with a ProxyCommand"
            )
        seconds += self._connect_seconds
        try:
            return self._run_with_retries(script, seconds)
        except TimeoutError:
            late = f"timed out after {seconds:.0f} s"
        # Is it the link that hangs, or what runs at its end?
        try:
            self._run_within("true\n", self._command.connect_seconds + LOGIN_SECONDS)
        except (TimeoutError, Unreachable) as error:
            if self._command.master and isinstance(error, TimeoutError):  # it would hang every later command too
                Path(self._command.master).unlink(missing_ok=True)
            raise ReplyLost(f"{late}: the connection does not answer") from None
        raise Stalled(late)

    def _run_with_retries(self, script: str, seconds: float) -> ShellOutput:
        for tries in range(1, TRIES):
            try:
                return self._run_within(script, seconds)
            except ssh_failures.Dropped:
                time.sleep(random.uniform(0.05, 0.15) * tries)
        return self._run_within(script, seconds)

    def _run_within(self, script: str, seconds: float) -> ShellOutput:
        answer: Future[ShellOutput] = Future()

        def execute() -> None:
            try:
                answer.set_result(self._execute(script))
            except Exception as error:
                answer.set_exception(error)

        # A frozen ssh master keeps the pipes open even when its client is dead, so the thread may never end.
        thread = Supervised(functools.partial(contextvars.copy_context().run, execute))
        thread.start()
        try:
            return answer.result(seconds)
        except TimeoutError:
            thread.end_children()
            raise

    def _execute(self, script: str) -> ShellOutput:
        command = ansible_internals.as_user(self._connection, SH)
        try:
            status, stdout, stderr = self._connection.exec_command(
                command, in_data=(GUARD + with_functions(script)).encode()
            )
        except AnsibleConnectionFailure as error:
            raise self._explain(str(error)) from None
        except AnsibleError as error:
            raise NexusError(str(error)) from None
        ssh_failures.check_shell(stderr.decode(errors="replace"))
        return ShellOutput(status, stdout, stderr.decode(errors="replace"))

    def _explain(self, complaint: str) -> Unreachable:
        if not self._command.ssh:
            return ReplyLost(complaint)
        if ansible_internals.ssh_password(self._connection) and re.search(ssh_failures.DENIED, complaint):
            return LoginRefused("login refused: the password is wrong, or the node takes none")
        known = ssh_failures.before_login(complaint, self._node, self._command.ssh[-1])
        return known or ssh_failures.lost(complaint.partition("over ssh: ")[2])
