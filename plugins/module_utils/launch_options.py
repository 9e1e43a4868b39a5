"""The options that say how a command starts, for each module that starts one."""

from __future__ import annotations

from typing import Any

from .ansible_adapter import Options
from .errors import Invalid
from .model import POLICIES, Launch
from .node import Node

LAUNCH_OPTIONS: dict[str, Any] = {
    "command": {"type": "str", "default": ""},
    "argv": {"type": "list", "elements": "str", "default": []},
    "directory": {"type": "str", "default": ""},
    "environment": {"type": "dict", "default": {}},
    "log": {"type": "str", "default": ""},
    "auto_reap": {"type": "bool", "default": False},
    "size": {"type": "str", "default": "200x50"},
    "verify": {"type": "bool", "default": True},
    "restart": {"type": "str", "choices": ["never", *POLICIES]},
    "retries": {"type": "int"},
    "copy": {"type": "str", "default": ""},
}


def launch_on(node: Node, options: Options, **more: Any) -> Launch:
    directory, retries = node.path(options["directory"] or options["copy"]), options["retries"]
    policy = options["restart"] or ("on-failure" if retries else "never")
    if policy == "never" and retries:
        raise Invalid("Retries go with a restart policy, and this one is never.")
    return Launch(
        command=options["command"],
        argv=tuple(options["argv"]),
        directory=directory,
        environment=variables(options["environment"]),
        log=options["log"] and node.path(options["log"], directory),
        auto_reap=options["auto_reap"],
        restart="" if policy == "never" or retries == 0 else policy,
        retries=retries or None,
        copy=options["copy"],
        **more,
    )


def variables(given: Options) -> dict[str, str]:
    return {str(name): str(value) for name, value in given.items()}
