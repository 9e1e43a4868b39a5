"""Run the tests on other versions: python -m tests.versions [--core] [NAME…] [-- PYTEST OPTIONS]

tmux and Python come from conda-forge, so this needs micromamba, and the newest tmux from Debian's coming releases,
which needs patchelf. Everything goes under .venv/versions.
"""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.debian_programs import unpacked

ROOT = Path(__file__).resolve().parent.parent
STORE = ROOT / ".venv/versions"
TEST_TOOLS = ["pytest", "pytest-timeout", "pytest-xdist", "hypothesis", "pexpect", "tmuxp"]
CORE = ["-m", "core", "-k", "not runner or test_list or test_send"]  # ansible-runner takes a second for each command
# tmux, Python, ansible-core. None is what the development environment has.
VERSIONS = {
    "oldest": ("3.1", "3.11", "ansible-core>=2.18,<2.19"),
    "tmux-3.3a": ("3.3a", None, None),
    "tmux-3.4": ("3.4", None, None),
    "tmux-3.6a": ("3.6a", None, None),
    "tmux-testing": ("testing", None, None),
    "newest": ("unstable", "3.13", "ansible-core"),
}


def conda(package: str, version: str) -> Path:
    program = STORE / f"{package}-{version}/bin/{package}"
    if not program.exists():
        where = ["--prefix", program.parents[1], "--channel", "conda-forge"]
        subprocess.run(["micromamba", "create", "--quiet", "--yes", *where, f"{package}={version}"], check=True)
    return program


def find_tmux(version: str) -> Path:
    if version in ("testing", "unstable"):
        return unpacked("tmux", version, STORE / f"tmux-{version}")
    installed = shutil.which("tmux")
    if installed and subprocess.check_output([installed, "-V"], text=True).split()[1] == version:
        return Path(installed)
    return conda("tmux", version)


def find_python(name: str, version: str | None, ansible: str | None) -> Path:
    if not (version and ansible):
        return Path(sys.executable)
    base = sys.executable if sys.version.startswith(f"{version}.") else conda("python", version)
    python = STORE / name / "bin/python"
    if not python.exists():
        subprocess.run([base, "-m", "venv", "--without-pip", STORE / name], check=True)
    uv = [Path(sys.executable).with_name("uv"), "pip", "install", "--quiet", "--compile-bytecode"]
    wanted = [ansible, *TEST_TOOLS, "--editable", f"{ROOT}[notify,mcp]"]
    subprocess.run([*uv, "--python", python, "--upgrade", *wanted], check=True)
    return python


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--core", action="store_true", help="only the short subset")
    parser.add_argument("--install", action="store_true", help="only install them")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(VERSIONS))
    own, _, options = " ".join(sys.argv[1:]).partition("-- ")
    args = parser.parse_args(own.split())
    failed = []
    for name in args.names or VERSIONS:
        tmux, python, ansible = VERSIONS[name]
        environment = {**os.environ, "NX_TEST_TMUX": str(find_tmux(tmux))}
        interpreter = find_python(name, python, ansible)
        if args.install:
            continue
        print(
            f"== {name}: tmux {tmux}, Python {python or 'as locked'}, {ansible or 'ansible-core as locked'}", flush=True
        )
        chosen = [*(CORE if args.core else ["-m", "not tooling"]), *options.split()]
        if subprocess.run(
            [interpreter, "-m", "pytest", "-q", "-n", "4", "--dist", "worksteal", *chosen], env=environment, cwd=ROOT
        ).returncode:
            failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
