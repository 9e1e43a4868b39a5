"""The dashboard's own tmux session: a pane for each tile, which runs nothing and is drawn on from outside."""

from __future__ import annotations

import contextlib
import os
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass

from ....errors import NexusError, NotInstalled
from ..quoting import literal, word

DASH_SOCKET = "nx_dash"  # its sessions are only views of others
TILES_PER_WINDOW = 16
_TMUX = ("tmux", "-u", "-f", os.devnull, "-L", DASH_SOCKET)
_SINK = word("stty -echo -isig -icanon -ixon; exec cat >/dev/null")
_KEYS = {
    "Enter DoubleClick1Pane": 'set-option -F @nx_choice "#{pane_id}" ; detach-client',
    "q C-c Escape": "detach-client",
    "Left h": "select-pane -L",
    "Right l": "select-pane -R",
    "Up k": "select-pane -U",
    "Down j": "select-pane -D",
    "Tab": "select-pane -t :.+",
    "n NPage": "next-window",
    "p PPage": "previous-window",
    "z": "resize-pane -Z",
    "MouseDown1Pane": "select-pane -t =",
}
_OPTIONS = {
    "prefix": "None",
    "key-table": "nx-dash",
    "mouse": "on",
    "escape-time": "20",
    "history-limit": "0",
    "pane-border-status": "top",
    "pane-border-format": "#{?pane_active,#[reverse],} #{@nx_title} #[default]",
    "status-style": "reverse",
    "status-left": " nx dash ",
    "window-status-format": " #{window_index} ",
    "window-status-current-format": "[#{window_index}]",
    "status-right": "arrows: choose  Enter: attach  z: zoom  n/p: page  q: quit ",
    "status-right-length": "70",
    "base-index": "1",
}


@dataclass
class Tile:
    pane: str
    window: str
    terminal: int
    title: str = ""
    frame: str = ""


class Wall:
    def __init__(self) -> None:
        if not shutil.which("tmux"):
            raise NotInstalled("The dashboard needs tmux on this machine.")
        self.tiles: dict[str, Tile] = {}
        self._session = f"dash-{os.getpid()}"
        self._environment = {name: value for name, value in os.environ.items() if name not in ("TMUX", "TMUX_PANE")}
        # Its stdin closes however nx ends, even by `kill -9`.
        self._cleaner = subprocess.Popen(
            ["/bin/sh", "-c", 'read _; exec "$@"', "sh", *_TMUX, "kill-session", "-t", f"={self._session}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def add(self, label: str) -> None:
        windows = [tile.window for tile in self.tiles.values()]
        roomy = next((window for window in windows if windows.count(window) < TILES_PER_WINDOW), None)
        shown = f'-d -P -F "#{{pane_id}} #{{window_id}} #{{pane_tty}}" /bin/sh -c {_SINK}'
        if roomy:
            last = [tile.pane for tile in self.tiles.values() if tile.window == roomy][-1]
            made = self._run(f'split-window -h -t "{last}" {shown}', f"select-layout -t {roomy} tiled")
        elif windows:
            made = self._run(f"new-window -t ={self._session}: {shown}")
        else:
            size = shutil.get_terminal_size()
            keys = [f"bind-key -T nx-dash {key} {word(does)}" for keys, does in _KEYS.items() for key in keys.split()]
            options = [f"set-option -g {name} {word(value)}" for name, value in _OPTIONS.items()]
            start = f"new-session -s {self._session} -x {max(size.columns, 80)} -y {max(size.lines, 24)} {shown}"
            made = self._run(*options, *keys, start)
        pane, window, tty = made.split()
        self._run(f'set-option -p -t "{pane}" @nx_target {word(label)}')
        self.tiles[label] = Tile(pane, window, os.open(tty, os.O_WRONLY | os.O_NOCTTY))
        self.entitle(label, "", None)

    def remove(self, label: str) -> None:
        tile = self.tiles.pop(label)
        os.close(tile.terminal)
        commands = [f'kill-pane -t "{tile.pane}"']
        if any(each.window == tile.window for each in self.tiles.values()):
            commands.append(f"select-layout -t {tile.window} tiled")
        self._run(*commands)

    def entitle(self, label: str, state: str, color: str | None) -> None:
        tile, name = self.tiles[label], literal(label)
        title = f"{name} {state}".strip()
        if title != tile.title:
            tile.title = title
            styled = f"{name} #[fg={color},bold]{state}" if color else title
            self._run(
                f'set-option -p -t "{tile.pane}" @nx_title {word(styled)}',
                f'select-pane -t "{tile.pane}" -T {word(title)}',
            )

    def draw(self, label: str, lines: list[str], cut: Callable[[str, int], str]) -> None:
        """The last lines that fit, each cut to the width."""
        tile = self.tiles[label]
        with contextlib.suppress(OSError):  # the pane has gone, with the dashboard
            size = os.get_terminal_size(tile.terminal)
            rows = [cut(line, size.columns) for line in lines[-size.lines :]]
            frame = "\x1b[?25l\x1b[?7l\x1b[0m\x1b[H\x1b[J" + "\r\n".join(rows)
            if f"{size}{frame}" != tile.frame:
                tile.frame = f"{size}{frame}"
                os.write(tile.terminal, frame.encode())

    def attach(self) -> subprocess.Popen[bytes]:
        argv = [*_TMUX, "attach-session", "-t", f"={self._session}"]
        return subprocess.Popen(argv, env=self._environment)

    def choice(self) -> str | None:
        with contextlib.suppress(NexusError):
            pane = self._run(f"show-options -qv -t ={self._session}: @nx_choice").strip()
            return next((label for label, tile in self.tiles.items() if tile.pane == pane), None)
        return None

    def close(self) -> None:
        self._cleaner.communicate()

    def _run(self, *commands: str) -> str:
        argv = [*_TMUX, "start-server", ";", "source-file", "-"]
        script = " ; ".join(commands) + "\n"
        done = subprocess.run(
            argv, input=script, env=self._environment, cwd="/", capture_output=True, text=True, timeout=10
        )
        if done.returncode:
            raise NexusError(f"The dashboard's tmux failed: {(done.stderr or done.stdout).strip()}")
        return done.stdout
