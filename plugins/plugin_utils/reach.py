"""How to run a script on a node outside a play. Terminals and streams cannot pass through a task."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..module_utils.errors import Unsupported

SCRIPT = "@NX_SCRIPT@"


@dataclass(frozen=True)
class Reach:
    ssh: Sequence[str] | None  # `ssh OPTIONS HOST`; empty for this machine; None for any other kind of connection
    command: str  # for the login shell, with SCRIPT inside it
    own_account: bool = False  # this machine, and no `become`

    def argv(self, script: str, terminal: bool) -> list[str]:
        if self.ssh is None:
            raise Unsupported("Only nodes on an ssh or local connection can carry a terminal or a stream.")
        if self.own_account:
            return ["/bin/sh", "-c", script]
        # As octal for printf, the script means the same to sh, fish and tcsh, however often it is quoted.
        octal = re.sub(rb"[^\w =/.]", lambda found: b"\\%03o" % found[0][0], script.encode()).decode()
        command = self.command.replace(SCRIPT, octal)
        if not self.ssh:
            return ["/bin/sh", "-c", command]
        mode = ["-t", "-o", "LogLevel=ERROR"] if terminal else ["-T", "-o", "BatchMode=yes", "-o", "LogLevel=ERROR"]
        return [self.ssh[0], *mode, *self.ssh[1:], command]
