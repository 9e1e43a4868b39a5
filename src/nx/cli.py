"""The command line: its commands, and the one place where an error becomes a message and an exit code."""

import importlib
import io
import os
import sys
from pathlib import Path
from typing import cast

import click

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError
from nx.fleet import Engine, Fleet
from nx.ui import output
from nx.ui.options import fleet_options
from nx.ui.terminal import Terminal

COMMANDS = sorted(path.stem for path in Path(__file__).with_name("commands").glob("[!_]*.py"))
ALIASES = {"l": "list", "ls": "list", "a": "attach"}


class _Commands(click.Group):
    """Each command is `command` in its own file, imported only when it is needed."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = ALIASES.get(cmd_name, cmd_name)
        return importlib.import_module(f"nx.commands.{name}").command if name in COMMANDS else None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(None, "--version", "-V", package_name="nexus-fleet", message="nx %(version)s")
@fleet_options
def nx() -> None:
    """tmux sessions on many machines, as if they were on one.

    A session is NODE/NAME, or just NAME where only one node has it.

    \b
    Example:
      nx new gpu1/train python train.py
      nx peek train
    """


def import_commands() -> None:
    for name in COMMANDS:
        importlib.import_module(f"nx.commands.{name}")


def run(argv: list[str], engine: Engine | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        cast(io.TextIOWrapper, stream).reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        status = _dispatch(argv, Fleet(engine, Terminal()))
        sys.stdout.flush()
        sys.stderr.flush()
        return status
    except BrokenPipeError:
        return 141
    except OSError as error:
        return output.fail(
            NexusError(f"{error.strerror}: {error.filename}" if error.filename else error.strerror or error)
        )


def _dispatch(argv: list[str], fleet: Fleet) -> int:
    try:
        if instruction := os.environ.get("_NX_COMPLETE"):
            from click.shell_completion import shell_complete

            return shell_complete(nx, {"obj": fleet}, "nx", "_NX_COMPLETE", instruction)
        with nx.make_context("nx", argv, obj=fleet) as context:
            return int(nx.invoke(context) or 0)
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except (KeyboardInterrupt, click.Abort):
        return 130
    except NexusError as error:
        return output.fail(error)
