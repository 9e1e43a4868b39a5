"""`nx doctor`: what is known of this machine and of each node, as findings with their fixes."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass

from ansible_collections.nexus.fleet.plugins.module_utils.errors import (
    LoginNeedsPerson,
    NexusError,
    ShellReplaced,
    Unreachable,
    from_data,
)
from ansible_collections.nexus.fleet.plugins.plugin_utils import fleet_file
from nx.engine.play import NoSuchHost, Result
from nx.fleet import Fleet
from nx.listing import node_failed

OK, WARNING, PROBLEM = "ok", "warning", "problem"
_TOPICS = ["tmux", "conf", "server", "account", "charset", "logout", "missing_tools", "start_up", "exit_unattached"]


@dataclass(frozen=True)
class Finding:
    node: str | None  # None: nx's own set-up
    check: str
    status: str
    message: str
    fix: str | None = None


def examine(fleet: Fleet, pattern: str) -> Iterator[Finding]:
    yield _ssh()
    try:
        answers = fleet.ask("nodes", [pattern], gather=_TOPICS, patient=True, with_endpoint=True)
    except NoSuchHost:
        raise
    except NexusError as error:
        yield Finding(
            None, "configuration", PROBLEM, " ".join(str(error).split()), "Correct it, and run `nx doctor` again."
        )
        return
    unwritten = fleet.is_configured and not os.path.lexists(fleet_file.default_path())
    where = "no fleet.toml yet, so the fleet is this machine" if unwritten else ", ".join(fleet.inventory)
    yield Finding(None, "configuration", OK, where)
    for node, result in answers.items():
        yield from _node(node, result)


def _ssh() -> Finding:
    if not (path := shutil.which("ssh")):
        return Finding(None, "ssh", PROBLEM, "ssh is not on the PATH", "Install the OpenSSH client.")
    try:
        version, settings = (
            subprocess.run([path, *words], stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=10)
            for words in (["-V"], ["-G", "localhost"])
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return Finding(None, "ssh", PROBLEM, str(error), "Find out why `ssh -G localhost` does not finish.")
    if settings.returncode:
        return Finding(None, "ssh", PROBLEM, "; ".join(settings.stderr.splitlines()[:2]), "Correct your ssh config.")
    return Finding(None, "ssh", OK, f"{version.stderr.strip().partition(',')[0]} at {path}")


def _node(node: str, result: Result) -> Iterator[Finding]:
    if node_failed(result):
        yield _failure(node, result)
        return
    yield Finding(node, "login", OK, f"as {result['account']['user']}")
    tmux = result["tmux"]
    if tmux["problem"]:
        install = (
            "Install tmux 3.0 or later" if tmux["path"] or result["settings"]["tmux"] else f"Run `nx nodes add {node}`"
        )
        yield Finding(node, "tmux", PROBLEM, tmux["problem"], f"{install}, or name the binary in nexus_tmux.")
    else:
        yield Finding(node, "tmux", OK, f"{tmux['version']} at {tmux['path']}")
        if not result["missing_tools"]:  # without them a healthy server seems stopped
            yield _server(node, result)
            yield _start_up(node, result["start_up"])
    if files := result["exit_unattached"]:
        message = f"{files[0]} turns exit-unattached on, so `new` refuses to start sessions on that server"
        yield Finding(node, "own tmux", WARNING, message, "Remove that line, or use the nexus server.")
    yield _tools(node, result["missing_tools"])
    yield _locale(node, result["charset"])
    if result["conf"] == "ok":
        yield Finding(node, "tmux.conf", OK, "as the template says")
    else:
        said = "[DRIFT] it differs from the template" if result["conf"] == "drift" else "[MISSING] it was never pushed"
        yield Finding(node, "tmux.conf", WARNING, said, f"Run `nx nodes sync {node}`.")
    yield _logout(node, result["logout"])


def _failure(node: str, result: Result) -> Finding:
    error = from_data(result)
    if isinstance(error, LoginNeedsPerson | ShellReplaced):
        reason, _, fix = str(error).partition("; ")
        return Finding(node, "login", PROBLEM, reason, f"{fix[0].upper()}{fix[1:]}.")
    if isinstance(error, Unreachable):
        fix = f"Check that it is up, and its address and port. `nx nodes connect {node}` shows ssh's own message."
        return Finding(node, "login", PROBLEM, str(error), fix)
    return Finding(node, "settings", PROBLEM, str(error), f"Correct that, and run `nx doctor {node}` again.")


def _tools(node: str, missing: list[str]) -> Finding:
    if not missing:
        return Finding(node, "utilities", OK, "all that nx needs")
    fix = "Install them, on the PATH that `ssh NODE COMMAND` gets. coreutils, procps or BusyBox have most."
    return Finding(node, "utilities", PROBLEM, f"missing: {', '.join(missing)}", fix)


def _server(node: str, result: Result) -> Finding:
    server, version = result["server"], result["tmux"]["version"]
    restart = f"end the server there with `tmux -L {shlex.quote(result['settings']['socket'])} kill-server`"
    if server["problem"]:
        message = f"{server['problem']}; tmux was probably upgraded to {version} under it, or it is stopped"
        fix = f"Its sessions were not touched. Point nexus_tmux at the old binary until they are done, then {restart}."
        return Finding(node, "server", PROBLEM, message, fix)
    if server["running"] and server["version"] and server["version"] != version:
        message = (
            f"the running server is tmux {server['version']}, but the installed one is {version}; attaching may fail"
        )
        return Finding(node, "server", WARNING, message, f"When its sessions are done, {restart}.")
    return Finding(
        node, "server", OK, "running" if server["running"] else "not running; it starts with the first session"
    )


def _start_up(node: str, found: Result) -> Finding:
    fix = 'Have the start-up files there skip that step for nx: `[ -n "$NX_LOGIN" ] || STEP`.'
    if found["state"] == "asks":
        return Finding(node, "start-up", PROBLEM, f"each job would wait for an answer to '{found['question']}'", fix)
    if found["state"] == "ends":
        return Finding(node, "start-up", PROBLEM, "a login ends before its prompt, so jobs lack what it sets up", fix)
    if found["state"] == "slow":
        return Finding(node, "start-up", WARNING, "a login is very slow or hangs, and each job waits for one", fix)
    return Finding(node, "start-up", OK, "a job gets what a prompt has")


def _locale(node: str, charset: str) -> Finding:
    if charset.lower().replace("-", "") == "utf8":
        return Finding(node, "locale", OK, "UTF-8")
    message = f"{charset}, not UTF-8, so programs in sessions may garble text"
    return Finding(node, "locale", WARNING, message, "Put `export LANG=C.UTF-8` in the login profile there.")


def _logout(node: str, logout: Result) -> Finding:
    if remedy := logout["remedy"]:
        return Finding(
            node, "logout", PROBLEM, "systemd ends the sessions at logout", f"{remedy[0].upper()}{remedy[1:]}."
        )
    scoped = "systemd ends a login's processes, so a new server starts in a user scope"
    return Finding(node, "logout", OK, scoped if logout["kills"] else "sessions outlive it")
