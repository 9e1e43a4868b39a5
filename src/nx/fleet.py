"""The fleet as a command sees it: its configuration, and running a playbook on it."""

import json
import os
import re
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import click

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid, NexusError, from_kind
from ansible_collections.nexus.fleet.plugins.plugin_utils import fleet_file
from ansible_collections.nexus.fleet.plugins.plugin_utils.fleet_file import IMPLICIT_GROUP, LOCAL, FleetFile
from nx.engine import environment, warm, wire
from nx.engine.play import Listener, NoSuchHost, Play, Result, TaskEvent
from nx.terminal import Terminal

Engine = Callable[[Play, Listener], None]
Answers = dict[str, Result]  # a module's result for each node, in the inventory's order

NAMED_NODE_SECONDS = 10


class Fleet:
    def __init__(self, engine: Engine | None, terminal: Terminal) -> None:
        """`engine` is given inside the controller."""
        self.terminal = terminal
        self.sources: list[str] = []
        self.limit: list[str] = []  # patterns that confine every play
        self.verbosity = 0
        self.passwords: dict[str, str] = {}
        self._engine = engine

    @cached_property
    def config(self) -> FleetFile:
        return fleet_file.load(fleet_file.default_path())

    def settle(self) -> None:
        """Leave the controller if it cannot serve this command. That must happen before the command does anything."""
        try:
            Path.cwd()
        except FileNotFoundError:
            raise NexusError("The current directory no longer exists. Change to another.") from None
        if not self.config.keep_warm or self.verbosity or self._prompts:
            self.terminal.stay_in_client(for_good=not self.config.keep_warm)

    @cached_property
    def inventory(self) -> list[str]:
        sources = self.sources or [source for source in [os.environ.get("NX_INVENTORY")] if source]
        return [_located(source) for source in sources or [str(fleet_file.default_path())]]

    @property
    def is_configured(self) -> bool:
        """False when another inventory stands in for fleet.toml."""
        return self.inventory == [str(fleet_file.default_path())]

    def nodes_to_change(self, pattern: str) -> list[str]:
        """A pattern that starts or changes something leaves `local` out, unless it or the configuration names it."""
        terms = set(re.split(r"[\s,:&]+", pattern))
        named = LOCAL in terms or any(LOCAL in self.config.groups.get(term, ()) for term in terms)
        return [pattern] if named or not self.is_configured else [pattern, f"!{IMPLICIT_GROUP}"]

    def ask(self, playbook: str, on: Sequence[str], *, check: bool = False, **variables: Any) -> Answers:
        """Run a one-task playbook on the nodes that the patterns match, all from one worker."""
        events: list[TaskEvent] = []
        for pattern in on:
            check_pattern(pattern)
        self.play(playbook, events.append, check=check, on=list(on), fan_out=True, **variables)
        for event in events:
            if "error" in event.result:
                raise from_kind(event.result["error"], event.result["msg"])
            if "nodes" not in event.result:
                raise NexusError(f"Ansible failed on {event.host}: {event.result.get('msg')}")
        answers: Answers = json.loads(events[-1].result["nodes"]) if events else {}
        if not answers:
            raise NoSuchHost(",".join(pattern for pattern in on if pattern != f"!{IMPLICIT_GROUP}"))
        return answers

    def ask_named(self, playbook: str, nodes: Sequence[str], *, check: bool = False, **variables: Any) -> Answers:
        """As `ask`, of nodes that the user named. They get more time to connect."""
        seconds = max(NAMED_NODE_SECONDS, self.config.variables["nexus_connect_timeout"])
        wanted = list(dict.fromkeys(nodes))
        try:
            answers = self.ask(playbook, wanted, check=check, connect_timeout=seconds, **variables)
        except NoSuchHost as error:
            raise _outside_the_fleet(error.pattern) from None
        for node in wanted:
            if node not in answers:
                group = f"'{node}' is a group, not a node. Use --on {node}, or a glob such as '*/NAME'."
                raise Invalid(group) if set(answers) - set(wanted) else _outside_the_fleet(node)
        return {node: answers[node] for node in wanted}

    def play(
        self, playbook: str, listener: Listener, *, check: bool = False, live: bool = False, **variables: Any
    ) -> None:
        """Run any playbook; each variable gets the prefix `nexus_`. A `live` one reports each task as it ends,
        and so needs a command that has called `terminal.stay_in_client`.
        """
        given = {f"nexus_{name}": value for name, value in variables.items() if value is not None}
        play = Play(playbook, self.inventory, {**self.config.variables, **given}, check, self.limit)
        if self._engine:
            return self._engine(play, listener)
        for prompt in self._prompts:
            self.ask_password(prompt)
        if self.config.keep_warm and wire.warm_allowed() and not (live or self.verbosity or self.passwords):
            try:
                return warm.run(play, listener)
            except warm.Unavailable:
                pass
        from nx.engine import runner

        return runner.run(play, listener, self.passwords, self.verbosity)

    def ask_password(self, prompt: str) -> None:
        if prompt not in self.passwords:
            self.terminal.stay_in_client()
            self.passwords[prompt] = click.prompt(prompt, hide_input=True, err=True)

    @cached_property
    def _prompts(self) -> list[str]:
        return environment.password_prompts()


def check_pattern(pattern: str) -> str:
    """Ansible drops what it cannot read in a pattern, and takes a pattern with nothing left in it for `all`."""
    terms = [term for term in re.split(r"[\s,:]+", pattern) if term]
    if not terms or any(not term.strip("!&~") for term in terms) or re.search(r"\[[^]]*$|^[^[]*\]", pattern):
        raise Invalid(f"'{pattern}' is not a host pattern. Write one such as gpu1,gpu2 or 'gpu*' or all.")
    return pattern


def _located(source: str) -> str:
    path = Path(os.path.expanduser(source)).absolute()  # noqa: PTH111 - an unknown ~user must not raise
    if path == fleet_file.default_path() or os.path.exists(path):  # noqa: PTH110 - nor must a long host list
        return fleet_file.check_inventory(path)
    if "," in source:
        return source
    raise Invalid(f"The inventory {source} does not exist. For a list of hosts, end it with a comma: -i {source},")


def _outside_the_fleet(node: str) -> Invalid:
    return Invalid(f"'{node}' is not a node of the fleet. See `nx nodes ls`, or add it with `nx nodes add {node}`.")
