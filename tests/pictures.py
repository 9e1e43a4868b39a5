"""Make the README's pictures from real output: python -m tests.pictures"""

import io
import shlex
from pathlib import Path

from rich.console import Console
from rich.text import Text

from tests.support.agents import install_standin
from tests.support.client import Nx
from tests.support.fleet import CLOSED_PORT, SCRIPTS, Node, running
from tests.support.panes import Tmux
from tests.support.polling import eventually
from tests.support.programs import write_script

PICTURES = Path(__file__).parent.parent / "docs/img"
PROGRAMS = {
    "train": """awk 'BEGIN { for (n = 1; n < 40; n++) printf "epoch %d  loss %.4f\\n", n, 2 / n ^ 0.7 }'; exec cat""",
    "serve": r"""for path in / /health /items/7; do printf 'GET %s \033[32m200\033[0m\n' $path; done; exec cat""",
    "upgrade": "printf 'Replace the driver? [y/N] '; read answer",
    "migrate": "echo 'applying 0042_orders'; echo 'error: the column exists'; exit 1",
}
SESSIONS = [
    ["dev-server/api", "serve", "--port", "8000"],
    ["dev-server/db", "migrate", "--all"],
    ["gpu2/upgrade", "upgrade"],
]


def main() -> None:
    with running([Node("dev-server"), Node("gpu1"), Node("gpu2")]) as fleet:
        nx, tmux = Nx(SCRIPTS / "nx", fleet.env, fleet.home()), Tmux(fleet)
        for node in fleet.ports:
            for name, body in PROGRAMS.items():
                write_script(fleet.home(node) / ".local/bin" / name, body)
        fleet.alias("gpu3", CLOSED_PORT)
        fleet.configure([*fleet.ports, "gpu3"])
        for words in SESSIONS:
            nx("new", "--dir", "/srv", *words)
        nx("submit", "--on", "gpu1,gpu2", "--dir", "/srv", "--each", "seed=1,2,3,4", "train-{seed}", "train", "{seed}")
        install_standin(fleet, "dev-server")
        nx("new", "--dir", "/srv", "--agent", "claude", "--prompt", "block Run the tests?", "dev-server/review")
        nx("wait", "dev-server/review", "--state", "blocked")
        eventually(lambda: nx.sessions("--status", "waiting"))

        def picture(command: str, width: int, height: int, ready: str) -> None:
            line = f"{shlex.quote(str(nx.path))} {command}; cat"
            tmux("local", "new-session", "-d", "-x", width, "-y", height, "-s", command, line, socket="camera")

            def screen() -> str:
                return tmux("local", "capture-pane", "-e", "-N", "-p", "-t", f"={command}:", socket="camera")

            eventually(lambda: all(word in screen() for word in ready.split()))
            console = Console(record=True, width=width, file=io.StringIO(), force_terminal=True)
            console.print(Text.from_ansi(screen().rstrip()), no_wrap=True, crop=True)
            drawing = console.export_svg(title=f"nx {command}", code_format=SVG, font_aspect_ratio=0.602)
            (PICTURES / f"{command}.svg").write_text(drawing.replace("&#160;", " "))

        picture("list", 96, 14, "UNREACHABLE")
        picture("dash", 96, 24, "blocked EXITED WAITING UNREACHABLE Esc")


# rich's own template fetches a font from the network.
SVG = """<svg viewBox="0 0 {width} {height}" xmlns="http://www.w3.org/2000/svg" xml:space="preserve">
<style>
.{unique_id}-matrix {{ font-family: "DejaVu Sans Mono", Menlo, monospace; font-size: {char_height}px;
  white-space: pre }}
.{unique_id}-title {{ font: bold 18px sans-serif }}
{styles}
</style>
<defs><clipPath id="{unique_id}-clip-terminal"><rect width="{terminal_width}" height="{terminal_height}"/></clipPath>
{lines}</defs>
{chrome}
<g transform="translate({terminal_x}, {terminal_y})" clip-path="url(#{unique_id}-clip-terminal)">{backgrounds}
<g class="{unique_id}-matrix">{matrix}</g></g>
</svg>
"""

if __name__ == "__main__":
    main()
