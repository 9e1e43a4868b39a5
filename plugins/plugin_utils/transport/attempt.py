"""One attempt to get a channel that answers. Only greetings are sent, so any of it is safe to repeat."""

import contextlib
import os
import random
import time
from collections.abc import Mapping
from pathlib import Path

from ...module_utils.errors import LoginRefused, Unreachable
from . import ssh_config, ssh_failures
from .channel import Channel, Closed
from .pool import POOL
from .ssh_command import SshCommand

HEAD_START_SECONDS = 0.7  # of an existing master, before a connection of its own is tried beside it
LOGIN_SECONDS = 8  # for the node's rc files
TRIES = 7
STEP_SECONDS = 0.03


class Attempt:
    """After a sleep or a change of network, a master hangs with no error. So does one on a slow link, and its login
    may have cost a second factor. A master is therefore given up only once another login has overtaken it, or after
    the whole timeout."""

    def __init__(
        self,
        node: str,
        command: SshCommand,
        suspect: Channel | None = None,
        environment: Mapping[str, str] | None = None,
    ) -> None:
        """A `suspect` is a kept channel that is late. It may still win."""
        self.node, self.command = node, command
        self.environment = environment or dict(os.environ)
        self.replaced_master = False
        self._channels = {"suspect": suspect} if suspect else {}
        if suspect:
            suspect.send(None)
        self._began = self._next_try = time.monotonic()
        self._deadline = self._began + command.connect_seconds + LOGIN_SECONDS
        self._tries = 0
        self._has_master = self._tried_direct = self._node_is_up = False
        self._error: Unreachable | None = None
        self._read: dict[str, object] = {}  # the versions of ssh's files when each way was opened

    def is_overdue(self, patience: float) -> bool:
        """A node that has shown a sign of life gets the time for its login too."""
        return time.monotonic() > self._began + patience + (LOGIN_SECONDS if self._node_is_up else 0)

    def step(self) -> Channel | None:
        """It waits for a moment at most. Unless it returns None, the attempt is over."""
        try:
            self._start_what_is_due()
            channel = self._first_to_answer()
            if not channel and time.monotonic() > self._deadline:
                self._forget_master()
                raise self._error or Unreachable(self.explain_silence("timed out: the connection does not answer"))
        except BaseException:
            self.cancel()
            raise
        if channel:
            self.cancel()
        return channel

    def explain_silence(self, otherwise: str) -> str:
        logged_in = any(ssh_failures.LOGGED_IN in channel.complaint for channel in self._channels.values())
        return ssh_failures.SILENT_SHELL if logged_in else otherwise

    def cancel(self) -> None:
        while self._channels:
            self._channels.popitem()[1].close()

    def _start_what_is_due(self) -> None:
        now = time.monotonic()
        if "usual" not in self._channels and now >= self._next_try:
            self._has_master = bool(self.command.master) and Path(self.command.master).exists()
            self._began, self._tries = now, self._tries + 1
            self._open("usual")
        elif self._has_master and not self._tried_direct and now > self._began + HEAD_START_SECONDS:
            self._tried_direct = True
            self._open("direct")

    def _open(self, way: str) -> None:
        # ssh reads its files anew. A later try could reach another machine, and be kept as the way to this one.
        self._read[way] = self._file_versions()
        if self.command.configured and not ssh_config.still_holds(*self.command.configured[:2]):
            raise Unreachable("its ssh configuration has just changed")
        argv = self.command.channel_argv(share=way == "usual")
        try:
            self._channels[way] = Channel(argv, self.environment, None if self.command.ssh else POOL.spawn_local)
        except OSError as error:
            raise Unreachable(f"{argv[0]} cannot be run: {error.strerror}") from None
        self._channels[way].send(None)

    def _file_versions(self) -> object:
        return self.command.configured and ssh_config.file_versions(self.command.configured[2])

    def _discard(self, way: str) -> None:
        """ssh's files were edited during its login, so nobody knows which machine has answered."""
        self._channels.pop(way).close()
        if way == "direct":
            self._tried_direct = False
        elif self.command.master and not self._has_master:
            Path(self.command.master).unlink(missing_ok=True)

    def _first_to_answer(self) -> Channel | None:
        if not self._channels:
            time.sleep(STEP_SECONDS)
        for way, channel in list(self._channels.items()):
            try:
                if channel.await_greeting(STEP_SECONDS / len(self._channels)):
                    if way in self._read and self._read[way] != self._file_versions():
                        self._discard(way)
                        continue
                    if way == "direct":
                        self._forget_master()
                    return self._channels.pop(way)
                self._node_is_up |= not self.command.ssh or ssh_failures.LOGGED_IN in channel.complaint
            except Closed as closed:
                self._channels.pop(way).close()
                if way != "suspect":
                    self._on_failure(way, str(closed))
        return None

    def _on_failure(self, way: str, complaint: str) -> None:
        ssh_failures.check_shell(complaint)
        known = self.command.ssh and ssh_failures.before_login(complaint, self.node, self.command.ssh[-1])
        error = known or Unreachable(f"its shell did not start: {ssh_failures.last_words(complaint) or 'no reason'}")
        master_died = self._has_master and not known and self._tries == 1
        if way == "direct":
            self._error = error
            self._node_is_up |= isinstance(error, LoginRefused)
        elif master_died or (isinstance(error, ssh_failures.Dropped) and self._tries < TRIES):
            self._next_try = time.monotonic() + random.uniform(0.05, 0.15) * self._tries
            self._error, self._node_is_up = error, self._node_is_up or not master_died
        elif "suspect" in self._channels and isinstance(error, LoginRefused):
            self._error, self._next_try = error, self._deadline + 1
        else:
            raise error

    def _forget_master(self) -> None:
        """Without its socket, the next connection starts another."""
        if self._has_master:
            self.replaced_master = True
            with contextlib.suppress(OSError):
                Path(self.command.master).unlink()
