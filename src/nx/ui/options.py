"""Options and arguments that several commands share."""

import functools
import re
import sys
from collections.abc import Callable
from typing import Any, TypeVar

import click

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError
from ansible_collections.nexus.fleet.plugins.module_utils.model import POLICIES, parse_duration, parse_size
from ansible_collections.nexus.fleet.plugins.module_utils.typed_input import MAX_TEXT_BYTES, check_sendable
from ansible_collections.nexus.fleet.plugins.plugin_utils.host_patterns import check_host_pattern
from nx.fleet import Fleet
from nx.listing import list_sessions

F = TypeVar("F", bound=Callable[..., Any])

# After NAME, everything is text: `nx send api rm -i x`.
TEXT_FOLLOWS = {"allow_interspersed_args": False}


def _use_inventory(context: click.Context, _: click.Parameter, sources: tuple[str, ...]) -> None:
    context.obj.sources += sources


def _be_verbose(context: click.Context, _: click.Parameter, count: int) -> None:
    context.obj.verbosity += count


def fleet_options(function: F) -> F:
    """Accepted both before and after the command's name."""
    inventory = click.option(
        *("-i", "--inventory"),
        metavar="SOURCE",
        multiple=True,
        expose_value=False,
        callback=_use_inventory,
        help="An Ansible inventory, in place of the configured fleet (or NX_INVENTORY).",
    )
    verbose = click.option(
        "-v", "--verbose", count=True, expose_value=False, callback=_be_verbose, help="Show Ansible's own output."
    )
    return inventory(verbose(function))


def fleet_command(name: str, **settings: Any) -> Callable[[Callable[..., Any]], click.Command]:
    """A command whose first argument is the fleet. It returns its exit status, or None for 0."""

    def decorate(function: Callable[..., Any]) -> click.Command:
        @functools.wraps(function)
        def settled(fleet: Fleet, /, **parameters: Any) -> Any:
            fleet.settle()
            return function(fleet, **parameters)

        return fleet_options(click.command(name, context_settings=settings)(click.pass_obj(settled)))

    return decorate


def complete_session(context: click.Context, _: click.Parameter, start: str) -> list[str]:
    try:
        addresses = [entry.address for entry in list_sessions(context.obj).entries]
    except NexusError:
        return []
    words = dict.fromkeys([*map(str, addresses), *(address.name for address in addresses if start)])
    return [word for word in words if word.startswith(start)]


def complete_node(context: click.Context, _: click.Parameter, start: str) -> list[str]:
    try:
        names = [*list_sessions(context.obj).answers, *context.obj.config.groups, "all"]
    except NexusError:
        return []
    return [name for name in names if name.startswith(start)]


def text_after_name(words: tuple[str, ...]) -> tuple[str, ...]:
    return words[1:] if words[:1] == ("--",) else words


def text_of(words: tuple[str, ...], enter: bool) -> str:
    """The words, or for a lone `-` what is on stdin."""
    if words != ("-",):
        return check_sendable(" ".join(words))
    text = check_sendable(sys.stdin.buffer.read(MAX_TEXT_BYTES + 1).decode(errors="surrogateescape"))
    return re.sub(r"\r?\n\Z", "", text) if enter else text  # the Enter stands for the last newline


def duration(text: str) -> float:
    """As an option's type."""
    return parse_duration(str(text))


def positive_duration(text: str) -> float:
    if seconds := duration(text):
        return seconds
    raise ValueError("it must be above 0")


def _size(text: str) -> str:
    return "{}x{}".format(*parse_size(text))


size = click.option("--size", metavar="COLSxROWS", type=_size, help="Until somebody attaches. Default: 200x50.")
timeout = click.option(
    "--timeout", metavar="SECONDS", type=positive_duration, help="Give up after this long: exit 124."
)
grace = click.option(
    "--grace", metavar="SECONDS", type=duration, help="The most time from SIGTERM to SIGKILL. Default: 10."
)
on = click.option(
    "--on",
    metavar="PATTERN",
    type=check_host_pattern,
    shell_complete=complete_node,
    help="The nodes: any Ansible host pattern.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
color = click.option("--color", is_flag=True, help="Keep the colours.")
variables = click.option(
    "--env", "variables", metavar="K[=V]", multiple=True, help="Set a variable; K alone passes on yours."
)
replace = click.option("--replace", is_flag=True, help="First kill whatever has that name.")
yes = click.option("-y", "--yes", is_flag=True, help="Do not ask.")
name = click.argument("name", shell_complete=complete_session)
names = click.argument("names", metavar="NAME...", nargs=-1, required=True, shell_complete=complete_session)


def launch(function: F) -> F:
    """How a session's command starts."""
    directory = click.option("-d", "--dir", "directory", metavar="DIR", help="Default: here, or a remote node's home.")
    push = click.option(
        "--push", metavar="DIR", type=click.Path(exists=True, file_okay=False), help="Start in a fresh copy of this."
    )
    log = click.option("--log", metavar="FILE", help="Also write the output and exit status to this file on the node.")
    no_record = click.option("--no-record", is_flag=True, help="Keep its output off the node's disk.")
    return directory(push(variables(log(no_record(size(function))))))


def policy(function: F) -> F:
    """For a job that its node runs again."""
    restart = click.option(
        "--restart",
        type=click.Choice(POLICIES, case_sensitive=False),
        help="Have the node run it again, with back-off, until you kill it.",
    )
    retries = click.option(
        "--retries", metavar="N", type=click.IntRange(0), help="At most so often. Alone, it means --restart on-failure."
    )
    return restart(retries(function))
