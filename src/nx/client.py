"""The entry point. Imports would cost a short command more than its play, so it runs in the controller."""

import _socket
import os
import sys

from nx.controller import protocol, services

IN_CONTROLLER = {"list", "l", "ls", "new", "attach", "a", "peek", "logs", "send", "kill", "gc", "grep", "restart"}
IN_CONTROLLER |= {"agents", "prompt", "answer", "transcript", "nodes", "snapshot", "apply", "restore", "wait", "run"}
IN_CONTROLLER |= {"submit", "move", "rename", "push", "pull"}
OWN_FILES = ("/dev/fd/", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/tty", "/proc/self/")


def main(use_controller: bool = True) -> None:
    argv = sys.argv[1:]
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # closed, so the next file to be opened would take its place
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
            os.set_inheritable(getattr(sys, name).fileno(), True)
    try:
        status = _in_controller(argv) if use_controller and _suits_controller(argv) else None
        if status is None:
            if sys.flags.no_site:  # ./nx starts Python without its packages
                os.execv(sys.executable, [sys.executable, "-P", "-m", "nx", *argv])
            from nx import cli

            status = cli.run(argv)
    except KeyboardInterrupt:
        status = 130
    os._exit(status)  # all is flushed, and tearing the interpreter down would delay a `wait` by 30 ms


def _suits_controller(argv: list[str]) -> bool:
    """A wrong guess costs only time: the controller hands back what it cannot run, and anything can run here."""
    known = not IN_CONTROLLER.isdisjoint(argv) and argv[-1] not in ("--help", "-h")
    wanted = known or "_NX_COMPLETE" in os.environ
    return wanted and protocol.warm_allowed() and not any(word.startswith(OWN_FILES) for word in argv)


def _in_controller(argv: list[str]) -> int | None:
    """The command's exit status, or None if it has not run."""
    try:
        link, worker = protocol.submit({"argv": argv})
    except OSError:
        return None
    try:
        try:
            how, value = services.attend(link, worker)
        except KeyboardInterrupt:
            return _interrupt(link, worker)
        if how == "replace":
            _replace(value)
            return 1
        return int(value) if how == "exit" else None
    except OSError:
        os.write(2, f"Error: {protocol.ENDED_EARLY}\n".encode())
        return 1
    finally:
        link.close()


def _interrupt(link: protocol.Wire, worker: int) -> int:
    """Let the command end in order. A second Ctrl-C does not wait for that."""
    try:
        link.socket.shutdown(_socket.SHUT_WR)
        how, value = services.attend(link, worker)
    except (OSError, ValueError, EOFError, TypeError):  # it may have cut a message short
        return 130
    return int(value) if how == "exit" else 130


def _replace(argv: list[str]) -> None:
    try:
        services.replace(argv)
    except OSError as error:
        os.write(2, f"Error: {argv[0]} cannot be run: {error.strerror}.\n".encode())
