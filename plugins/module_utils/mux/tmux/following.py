"""Following a pane through a control client. The scrollback is read in the step that attaches, so the seam is exact."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...errors import NexusError, NotFound
from ...shell import Reply, token
from ...streaming import Channel, Exited, Followed, LastWords, Scrollback
from . import control, ending
from .pane import exit_code
from .screen import output_lines
from .server import Server, find

_SEAM = "#{pid} #{pane_dead} #{alternate_on} #{cursor_x} #{cursor_y} #{pane_width} #{pane_height}"
_LAST_WORDS_ROWS = 20_000


class ControlFollower:
    def __init__(self, server: Server, name: str) -> None:
        self._server, self._name = server, name
        self._pane = self._server_pid = ""

    def events(self, channel: Channel, rows: int, color: bool) -> Iterator[Followed]:
        step = token()
        parser, holder = control.Parser(), ""
        replies: list[str] = []
        ended, quiet = None, False
        for lines in channel.stream(self._script(step, rows, color)):
            for message in parser.feed(lines):
                if isinstance(message, control.Output):
                    if message.pane == self._pane and len(replies) >= 3:
                        quiet = False
                        yield message.data
                elif isinstance(message, control.Notice):
                    if message.text.startswith("nx-pane "):
                        _, self._pane, holder = message.text.split(" ")
                    elif message.text.startswith("nx-failed "):
                        _, status, said = message.text.split(" ", 2)
                        self._server.checked(Reply(int(status), said))
                    elif message.text.startswith(("%exit", "nx-closed")):
                        self._run(channel, f"kill {holder}")
                        return
                elif message.failed:
                    raise NexusError(f"tmux failed: {message.text}")
                elif len(replies) < 3:
                    if replies or message.text:  # attaching has an empty reply of its own
                        replies.append(message.text)
                    if len(replies) == 3:
                        yield self._scrollback(*replies)
                elif message.text.startswith("nx-ended "):
                    ended = ending.status_row(message.text.split(" ")[1])
                elif message.text == "nx-gone":
                    raise NotFound("Session not found")
                elif message.text != "nx-ping":
                    if ended:
                        yield LastWords(output_lines(message.text, dead=True))
                elif ended and quiet:
                    # Nothing came between two replies that were a round trip apart, so the terminal is drained.
                    self._run(channel, self._release(holder))
                    yield Exited(exit_code(ended))
                    return
                else:
                    quiet = True
                    self._run(channel, f"{self._server.setup}\nnx_tmux wait-for -S {step}")

    def _script(self, step: str, rows: int, color: bool) -> str:
        capture = f"capture-pane -p -J {'-e ' * color}-t"
        # After a reconnection the pane is the one from before, whichever is active now.
        locate = f"nx_pane={self._pane} && nx_read has-session -t $nx_pane" if self._pane else ":"
        return f"""{self._server.setup}
{ending.FUNCTIONS}
unset TMUX
{find(self._name.partition(":")[0] if self._pane else self._name)} && {locate} && nx_hold ||
  {{ echo nx-failed $? $nx_answer ''; exit; }}
{{
  nx_stoppable
  echo "nx-pane $nx_pane $(exec /bin/sh -c 'echo $PPID')"
  nx_block "$nx_tmux" -L "$nx_socket" wait-for {step}-attached
  nx_await_end || {{ echo 'display-message -p nx-gone'; nx_block sleep 5; exit; }}
  echo "display-message -p 'nx-ended $nx_status'"
  case $nx_status in 1:*::*) echo "{capture} '$nx_pane' -S -{_LAST_WORDS_ROWS}" ;; esac
  while echo 'display-message -p nx-ping' && nx_block "$nx_tmux" -L "$nx_socket" wait-for {step}; do :; done
}} 2>/dev/null | {{
  exec 3>&-
  read -r nx_line && echo "$nx_line"
  nx_tmux -C attach-session -E -t "$nx_session" \\; display-message -p -t "$nx_pane" '{_SEAM}' \\; \\
    {capture} "$nx_pane" -S -{rows or ""} \\; {capture} "$nx_pane" -a -q \\; wait-for -S {step}-attached
  echo; echo nx-closed
}} &
exec 3>&-
wait"""

    def _release(self, holder: str) -> str:
        """Let the pane die, and see it do so: whoever hears of the exit may list or reap the session next."""
        return f"{self._server.setup}\n{ending.FUNCTIONS}\nkill {holder}; nx_pane={self._pane}; nx_await_death"

    def _scrollback(self, seam: str, screen: str, covered: str) -> Scrollback:
        server_pid, dead, full_screen, *numbers = seam.split()
        if self._server_pid not in ("", server_pid):  # another server has given the pane's id out again
            raise NotFound("Session not found")
        self._server_pid = server_pid
        column, row, width, height = map(int, numbers)
        if dead == "1":
            return Scrollback(output_lines(screen, dead=True))
        lines = screen.split("\n")
        if full_screen == "1":
            return Scrollback(output_lines("\n".join([*lines[:-height], covered]), dead=False), full_screen=True)
        *done, partial = (line.rstrip(" ") for line in lines[: max(1, len(lines) - (height - 1 - row))])
        length = len(re.sub(r"\x1b\[[\d;:]*m", "", partial))
        exact = length < width and partial.isascii() and "\x1b" not in partial
        spaces = (column - length) % width if partial.isascii() else 0
        return Scrollback(done, partial, column if exact else len(partial) + (spaces if spaces < 4 else 0))

    def _run(self, channel: Channel, script: str) -> None:
        channel.run(script, 30)
