"""A node's `sh`, through an Ansible connection and within a deadline."""

import contextvars
import threading
from concurrent.futures import Future
from typing import Any

from ansible.errors import AnsibleConnectionFailure, AnsibleError

from ..module_utils.errors import NexusError, ReplyLost, Stalled, Unreachable
from ..module_utils.shell import Output
from . import children
from .reach import SCRIPT, Reach
from .ssh import Ssh

PROBE_SECONDS = 1.5


class ConnectionShell:
    def __init__(self, node: str, connection: Any) -> None:
        self._connection = connection
        self._ssh = Ssh(node, connection) if connection.transport == "ssh" else None
        self._prepared = False
        # At -vvv the connection would print each reply, with the sessions' variables in it.
        connection._play_context.no_log = True
        self._local = connection.transport == "local"
        self.remote = not self._local or connection.become is not None

    def run(self, script: str, seconds: float) -> Output:
        self._prepare()
        seconds += self._connection.get_option("timeout") if self._ssh else 0
        try:
            return self._run_within(script, seconds)
        except TimeoutError:
            late = f"timed out after {seconds:.0f} s"
        # Is it the link that hangs, or what runs at its end?
        try:
            self._run_within("true\n", PROBE_SECONDS)
        except (TimeoutError, Unreachable):
            if self._ssh:
                self._ssh.forget_master()
            raise ReplyLost(f"{late}: the connection does not answer") from None
        raise Stalled(late)

    def reach(self) -> Reach:
        self._prepare()
        command = self._as_user(f'/bin/sh -c \'eval "$(printf "{SCRIPT}")"\'')
        if self._ssh:
            timeout = f"ConnectTimeout={self._connection.get_option('timeout')}"
            return Reach(tuple(self._ssh.argv("-o", timeout)), command)
        return Reach(() if self._local else None, command, own_account=not self.remote)

    def _prepare(self) -> None:
        if self._ssh and not self._prepared:
            self._ssh.prepare()
        self._prepared = True

    def _as_user(self, command: str) -> str:
        become = self._connection.become
        return str(become.build_become_command(command, self._connection._shell)) if become else f"exec {command}"

    def _run_within(self, script: str, seconds: float) -> Output:
        answer: Future[Output] = Future()

        def execute() -> None:
            try:
                answer.set_result(self._execute(script))
            except Exception as error:
                answer.set_exception(error)

        # A frozen ssh master keeps the pipes open even when its client is dead, so the thread may never end.
        thread = threading.Thread(target=contextvars.copy_context().run, args=(execute,), daemon=True)
        thread.start()
        try:
            return answer.result(seconds)
        except TimeoutError:
            children.end(thread)
            raise

    def _execute(self, script: str) -> Output:
        try:
            status, stdout, stderr = self._connection.exec_command(self._as_user("/bin/sh"), in_data=script.encode())
        except AnsibleConnectionFailure as error:
            raise self._ssh.explain(str(error)) if self._ssh else ReplyLost(str(error)) from None
        except AnsibleError as error:
            raise NexusError(str(error)) from None
        return Output(status, stdout, stderr.decode(errors="replace"))
