"""A node's `sh` through kept channels: the transport of nx's commands and followers."""

import threading
import time

from ...module_utils.errors import ReplyLost, Stalled, Unreachable
from ...module_utils.shell import ShellOutput
from . import background, ssh_failures
from .attempt import Attempt
from .channel import Channel, Closed
from .pool import POOL
from .ssh_command import SshCommand

SUSPECT_SECONDS = 0.5  # for a kept channel's greeting, before another is opened beside it
TRUST_SECONDS = 1  # after an answer, a write needs no new sign of life
SPARE_SECONDS = 2


class ChannelShell:
    def __init__(self, node: str, command: SshCommand, patience: float | None = None) -> None:
        """With `patience`, it waits no longer for a connection, and not at all for a node that is known to be away."""
        self._node, self._command, self._patience = node, command, patience
        self._made = time.monotonic()
        self._heard: tuple[Channel | None, float] = (None, 0)
        self._busy: Channel | None = None
        self._interrupted = False
        self._lock = threading.Lock()

    @property
    def has_answered(self) -> bool:
        return self._heard[0] is not None

    def run(self, script: str, seconds: float, *, changes: bool = False, fresh_login: bool = False) -> ShellOutput:
        seconds += self._command.connect_seconds if changes else SPARE_SECONDS
        channel, output = self._begin(script, changes, fresh_login), None
        try:
            with self._lock:
                self._check_interruption()
                self._busy = channel
            output = channel.receive(seconds)
        except Closed as closed:
            raise ssh_failures.lost(str(closed)) from None
        finally:
            with self._lock:
                was_hit, self._busy = self._interrupted, None
            if output and not was_hit:
                self._heard = (channel, time.time())
                POOL.give(self._command.identity, channel)
            else:
                channel.close()
        if output is None:
            raise self._explain_silence(f"timed out after {seconds:.0f} s")
        return output

    def interrupt(self) -> None:
        """From any thread: make the request in progress fail, and all later ones."""
        with self._lock:
            self._interrupted = True
            if self._busy:
                self._busy.interrupt()

    def _begin(self, script: str, changes: bool, fresh_login: bool) -> Channel:
        """The channel that has the request. One that changes something is sent once, and only after a sign of life."""
        self._check_interruption()
        kept = POOL.take(self._command.identity)
        if kept and fresh_login and self._command.ssh and kept.opened < self._made:
            kept.close()
            kept = None
        if kept:
            just_heard = kept is self._heard[0] and 0 <= time.time() - self._heard[1] < TRUST_SECONDS
            try:
                if not (changes and just_heard):
                    kept.send(None if changes else script)
                is_alive = (changes and just_heard) or kept.await_greeting(SUSPECT_SECONDS)
            except Closed:
                kept.close()
                kept, is_alive = None, False
            if kept and is_alive:
                if changes:
                    kept.send(script)
                return kept
        elif self._patience is not None:
            background.refuse_if_troubled(self._command.identity)
        channel = self._connect(Attempt(self._node, self._command, suspect=kept))
        channel.send(script)
        return channel

    def _connect(self, attempt: Attempt) -> Channel:
        began, goes_on = time.monotonic(), POOL.outlives_command and bool(self._command.ssh)
        try:
            while not (channel := attempt.step()):
                if self._interrupted or (self._patience is not None and attempt.is_overdue(self._patience)):
                    break
        except Unreachable as error:
            if goes_on and background.is_worth_remembering(error, began):
                background.keep_trying(attempt, str(error), is_over=True)
            else:
                background.forget(self._command.identity)
            raise
        if channel:
            background.forget(self._command.identity)
            return channel
        reason = attempt.explain_silence(f"timed out: no answer in {time.monotonic() - began:.0f} s")
        if self._interrupted or not goes_on:
            attempt.cancel()
            raise Unreachable(reason)
        background.keep_trying(attempt, reason, is_over=False)
        raise Unreachable(f"{reason} (still trying)")

    def _explain_silence(self, late: str) -> ReplyLost:
        """Is it the link that hangs, or what runs at its end?"""
        attempt = Attempt(self._node, self._command)
        try:
            POOL.give(self._command.identity, self._connect(attempt))
        except Unreachable:
            return ReplyLost(f"{late}: the connection does not answer")
        return ReplyLost(f"{late}: the connection did not answer") if attempt.replaced_master else Stalled(late)

    def _check_interruption(self) -> None:
        if self._interrupted:
            raise Unreachable("the connection was closed")
