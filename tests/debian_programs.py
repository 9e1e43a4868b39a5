"""Programs that only a later Debian has, unpacked with their libraries into a folder. The system stays as it is.

python -m tests.debian_programs PACKAGE SUITE FOLDER
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


def unpacked(package: str, suite: str, folder: Path) -> Path:
    program = folder / "bin" / package
    if program.exists():
        return program
    root = folder / "root"
    root.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        for archive in _download(package, suite, Path(scratch)):
            subprocess.run(["dpkg", "-x", archive, root], check=True)
    loader = next(root.glob("usr/lib/*-linux-gnu/ld-linux*"))
    program.parent.mkdir(exist_ok=True)
    own_libraries = ["--set-interpreter", loader, "--force-rpath", "--set-rpath", loader.parent]
    subprocess.run(["patchelf", *own_libraries, root / "usr/bin" / package], check=True)
    return (root / "usr/bin" / package).replace(program)


def _download(package: str, suite: str, scratch: Path) -> list[Path]:
    """With an index of its own, in which nothing counts as installed."""
    known = subprocess.check_output(["apt-get", "update", "--print-uris"], text=True)
    mirror = re.search(r"'(\S+/debian)/dists/", known)[1]
    (scratch / "sources.list").write_text(f"deb [signed-by={KEYRING}] {mirror} {suite} main\n")
    (scratch / "status").touch()
    for name in ("lists", "archives"):
        (scratch / name / "partial").mkdir(parents=True)
    settings = {
        "Dir::Etc::sourcelist": scratch / "sources.list",
        "Dir::Etc::sourceparts": "-",
        "Dir::State::lists": scratch / "lists",
        "Dir::State::status": scratch / "status",
        "Dir::Cache": scratch,
        "Acquire::Languages": "none",
        "Debug::NoLocking": "true",
        "APT::Sandbox::User": "root",
    }
    apt = ["apt-get", "-qq", *(f"-o{name}={value}" for name, value in settings.items())]
    subprocess.run([*apt, "update"], check=True)
    subprocess.run([*apt, "install", "--download-only", "--no-install-recommends", package], check=True)
    return sorted(scratch.glob("archives/*.deb"))


if __name__ == "__main__":
    unpacked(sys.argv[1], sys.argv[2], Path(sys.argv[3]).resolve())
