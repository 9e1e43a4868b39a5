"""What nx tells the action. It is one variable, so that none of a host's own can fill in an argument."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

REQUEST = "nexus_request"


@dataclass(frozen=True)
class Request:
    arguments: dict[str, Any]  # the module's
    defaults: dict[str, Any]  # the variables that fleet.toml stands for
    named: list[str] | None  # the hosts that get a full, fresh attempt to connect; None for all
    reach: bool  # each result also says how to reach the node outside the play

    @classmethod
    def parse(cls, text: str) -> "Request":
        return cls(**json.loads(text))

    def as_text(self) -> str:
        """Ansible would walk over each value of a dictionary several times."""
        return json.dumps(vars(self))

    def names(self, host: str) -> bool:
        return self.named is None or host in self.named

    def launch_defaults(self, variable: Callable[[str], Any]) -> dict[str, Any]:
        """What a host's variables say about a new session, where the command has left it open."""
        found: dict[str, Any] = {}
        if not (self.arguments.get("command") or self.arguments.get("argv")):
            found["command"] = str(variable("nexus_default_command") or "")
        if not self.arguments.get("directory"):
            found["directory"] = str(variable("nexus_directory") or "")
        if "auto_reap" not in self.arguments:
            found["auto_reap"] = str(variable("nexus_auto_reap")).lower() in ("true", "yes", "on", "1")
        return found
