"""Which files a push sends."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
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
        folders = _folders(self.names)
        others = _children(self.root, folders) - folders - set(self.names)
        return b"".join(b"- /" + os.fsencode(_as_pattern(name)) + b"\0" for name in others)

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
    found = _git(directory, "rev-parse", "--show-toplevel")
    if found.returncode and b"not a git repository" not in found.stderr:
        raise _git_failure(directory, found)
    top, own = Path(os.fsdecode(found.stdout[:-1])), directory.resolve()
    if not found.returncode and (top == own or not _ignored(top, [os.path.relpath(own, top)])):
        return _listed(directory)
    with tempfile.TemporaryDirectory() as scratch:
        _git(directory, "init", "--quiet", "--bare", scratch)
        return _listed(directory, f"--git-dir={scratch}", "--work-tree=.")


def _listed(directory: Path, *repository: str) -> set[str]:
    done = _git(directory, *repository, "ls-files", "-z", "--exclude-standard", "--cached", "--others")
    if done.returncode or b"could not open directory" in done.stderr:
        raise _git_failure(directory, done)
    names, inner = set(), set[str]()
    for name in _split(done.stdout):
        path = directory / name
        if path.is_symlink() or path.is_file():
            names.add(name)
        elif (path / ".git").exists():  # a submodule, or another repository
            inner.update(f"{name.rstrip('/')}/{each}" for each in _unignored(path))
    # git passes over empty directories, where a job may expect to write.
    empty = {name for name in _children(directory, _folders(names)) - names if _is_empty(directory / name)}
    return names | inner | (empty - _ignored(directory, sorted(empty), *repository))


def _ignored(directory: Path, names: Sequence[str], *repository: str) -> set[str]:
    if not names:
        return set()
    done = _git(directory, *repository, "check-ignore", "-z", "--stdin", given=Files(directory, [*names]).listing)
    if done.returncode > 1:
        raise _git_failure(directory, done)
    return {name.removeprefix("./") for name in _split(done.stdout)}


def _folders(names: Iterable[str]) -> set[str]:
    folders = {""}
    for name in names:
        while (name := name.rpartition("/")[0]) not in folders:
            folders.add(name)
    return folders


def _children(root: Path, folders: Iterable[str]) -> set[str]:
    return {f"{folder}/{path.name}".lstrip("/") for folder in folders for path in (root / folder).iterdir()}


def _is_empty(path: Path) -> bool:
    return path.is_dir() and os.access(path, os.R_OK) and not any(path.iterdir())


def _split(printed: bytes) -> list[str]:
    return os.fsdecode(printed).split("\0")[:-1]


def _git_failure(directory: Path, done: subprocess.CompletedProcess[bytes]) -> NexusError:
    return NexusError(
        f"git cannot tell what it ignores in {directory}, so nothing was sent: {os.fsdecode(done.stderr).strip()}"
    )


def _git(directory: Path, *arguments: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    own = {
        name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    }
    return subprocess.run(
        ["git", *arguments], cwd=directory, env=own | {"LC_ALL": "C"}, input=given, capture_output=True
    )
