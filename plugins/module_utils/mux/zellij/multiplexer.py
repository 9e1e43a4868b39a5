"""zellij behind the multiplexer interface."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ...errors import Invalid
from ...model import HISTORY_LINES, Capture, Created, Launch, Session, Start
from ...node import Node, Settings
from ...shell import Plan, quote
from ..base import Multiplexer, Results
from ..keystrokes import check_typable, key_bytes
from ..program import REFUSED, Program, find
from ..visitor import visit
from . import sessions

MAX_NAME = 60  # it is part of a socket's path
_PASTE_START, _PASTE_END = "\x1b[200~", "\x1b[201~"

# A pane that outlived its command would run it again at the next Enter, so it closes.
_LAYOUT = """layout {
  default_tab_template {
    pane size=1 borderless=true { plugin location="zellij:tab-bar"; }
    children
    pane size=1 borderless=true { plugin location="zellij:status-bar"; }
  }
  tab { pane command="/bin/sh" name=%s close_on_exit=true { args "-c" %s; }; }
}"""
_OPTIONS = (
    f"--scroll-buffer-size {HISTORY_LINES} --session-serialization false "
    "--show-startup-tips false --show-release-notes false"
)

# Attaching would start an exited session's commands again.
_RUNNING = f"""[ -z "$nx_exited" ] || {{
  echo 'The session has exited, and only zellij itself can resurrect it'; return {REFUSED}
}}"""

# An action goes to the pane that a client has in focus. Without a client, it does nothing and succeeds.
_FOCUS = f"""{_RUNNING}
nx_rows=$(nx_note "$nx_session" display_area_rows); nx_columns=$(nx_note "$nx_session" display_area_columns)
: "${{nx_rows:=50}}" "${{nx_columns:=200}}"
{visit('"$nx_program" attach "$nx_session" options --on-force-close detach')}
nx_focused() {{ nx_shows '\\[1;1H' && nx_clients=$(nx_action list-clients | grep '^[0-9]'); }}
nx_await nx_focused || {{ echo 'it took no client'; return 1; }}
if printf '%s\\n' "$nx_clients" | grep -q '^[0-9]* *plugin_'; then
  echo "One of zellij's own panes, such as a tip, has the focus. Attach and close it"; return {REFUSED}
fi"""

# A server's last argument is its socket, which is named as its session.
_FIND_SERVER = """nx_sockets=${ZELLIJ_SOCKET_DIR:-${XDG_RUNTIME_DIR:+$XDG_RUNTIME_DIR/zellij}}
nx_temporary=${TMPDIR:-/tmp}
: "${nx_sockets:=${nx_temporary%/}/zellij-$(id -u)}"
nx_pid=$(ps -A -ww -o pid= -o args= 2>/dev/null | while read -r nx_pid nx_line; do
  case $nx_line in *"zellij --server $nx_sockets/"*"/$nx_session") echo "$nx_pid"; break ;; esac
done)"""

# Deleting fails where nothing was kept for a resurrection, so the list decides.
_DELETE = """nx_name=$nx_session
nx_gone() { "$nx_program" delete-session --force -- "$nx_name"; ! nx_find "$nx_name"; }
nx_await nx_gone >/dev/null 2>&1"""


class Zellij(Multiplexer):
    name = "zellij"

    def __init__(self, settings: Settings) -> None:
        self._program = Program(self.name, "--version", "zellij ", sessions.FUNCTIONS, settings.remote)

    def list_sessions(self, history: bool = False) -> Plan[list[Session]]:
        return self._program.plan(sessions.LIST, lambda output: sessions.parse(output, self.name))

    def find(self, name: str) -> Plan[None]:
        return self._program.on(name, "")

    def create(
        self, node: Node, names: Sequence[str], launch: Launch, start: Start, check: bool
    ) -> Results[Created | None]:
        def run(name: str, script: str) -> str:
            layout = _LAYOUT % (_kdl(name), _kdl(script))
            return (
                f'printf %s {quote(layout)} >"$nx_scratch/layout.kdl" &&\n"$nx_program" attach --create-background '
                f'{quote(name)} options --default-layout "$nx_scratch/layout.kdl" {_OPTIONS}'
            )

        return self._program.create(
            node, [self._program.check_name(name, MAX_NAME) for name in names], launch, start, run, check
        )

    def capture(self, name: str, rows: int, color: bool) -> Plan[Capture]:
        dump = 'nx_action dump-screen --full "$nx_scratch/dump" && nx_await test -e "$nx_scratch/dump" || return'
        return self._program.capture(name, f"{_FOCUS}\n{dump}\nnx_action list-clients >/dev/null", rows, color)

    def send_text(self, name: str, text: str, enter: bool) -> Plan[None]:
        # zellij drops the brackets for a program that does not know pastes, if each comes by itself.
        bracketed = "\n" in text or "\t" in text
        if bracketed and _PASTE_END in text:
            raise Invalid("The text holds the terminal's end-of-paste sequence, so the rest would be taken as keys.")
        pieces = [_PASTE_START * bracketed, check_typable(text, self.name), _PASTE_END * bracketed, "\r" * enter]
        return self._write(name, [piece.encode() for piece in pieces if piece])

    def send_keys(self, name: str, keys: Sequence[str]) -> Plan[None]:
        return self._write(name, [key_bytes(key, self.name) for key in keys])

    def kill(self, node: Node, names: Sequence[str], grace: float | None, check: bool) -> Results[None]:
        return self._program.kill(node, names, grace, _FIND_SERVER, _DELETE, check)

    def reap(self, node: Node, sessions: Sequence[Session]) -> Results[bool]:
        # Without --force, zellij itself refuses one that runs again.
        def plan(name: str) -> Plan[bool]:
            script = f'{find(name)}\n"$nx_program" delete-session -- "$nx_session" >/dev/null 2>&1 || echo changed'
            return self._program.plan(script, lambda output: not output.strip(), changes=True)

        return node.each([session.name for session in sessions], plan)

    def attach(self, name: str, read_only: bool) -> str:
        running = f"nx_running() {{ {_RUNNING}; }}\nnx_running >&2 || exit 1"
        return self._program.attach(name, f'{running}\nexec "$nx_program" attach -- "$nx_session"', read_only)

    def _write(self, name: str, pieces: Sequence[bytes]) -> Plan[None]:
        writes = [f"nx_action write {' '.join(map(str, piece))} || return" for piece in pieces]
        # The last question keeps the client until the writes are through. They may have ended the session.
        script = "\n".join([_FOCUS, *writes, "nx_action list-clients", "return 0"])
        return self._program.on(name, script, changes=True, seconds=10 + len(pieces) / 5)


def _kdl(text: str) -> str:
    return '"' + re.sub(r'[^ -~]|["\\]', lambda found: f"\\u{{{ord(found[0]):x}}}", text) + '"'
