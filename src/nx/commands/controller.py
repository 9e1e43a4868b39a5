import time

import click

from nx import options, output
from nx.engine import scratch, warm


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
    found = list(warm.control("status"))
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
    stopped = list(warm.control("stop"))
    scratch.sweep()
    output.say("Controller stopped" if stopped else "Controller not running")
