"""How to run a script on a node without Ansible's connection plugin: on a channel, or with a terminal."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ...module_utils.errors import Unsupported
from .channel import SHELL

CONNECT_SECONDS = 10  # for a node that is named, unless the user has set a timeout
SCRIPT = "@NX_SCRIPT@"
LOCAL_PREFIX = "local:"  # of the identity of a channel that is one of the caller's own processes


@dataclass(frozen=True)
class SshCommand:
    ssh: Sequence[str] | None  # `ssh OPTIONS HOST`; empty for this machine; None for any other kind of connection
    line: str  # for the login shell, with SCRIPT inside it
    own_account: bool = False  # this machine, and no `become`
    identity: str = ""  # equal only where a channel leads to the same account on the same machine, in the same way
    master: str = ""  # the path of ssh's ControlPath
    connect_seconds: int = CONNECT_SECONDS
    needs_plugin: bool = False  # only Ansible's plugin can log in, or become the user
    configured: tuple[Sequence[str], str, str] | None = None  # for `ssh_config.still_holds`, and the files read

    @property
    def is_plain(self) -> bool:
        """Without `become`, which prints before the script, and passes it no arguments."""
        return self.ssh is not None and self.line.startswith("exec ")

    def argv(self, script: str, terminal: bool, options: Sequence[str] = ()) -> list[str]:
        if self.ssh is None:
            raise Unsupported("Only nodes on an ssh or local connection can carry a terminal or a stream.")
        if self.own_account:
            return ["/bin/sh", "-c", script]
        # As octal for printf, the script means the same to sh, fish and tcsh, however often it is quoted.
        octal = re.sub(rb"[^\w =/.]", lambda found: b"\\%03o" % found[0][0], script.encode()).decode()
        command = self.line.replace(SCRIPT, octal)
        if not self.ssh:
            return ["/bin/sh", "-c", command]
        mode = ["-t"] if terminal else ["-T", "-oBatchMode=yes"]
        return [self.ssh[0], *mode, *options, "-oLogLevel=ERROR", *self.ssh[1:], command]

    def channel_argv(self, share: bool) -> list[str]:
        """At this level ssh says when it has logged in."""
        return self.argv(SHELL, False, ["-oLogLevel=VERBOSE", *([] if share else ["-oControlPath=none"])])
