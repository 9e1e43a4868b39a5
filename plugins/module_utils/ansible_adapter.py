"""Ansible's edge: options in, result dictionaries out. The action plugin and the modules share it."""

from __future__ import annotations

import inspect
import os
import subprocess
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from ansible.module_utils.basic import AnsibleModule

from . import advice, shell_library
from .errors import Invalid, NexusError, Stalled, Unreachable
from .model import Target
from .node import Node, Settings
from .operations.outcome import Outcome
from .shell import ShellOutput

T = TypeVar("T")
Options = Mapping[str, Any]
Result = dict[str, Any]
Operation = Callable[[Node, Options, bool], Result]

SHELL_LIBRARY = "shell_library"  # the option that the action adds under `async`
NODE_OPTIONS: dict[str, Any] = {
    "socket": {"type": "str"},
    "tmux": {"type": "str"},
    "muxes": {"type": "list", "elements": "str"},
    "record": {"type": "bool"},
    "records_dir": {"type": "str"},
    "job_output_mib": {"type": "int"},
    "node_output_mib": {"type": "int"},
    "history_days": {"type": "int"},
    "slots": {"type": "int"},
    "gpus": {"type": "list", "elements": "str"},
}
TARGET_OPTIONS: dict[str, Any] = {
    "name": {"type": "str", "default": ""},
    "mux": {"type": "str", "default": ""},
    "targets": {
        "type": "list",
        "elements": "dict",
        "default": [],
        "options": {
            "node": {"type": "str", "default": ""},
            "name": {"type": "str", "required": True},
            "mux": {"type": "str", "default": ""},
        },
    },
}


def settings(options: Options, remote: bool) -> Settings:
    given = {name: options[name] for name in NODE_OPTIONS if options.get(name) not in (None, "", [])}
    if "muxes" in given:
        given["muxes"] = tuple(dict.fromkeys(name.strip() for name in given["muxes"]))
    given["gpus"] = tuple(gpu.replace(" ", "") for gpu in given.get("gpus", ()))
    return Settings(**given, remote=remote)


def from_options(kind: Callable[..., T], options: Options) -> T:
    """A dataclass, from the options that are named as its fields. One that is not given leaves the field's default."""
    names = inspect.signature(kind).parameters
    return kind(**{name: options[name] for name in names if options.get(name) is not None})


def targets(options: Options) -> list[Target]:
    """The sessions that the options name. The action plugin has left out the other nodes' targets."""
    if options["name"] and options["targets"]:
        raise Invalid("Give a name or targets, not both.")
    found = [Target(each["name"], each["mux"]) for each in options["targets"] or [options]]
    if not all(target.name for target in found):
        raise Invalid("No session is named.")
    return found


def report(outcome: Outcome[T], changed: bool, describe: Callable[[T], Result] = lambda _: {}) -> Result:
    result: Result = {
        "changed": changed,
        "sessions": [{**vars(target), **describe(value)} for target, value in outcome.done.items()],
    }
    failures = [{**vars(target), **error.as_data()} for target, error in outcome.failed.items()]
    if failures:
        message = "; ".join(f"{each['name']}: {each['msg']}" for each in failures)
        result.update(failed=True, error=failures[0]["error"], msg=message, failures=failures)
    return result


def difference(added: Iterable[Target] = (), removed: Iterable[Target] = ()) -> Result:
    return {
        side: "".join(f"session {target.name}\n" for target in sessions)
        for side, sessions in (("before", removed), ("after", added))
    }


def unanswered(failed: Mapping[str, NexusError]) -> list[Result]:
    return [{"mux": mux, **error.as_data()} for mux, error in failed.items()]


def failure(error: NexusError) -> Result:
    state = "unreachable" if isinstance(error, Unreachable) else "failed"
    return {"changed": False, state: True, **error.as_data()}


class _OwnShell:
    """For a module that runs on the node itself."""

    def run(self, script: str, seconds: float, *, changes: bool = False, fresh_login: bool = False) -> ShellOutput:
        try:
            whole = shell_library.with_functions(script).encode()
            done = subprocess.run(["/bin/sh"], input=whole, capture_output=True, timeout=seconds, check=False)
        except subprocess.TimeoutExpired:
            raise Stalled(f"no answer in {seconds:.0f} s") from None
        return ShellOutput(done.returncode, done.stdout, done.stderr.decode(errors="replace"))


class _QuietModule(AnsibleModule):
    def log(self, msg: str, log_args: Any = None) -> None:
        """Keep the user's text out of syslog. no_log would do that too, but would also blank it in the result."""


def run_module(argument_spec: Options, operation: Operation) -> None:
    module = _QuietModule(argument_spec={**argument_spec, SHELL_LIBRARY: {"type": "dict"}}, supports_check_mode=True)
    shell_library.adopt(module.params.pop(SHELL_LIBRARY) or {})
    advice.use_door(advice.PLAYBOOK)
    try:
        node = Node(os.uname().nodename, _OwnShell(), settings(module.params, remote="SSH_CONNECTION" in os.environ))
        result = operation(node, module.params, module.check_mode)
    except NexusError as error:
        result = failure(error)
    for warning in result.pop("warnings", ()):
        module.warn(warning)
    if result.pop("failed", False) or result.pop("unreachable", False):
        module.fail_json(**result)
    module.exit_json(**result)
