"""What the user's ssh configuration says about a host."""

import contextlib
import fnmatch
import functools
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from ...module_utils.errors import Unreachable
from ..files import fingerprint, replace
from ..runtime import runtime_directory

WANTED = (
    *("hostname", "port", "user", "proxyjump", "proxycommand", "identityfile", "forwardagent"),
    *("controlmaster", "controlpath", "controlpersist", "serveraliveinterval", "connecttimeout", "sendenv", "files"),
)
FRESH_SECONDS = 3600  # for what no file's change reveals, such as a name that is canonicalised
FILE_CLOCK_SECONDS = 0.01  # by which a file's time may lag
_LOOKS_AROUND = re.compile(r"^\s*match\b.*\b(exec|localnetwork)\b", re.IGNORECASE | re.MULTILINE)
_INCLUDE = re.compile(r"^\s*include[\s=](.*)", re.IGNORECASE | re.MULTILINE)
LONGEST_CONTROL_PATH = (104 if sys.platform == "darwin" else 108) - 18  # ssh first binds a longer, temporary name

# These are the same for every host of a command.
_which, _fingerprint, _home = functools.cache(shutil.which), functools.cache(fingerprint), functools.cache(Path.home)
sockets_directory = functools.cache(runtime_directory)


def forget() -> None:
    """What holds for one command only."""
    for remembered in (_which, _fingerprint, _home, sockets_directory, passed_on):
        remembered.cache_clear()


def key_versions(settings: Mapping[str, str], alias: str) -> list[list[int] | None]:
    tokens = {"%": "%", "n": alias, "h": settings.get("hostname"), "p": settings.get("port"), "r": settings.get("user")}

    def expanded(path: str) -> str:
        spelled = re.sub("%(.)", lambda found: tokens.get(found[1]) or found[0], path.replace("%d", "~"))
        return os.path.expanduser(os.path.expandvars(spelled))  # noqa: PTH111 - an unknown ~user must not raise

    return [_fingerprint(expanded(path)) for path in settings.get("identityfiles", "").split("\n")]


def with_jumps(argv: Sequence[str], settings: Mapping[str, str], anew: bool = False) -> str:
    """A digest of all that the configuration says of the host and of its jump hosts."""
    file = list(argv[argv.index("-F") :][:2]) if "-F" in argv else []
    hops = re.findall(r"(?:[^,]*@)?(\[[^]]+\]|[^,:]+)[^,]*", settings.get("proxyjump", ""))
    return digest([settings["all"], *(effective([argv[0], *file, "--", hop], anew)["all"] for hop in hops)], 16)


def still_holds(argv: Sequence[str], was: str) -> bool:
    return with_jumps(argv, effective(argv, anew=True), anew=True) == was


def file_versions(files: str) -> list[list[int] | None]:
    """Of the `files` in a host's settings."""
    return [fingerprint(path) for path in files.splitlines()]


@functools.cache
def passed_on(patterns: str) -> str:
    """A digest of the agent's socket, and of the variables that SendEnv names."""
    names = {name for pattern in patterns.split() for name in fnmatch.filter(os.environ, pattern)}
    return digest([os.environ.get("SSH_AUTH_SOCK"), {name: os.environ[name] for name in sorted(names)}], 16)


def digest(value: object, length: int) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:length]


def can_hold_master(path: str) -> bool:
    """ssh gives up on a host whose ControlPath is too long, or lies in no directory."""
    return 0 < len(os.fsencode(path)) <= LONGEST_CONTROL_PATH and Path(path).parent.is_dir()


def effective(argv: Sequence[str], anew: bool = False) -> dict[str, str]:
    """`ssh -G` for `ssh OPTIONS HOST`. It costs as much as a command, so it is kept until a file of its changes.

    With `anew` the files are looked at again, although this command has done so before.
    """
    ssh_directory, version = f"{_home()}/.ssh", fingerprint if anew else _fingerprint
    cache = f"{sockets_directory()}/ssh-{digest([argv, _which(argv[0]), ssh_directory, WANTED], 16)}.json"
    with contextlib.suppress(OSError, ValueError), open(cache, "rb", buffering=0) as file:  # noqa: PTH123
        kept = json.loads(file.read())
        if time.time() < kept["until"] and all(version(path) == was for path, was in kept["files"].items()):
            return dict(kept["settings"])
    began = time.time() - FILE_CLOCK_SECONDS
    settings, files = ask(argv)
    if (folders := _included_folders(files, ssh_directory)) is not None:
        paths = (*files, *folders, f"{ssh_directory}/config", f"{ssh_directory}/nexus_config")
        watched = {path: fingerprint(path) for path in paths}
        kept = {"until": time.time() + FRESH_SECONDS, "files": watched, "settings": settings}
        with contextlib.suppress(FileNotFoundError):
            if all(Path(path).stat().st_ctime < began for path in files):  # or ssh may have read another version
                replace(Path(cache), json.dumps(kept), durable=False)
    return settings


def _included_folders(files: Sequence[str], ssh_directory: str) -> list[str] | None:
    """Where a new file would become part of the configuration. None if it depends on more than files."""
    folders = []
    for file in files:
        try:
            text = Path(file).read_text(errors="replace")
            patterns = [word for line in _INCLUDE.findall(text) for word in shlex.split(line, comments=True)]
        except (OSError, ValueError):
            return None
        start = "/etc/ssh" if file.startswith("/etc/ssh/") else ssh_directory
        folders += [str(Path(start, os.path.expanduser(pattern)).parent) for pattern in patterns]  # noqa: PTH111
        if _LOOKS_AROUND.search(text) or re.search(r"[%$]", "".join(patterns)) or re.search(r"[*?[]", "".join(folders)):
            return None
    return folders


def ask(argv: Sequence[str]) -> tuple[dict[str, str], list[str]]:
    """The settings, and the files they came from."""
    try:
        done = subprocess.run(
            [argv[0], "-G", "-v", *argv[1:]], stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=10
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Unreachable(f"ssh cannot be run: {error}") from None
    if done.returncode:
        complaints = [line for line in done.stderr.splitlines() if not line.startswith(("debug", "OpenSSH"))]
        raise Unreachable(f"ssh refuses its configuration: {'; '.join(complaints[:2])}")
    pairs = [line.partition(" ") for line in done.stdout.splitlines()]
    settings = {key: value for key, _, value in reversed(pairs) if key in WANTED}
    for plural, key in (("identityfiles", "identityfile"), ("sendenv", "sendenv")):
        settings[plural] = "\n".join(value for name, _, value in pairs if name == key)
    settings["all"] = digest([_which(argv[0]), done.stdout], 16)
    files = re.findall(r"Reading configuration data (.+)", done.stderr)
    return {**settings, "files": "\n".join(files)}, files
