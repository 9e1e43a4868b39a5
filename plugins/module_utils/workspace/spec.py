"""Sessions with their windows and panes: what a workspace asks for, and what a snapshot keeps."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, fields, is_dataclass, replace
from datetime import datetime, timezone
from typing import Any

from ..model import Launch

MAX_PANES = 100  # in one window


@dataclass(frozen=True)
class Line:
    """Text to type once the pane's shell is ready."""

    text: str
    enter: bool = True
    sleep_before: float = 0
    sleep_after: float = 0


@dataclass(frozen=True)
class PaneSpec:
    launch: Launch = field(default_factory=Launch)
    lines: tuple[Line, ...] = ()  # to type now
    commands: tuple[Line, ...] = ()  # those that a workspace declared for it, which a restart types again
    pending: bool = False  # they have not been typed yet
    job: str = ""  # its record
    typed: str = ""  # a program that was typed into the shell: it comes back without Enter
    unread: str = ""  # a command that could not be read exactly: it is only shown
    conversation: str = ""
    exit_code: int | None = None  # set for a pane that has exited
    focus: bool = False
    digest: str = ""  # of what a workspace declared for it
    withheld: tuple[str, ...] = ()  # variables whose values were left out
    scrollback: str = ""

    def without_secrets(self) -> PaneSpec:
        withheld = (*self.withheld, *self.launch.environment)
        return replace(self, launch=replace(self.launch, environment={}), withheld=withheld, scrollback="")


@dataclass(frozen=True)
class WindowSpec:
    panes: tuple[PaneSpec, ...]
    name: str = ""  # empty: tmux names it after its program
    index: int | None = None
    layout: str = ""
    focus: bool = False
    zoomed: bool = False
    options: dict[str, str] = field(default_factory=dict)
    options_after: dict[str, str] = field(default_factory=dict)
    key: str = ""  # by which a workspace knows it again, whatever it is called by then
    digest: str = ""


@dataclass(frozen=True)
class SessionSpec:
    name: str
    windows: tuple[WindowSpec, ...]
    start_directory: str = ""  # where later windows open
    environment: dict[str, str] = field(default_factory=dict)
    options: dict[str, str] = field(default_factory=dict)
    global_options: dict[str, str] = field(default_factory=dict)
    before_script: tuple[str, ...] = ()
    owner: str = ""  # the workspace that made it

    @property
    def panes(self) -> list[PaneSpec]:
        return [pane for window in self.windows for pane in window.panes]

    @property
    def main_pane(self) -> PaneSpec:
        window = next((window for window in self.windows if window.focus), self.windows[0])
        return next((pane for pane in window.panes if pane.focus), window.panes[0])

    @property
    def jobs(self) -> set[str]:
        return {pane.job for pane in self.panes if pane.job}

    def with_panes(self, change: Callable[[PaneSpec], PaneSpec]) -> SessionSpec:
        return replace(
            self, windows=tuple(replace(each, panes=tuple(map(change, each.panes))) for each in self.windows)
        )

    def without_secrets(self) -> SessionSpec:
        return replace(self.with_panes(PaneSpec.without_secrets), environment={})


def as_data(value: Any) -> Any:
    """For JSON, without what is empty. A pane's launch is written among the pane's own keys."""
    if is_dataclass(value):
        given = {each.name: getattr(value, each.name) for each in fields(value)}
        data = {name: as_data(each) for name, each in given.items() if each or type(each) is int}
        return {**data.pop("launch", {}), **data}
    return [as_data(each) for each in value] if isinstance(value, tuple) else value


def moment() -> str:
    """Now, exactly enough to tell what came first. Two of these compare as text."""
    return datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
