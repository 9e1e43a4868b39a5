"""The dashboard's own tmux session: a pane for each tile, which runs nothing and is drawn on from outside."""

import contextlib
import os
import re
import shutil
import subprocess
from dataclasses import dataclass

from rich.cells import cell_len, set_cell_size

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError, NotInstalled
from ansible_collections.nexus.fleet.plugins.module_utils.mux.tmux.sockets import DASH_SOCKET
from ansible_collections.nexus.fleet.plugins.module_utils.mux.tmux.text import literal, word
from nx.address import Address
from nx.output import printable

TILES_PER_WINDOW = 16
_TMUX = ("tmux", "-u", "-f", os.devnull, "-L", DASH_SOCKET)
_SINK = word("stty -echo -isig -icanon -ixon; exec cat >/dev/null")
_COLOR = re.compile(r"(\x1b\[[\d;:]*m|\x1b\]8;.*?\x1b\\)")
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
        self.tiles: dict[Address, Tile] = {}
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

    def add(self, address: Address) -> None:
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
        self._run(f'set-option -p -t "{pane}" @nx_target {word(str(address))}')
        self.tiles[address] = Tile(pane, window, os.open(tty, os.O_WRONLY | os.O_NOCTTY))
        self.entitle(address, "", None)

    def remove(self, address: Address) -> None:
        tile = self.tiles.pop(address)
        os.close(tile.terminal)
        others = any(each.window == tile.window for each in self.tiles.values())
        self._run(f'kill-pane -t "{tile.pane}"', *[f"select-layout -t {tile.window} tiled"] * others)

    def entitle(self, address: Address, state: str, color: str | None) -> None:
        tile, name = self.tiles[address], literal(printable(str(address)))
        title = f"{name} {state}".strip()
        if title != tile.title:
            tile.title = title
            styled = f"{name} #[fg={color},bold]{state}" if color else title
            self._run(
                f'set-option -p -t "{tile.pane}" @nx_title {word(styled)}',
                f'select-pane -t "{tile.pane}" -T {word(title)}',
            )

    def draw(self, address: Address, lines: list[str]) -> None:
        """The last lines that fit."""
        tile = self.tiles[address]
        with contextlib.suppress(OSError):  # the pane has gone, with the dashboard
            size = os.get_terminal_size(tile.terminal)
            rows = [_cut(line, size.columns) for line in lines[-size.lines :]]
            frame = "\x1b[?25l\x1b[?7l\x1b[0m\x1b[H\x1b[J" + "\r\n".join(rows)
            if f"{size}{frame}" != tile.frame:
                tile.frame = f"{size}{frame}"
                os.write(tile.terminal, frame.encode())

    def attach(self) -> subprocess.Popen[bytes]:
        argv = [*_TMUX, "attach-session", "-t", f"={self._session}"]
        return subprocess.Popen(argv, env=self._environment)

    def choice(self) -> Address | None:
        with contextlib.suppress(NexusError):
            pane = self._run(f"show-options -qv -t ={self._session}: @nx_choice").strip()
            return next((address for address, tile in self.tiles.items() if tile.pane == pane), None)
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


def _cut(line: str, width: int) -> str:
    """The colours of what is cut off stay, since the next line counts on them."""
    pieces = _COLOR.split(line)
    for index in range(0, len(pieces), 2):
        pieces[index] = set_cell_size(pieces[index], width) if cell_len(pieces[index]) > width else pieces[index]
        width -= cell_len(pieces[index])
    return "".join(pieces)
