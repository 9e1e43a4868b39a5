"""A program in a tmux of its own, which is a real terminal whose screen can be read."""

import shlex
from dataclasses import dataclass

from tests.support.panes import Tmux
from tests.support.polling import eventually


@dataclass(frozen=True)
class Camera:
    tmux: Tmux
    name: str = "film"

    def start(self, *argv: object, size: tuple[int, int] = (80, 24), inside_tmux: bool = False) -> "Camera":
        line = f"{'' if inside_tmux else 'env -u TMUX -u TMUX_PANE '}{shlex.join(map(str, argv))}; echo ended $?; cat"
        self("new-session", "-d", "-x", size[0], "-y", size[1], "-s", self.name, line)
        return self

    def __call__(self, *args: object) -> str:
        return self.tmux("local", *args, socket="camera")

    def screen(self, *flags: str) -> str:
        return self("capture-pane", "-p", *flags, "-t", f"={self.name}:")

    def shows(self, *texts: str, timeout: float = 20) -> str:
        __tracebackhide__ = True
        try:
            return eventually(lambda: self._with(texts), timeout=timeout)
        except AssertionError:
            raise AssertionError(f"Waited for {texts}:\n{self.screen()}") from None

    def _with(self, texts: tuple[str, ...]) -> str:
        screen = self.screen()
        return screen if all(text in screen for text in texts) else ""

    def press(self, *keys: str) -> None:
        self("send-keys", "-t", f"={self.name}:", *keys)
