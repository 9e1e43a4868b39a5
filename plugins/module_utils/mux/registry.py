"""The multiplexers by name."""

from __future__ import annotations

import difflib
from collections.abc import Callable

from ..errors import Invalid
from ..node import Settings
from .abduco.multiplexer import Abduco
from .base import Multiplexer
from .screen.multiplexer import GnuScreen
from .tmux.multiplexer import NexusServer, Tmux
from .tmux.server import Server
from .tmux.sockets import users_server
from .zellij.multiplexer import Zellij

__all__ = ["DEFAULT", "KNOWN", "NexusServer", "multiplexer", "nexus_server"]

DEFAULT = "tmux"


def nexus_server(settings: Settings) -> NexusServer:
    return NexusServer(Server.of(settings))


KNOWN: dict[str, Callable[[Settings], Multiplexer]] = {
    DEFAULT: nexus_server,
    GnuScreen.name: GnuScreen,
    Zellij.name: Zellij,
    Abduco.name: Abduco,
}


def multiplexer(settings: Settings, name: str = "") -> Multiplexer:
    name = name or settings.muxes[0]
    kind, at, socket = name.partition("@")
    if at and kind == DEFAULT:
        return Tmux(users_server(Server.of(settings), socket))
    if name in KNOWN:
        return KNOWN[name](settings)
    near = difflib.get_close_matches(name.lower(), KNOWN, 1)
    advice = f"Did you mean {near[0]}?" if near else f"Choose from {', '.join(KNOWN)} and {DEFAULT}@SOCKET."
    raise Invalid(f"There is no multiplexer '{name}'. {advice}")
