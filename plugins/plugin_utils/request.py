"""What nx tells the action. It is one variable, so that none of a host's own can fill in an argument."""

import json
from dataclasses import dataclass
from typing import Any

REQUEST = "nexus_request"


@dataclass(frozen=True)
class Request:
    arguments: dict[str, Any]  # the module's
    defaults: dict[str, Any]  # the variables that fleet.toml stands for
    named: list[str] | None  # the hosts that get a full, fresh attempt to connect; None for all
    with_endpoint: bool  # each result also says how to reach the node outside the play

    @classmethod
    def parse(cls, text: str) -> "Request":
        return cls(**json.loads(text))

    def as_text(self) -> str:
        """Ansible would walk over each value of a dictionary several times."""
        return json.dumps(vars(self))

    def names(self, host: str) -> bool:
        return self.named is None or host in self.named
