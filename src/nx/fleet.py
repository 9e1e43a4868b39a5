"""The fleet as a command sees it: its configuration, and running a playbook on it."""

import contextlib
import os
from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import click

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid, NexusError
from ansible_collections.nexus.fleet.plugins.plugin_utils import fleet_file
from ansible_collections.nexus.fleet.plugins.plugin_utils.fleet_file import FleetFile
from ansible_collections.nexus.fleet.plugins.plugin_utils.host_patterns import (
    IMPLICIT_GROUP,
    check_host_pattern,
    pattern_terms,
    patterns_to_change,
)
from ansible_collections.nexus.fleet.plugins.plugin_utils.request import REQUEST, Request
from ansible_collections.nexus.fleet.plugins.plugin_utils.transport.ansible_version import is_known
from ansible_collections.nexus.fleet.plugins.plugin_utils.transport.ssh_command import CONNECT_SECONDS
from nx.controller import client, protocol
from nx.engine import environment
from nx.engine.answers import answers_of_each, answers_of_fan_out
from nx.engine.play import Listener, NoSuchHost, Play, Result, TaskEvent
from nx.ui.terminal import Terminal

Engine = Callable[[Play, Listener], None]
Answers = dict[str, Result]  # a module's result for each node, in the inventory's order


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

    def forget_config(self) -> None:
        """For a process that serves many requests."""
        vars(self).pop("config", None)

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
        return patterns_to_change(pattern, {**self.config.groups, IMPLICIT_GROUP: []} if self.is_configured else {})

    def ask(
        self,
        playbook: str,
        on: Sequence[str],
        *,
        check: bool = False,
        patient: bool | Collection[str] = False,
        with_endpoint: bool = False,
        **arguments: Any,
    ) -> Answers:
        """Run a one-task playbook on the nodes that the patterns match, with these arguments for its module.

        A node that a pattern spells out gets a full, fresh attempt to connect. So do the `patient` ones, or all.
        """
        terms = [term for pattern in on for term in pattern_terms(check_host_pattern(pattern))]
        named = None if patient is True else [*terms, *(patient or ())]
        variables = {
            REQUEST: Request(arguments, self.config.variables, named, with_endpoint).as_text(),
            "nexus_fan_out": is_known(),
            "nexus_show_secrets": bool(arguments.get("secrets")),
        }

        def play(left_out: Collection[str]) -> list[TaskEvent]:
            events: list[TaskEvent] = []
            patterns = [*on, *(f"!{host}" for host in left_out)]
            self._run(
                Play(playbook, self.inventory, {**variables, "nexus_on": patterns}, check, self.limit), events.append
            )
            return events

        answers = answers_of_fan_out(play) if is_known() else answers_of_each(play(()))
        if not answers:
            raise NoSuchHost(",".join(pattern for pattern in on if pattern != f"!{IMPLICIT_GROUP}"))
        return answers

    def ask_named(self, playbook: str, nodes: Sequence[str], **arguments: Any) -> Answers:
        """As `ask`, of nodes that the user named."""
        wanted = list(dict.fromkeys(nodes))
        try:
            answers = self.ask(playbook, wanted, patient=True, **arguments)
        except NoSuchHost as error:
            raise _outside_the_fleet(error.pattern) from None
        for node in wanted:
            if node not in answers:
                group = f"'{node}' is a group, not a node. Use --on {node}, or a glob such as '*/NAME'."
                raise Invalid(group) if set(answers) - set(wanted) else _outside_the_fleet(node)
        return {node: answers[node] for node in wanted}

    def play_live(self, playbook: str, nodes: Sequence[str], listener: Listener) -> None:
        """Run any playbook, and report each task as it ends. The command must have called `stay_in_client`."""
        seconds = max(CONNECT_SECONDS, self.config.variables["nexus_connect_timeout"])
        variables = {**self.config.variables, "nexus_on": list(nodes), "nexus_connect_timeout": seconds}
        self._run(Play(playbook, self.inventory, variables, limit=self.limit), listener, may_be_warm=False)

    def _run(self, play: Play, listener: Listener, may_be_warm: bool = True) -> None:
        if self._engine:
            return self._engine(play, listener)
        for prompt in self._prompts:
            self.ask_password(prompt)
        is_allowed = self.config.keep_warm and protocol.warm_allowed() and is_known()
        if may_be_warm and is_allowed and not (self.verbosity or self.passwords):
            with contextlib.suppress(client.Unavailable):
                return client.run(play, listener)
        from nx.engine import runner

        return runner.run(play, listener, self.passwords, self.verbosity)

    def ask_password(self, prompt: str) -> None:
        if prompt not in self.passwords:
            self.terminal.stay_in_client()
            self.passwords[prompt] = click.prompt(prompt, hide_input=True, err=True)

    @cached_property
    def _prompts(self) -> list[str]:
        return environment.password_prompts()


def _located(source: str) -> str:
    path = Path(os.path.expanduser(source)).absolute()  # noqa: PTH111 - an unknown ~user must not raise
    if path == fleet_file.default_path() or os.path.exists(path):  # noqa: PTH110 - nor must a long host list
        return fleet_file.check_inventory(path)
    if "," in source:
        return source
    raise Invalid(f"The inventory {source} does not exist. For a list of hosts, end it with a comma: -i {source},")


def _outside_the_fleet(node: str) -> Invalid:
    return Invalid(f"'{node}' is not a node of the fleet. See `nx nodes ls`, or add it with `nx nodes add {node}`.")
