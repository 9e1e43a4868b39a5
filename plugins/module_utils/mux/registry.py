"""The multiplexers by name."""

from __future__ import annotations

from ..errors import Invalid
from ..node import Settings
from .base import Multiplexer
from .tmux.multiplexer import Tmux
from .tmux.server import Server

DEFAULT = "tmux"


def multiplexer(settings: Settings, name: str = "") -> Multiplexer:
    name = name or settings.muxes[0]
    if name == DEFAULT:
        return Tmux(Server.of(settings))
    raise Invalid(f"There is no multiplexer '{name}'.")
