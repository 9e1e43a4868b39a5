"""Reaching a node outside a play, by what a play with `with_endpoint=True` has returned."""

from dataclasses import dataclass

from ansible_collections.nexus.fleet.plugins.module_utils.node import Settings
from ansible_collections.nexus.fleet.plugins.plugin_utils.transport.ssh_command import SshCommand
from nx.engine.play import Result


@dataclass(frozen=True)
class Endpoint:
    command: SshCommand
    settings: Settings

    @classmethod
    def of(cls, result: Result) -> "Endpoint":
        settings: Result = {
            name: tuple(value) if isinstance(value, list) else value for name, value in result["settings"].items()
        }
        return cls(SshCommand(**result["ssh_command"]), Settings(**settings))
