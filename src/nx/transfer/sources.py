"""Which files a push sends."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid, NexusError


@dataclass(frozen=True)
class Files:
    root: Path
    names: list[str]  # from there; a directory is named only if it is empty
    is_one_file: bool = False

    @cached_property
    def left_out(self) -> bytes:
        """As rules for rsync, which takes three times as long with a list of files."""
        folders = {""}
        for name in self.names:
            while (name := name.rpartition("/")[0]) not in folders:
                folders.add(name)
        kept = {*self.names, *folders}
        found = (f"{folder}/{name}".lstrip("/") for folder in folders for name in os.listdir(self.root / folder))  # noqa: PTH208
        return b"".join(b"- /" + os.fsencode(_as_pattern(name)) + b"\0" for name in found if name not in kept)

    @cached_property
    def listing(self) -> bytes:
        return b"".join(b"./" + os.fsencode(name) + b"\0" for name in self.names)


def files_to_push(source: Path, everything: bool) -> Files:
    if not source.exists():
        raise Invalid(f"{source} does not exist.")
    if not source.is_dir():
        return Files(source.absolute().parent, [source.name], is_one_file=True)
    if not (everything or shutil.which("git")):
        raise NexusError("Telling what git ignores needs git. Install it, or send all with `nx push --all`.")
    return Files(source.absolute(), sorted(_all(source) if everything else _unignored(source)))


def _as_pattern(name: str) -> str:
    """For rsync, a backslash escapes only in a pattern that has a wildcard."""
    return re.sub(r"[*?[\\]", r"\\\g<0>", name) if re.search(r"[*?[]", name) else name


def _all(directory: Path, prefix: str = "") -> Iterator[str]:
    entries = list(os.scandir(directory))
    if prefix and not entries:
        yield prefix.rstrip("/")
    for entry in entries:
        if entry.is_dir(follow_symlinks=False):
            yield from _all(Path(entry.path), f"{prefix}{entry.name}/")
        elif entry.is_symlink() or entry.is_file():
            yield prefix + entry.name


def _unignored(directory: Path) -> set[str]:
    """A directory that is in no repository, or that one ignores as a whole, goes by its own .gitignore files."""
    if _git(directory, "check-ignore", "--quiet", ".").returncode == 1:
        return _listed(directory)
    with tempfile.TemporaryDirectory() as scratch:
        _git(directory, "init", "--quiet", "--bare", scratch)
        return _listed(directory, f"--git-dir={scratch}", "--work-tree=.")


def _listed(directory: Path, *repository: str) -> set[str]:
    def ls_files(*options: str) -> set[str]:
        done = _git(directory, *repository, "ls-files", "-z", "--exclude-standard", *options)
        if done.returncode or b"could not open directory" in done.stderr:
            raise NexusError(f"git cannot list the files of {directory}: {os.fsdecode(done.stderr).strip()}")
        return set(os.fsdecode(done.stdout).split("\0")[:-1])

    names = set()
    for name in ls_files("--cached", "--others"):
        path = directory / name
        if path.is_symlink() or path.is_file():
            names.add(name)
        elif (path / ".git").exists():  # a submodule, or another repository
            names.update(f"{name.rstrip('/')}/{inner}" for inner in _unignored(path))
    # git passes over empty directories, where a job may expect to write.
    return names | {name.rstrip("/") for name in ls_files("--others", "--directory") if _is_empty(directory / name)}


def _is_empty(path: Path) -> bool:
    return path.is_dir() and not any(path.iterdir())


def _git(directory: Path, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    own = {
        name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    }
    return subprocess.run(["git", *arguments], cwd=directory, env=own | {"LC_ALL": "C"}, capture_output=True)
