import time

import click

from nx.controller import client
from nx.engine import scratch
from nx.ui import options, output


@click.group("controller")
def command() -> None:
    """Look at or stop the controller.

    It keeps Ansible loaded and a shell open on each node, so that commands are quick.
    It starts by itself, and leaves after 8 idle hours.

    \b
    Example:
      nx controller status
    """


@command.command()
@options.as_json
def status(as_json: bool) -> None:
    """Say whether the controller runs.

    \b
    Example:
      nx controller status --json
    """
    found = list(client.control("status"))
    if as_json:
        output.emit_json({"running": bool(found), "pid": found[0]["pid"] if found else None, "controllers": found})
        return
    for each in found:
        age = output.age(time.time() - each["started"])
        output.say(f"Controller running: pid {each['pid']}, up {age}, ansible-core {each['ansible']}, {each['socket']}")
    if not found:
        output.say("Controller not running")


@command.command()
def stop() -> None:
    """Stop the controller. Sessions, and commands that have begun, go on.

    \b
    Example:
      nx controller stop
    """
    stopped = list(client.control("stop"))
    scratch.sweep()
    output.say("Controller stopped" if stopped else "Controller not running")
