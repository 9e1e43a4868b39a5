"""The entry point. Imports would cost a short command more than its play, so it runs in the warm controller."""

import _signal  # type: ignore[import-not-found]
import os
import sys

from nx.engine import wire

SHORT_COMMANDS = {"list", "l", "ls", "new", "attach", "a", "peek", "logs", "send", "kill", "gc"}
SHORT_COMMANDS |= {"grep", "restart", "agents", "prompt", "nodes", "snapshot", "apply"}


def main() -> None:
    argv = sys.argv[1:]
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # closed, so the next file to be opened would take its place
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    # A wrong guess costs only time: the controller hands back what it cannot run, and anything can run here.
    short = not SHORT_COMMANDS.isdisjoint(argv) and argv[-1] not in ("--help", "-h")
    try:
        status = _in_controller(argv) if short and wire.warm_allowed() else None
        if status is None:
            from nx import cli

            status = cli.run(argv)
    except KeyboardInterrupt:
        status = 130
    os._exit(status)  # all is flushed, and tearing the interpreter down would delay a `wait` by 30 ms


def _in_controller(argv: list[str]) -> int | None:
    """The command's exit status, or None if it has not run."""
    try:
        link, worker = wire.submit({"argv": argv}, (0, 1, 2))
    except OSError:
        return None
    _signal.signal(_signal.SIGINT, lambda *_: _interrupt(worker))
    try:
        while True:
            match link.receive():
                case ["exit", int(status)]:
                    return status
                case ["hand back"]:
                    return None
                case ["call", name, arguments]:
                    from nx import terminal

                    _signal.signal(_signal.SIGINT, _signal.default_int_handler)
                    link.send(terminal.SERVICES[name](*arguments))
                    _signal.signal(_signal.SIGINT, lambda *_: _interrupt(worker))
    except OSError:
        os.write(2, f"Error: {wire.ENDED_EARLY}\n".encode())
        return 1
    finally:
        _signal.signal(_signal.SIGINT, _signal.default_int_handler)
        link.close()


def _interrupt(worker: int) -> None:
    """Let the command end in order. A second Ctrl-C does not wait for that."""
    _signal.signal(_signal.SIGINT, _signal.default_int_handler)
    os.kill(worker, _signal.SIGINT)
