"""What makes a test node a home as people keep it, or another system."""

import os
import shutil
import subprocess
from pathlib import Path

from tests.support.programs import program, write_script

NOISE = "Welcome to the cluster"
# In the manner of each tool's installer: at the end of .bashrc, and so after Debian's return for scripts.
_ADDITIONS = """
export NVM_DIR="$HOME/.nvm"
[ -s "$NVM_DIR/nvm.sh" ] && . "$NVM_DIR/nvm.sh"
eval "$("$HOME/conda/bin/conda" shell.bash hook)"
. "$HOME/lmod/init/bash"
alias ll='ls -l' rm='rm -i'
"""
_NVM = """nvm() { case $1 in +(use|switch)) PATH=$NVM_DIR/versions/$2/bin:$PATH ;; esac; }
nvm use v22
"""
_CONDA = """cat <<'END'
export CONDA_DEFAULT_ENV=base PATH=$HOME/conda/bin:$PATH
conda() { [ "$1" = activate ] && export CONDA_DEFAULT_ENV=$2; }
END"""
_LMOD = """module() { export LOADEDMODULES=$2; }
export -f module
export MODULEPATH=$HOME/lmod/modules
"""


def live_in(home: Path) -> None:
    """Debian's stock files with nvm, conda and Lmod, behind a profile that is noisy and slow."""
    noise = f"echo '{NOISE}'; echo 'quota: 91%' >&2; sleep 0.1; umask 027; ulimit -S -n 1000\n"
    with (home / ".profile").open("a") as profile:
        profile.write(noise + Path("/etc/skel/.profile").read_text())
    (home / ".bashrc").write_text(Path("/etc/skel/.bashrc").read_text() + _ADDITIONS)
    write_script(home / ".nvm/nvm.sh", f"shopt -s extglob\n{_NVM}")
    for version in ("v20", "v22"):
        write_script(home / f".nvm/versions/{version}/bin/node", f"echo {version}")
    write_script(home / "conda/bin/conda", _CONDA)
    write_script(home / "lmod/init/bash", _LMOD)


def link_busybox(folder: Path) -> None:
    folder.mkdir()
    for applet in subprocess.check_output([program("busybox"), "--list"], text=True).split():
        (folder / applet).symlink_to(program("busybox"))


def link_like_bsd(folder: Path, tools: Path, proc: Path) -> None:
    """The one true awk, and a `ps` that works although /proc is hidden, as it does there."""
    shutil.copytree(tools, folder, symlinks=True, ignore=shutil.ignore_patterns("awk", "ps"))
    (folder / "awk").symlink_to(program("original-awk"))
    listing = f"""mount --bind {proc} /proc && exec {program("ps")} "$@" """
    write_script(folder / "ps", f"""exec unshare --mount /bin/sh -c '{listing}' ps "$@" """)


def hiding_proc(proc: Path) -> str:
    """The commands that move /proc away, but for what /dev/stdin and its kin lead to."""
    proc.mkdir()
    hide = f"mount --rbind /proc {proc} && mount -t tmpfs none /proc"
    return f"{hide} && mkdir /proc/self && ln -s {proc}/self/fd /proc/self/fd"


def start_dropbear(root: Path, home: Path, port: int, command: Path, pid_file: Path) -> str:
    """Its host key. It knows no home but that of /etc/passwd, so it gets its own."""
    key, passwd = home.with_suffix(".key"), home.with_suffix(".passwd")
    made = subprocess.check_output([program("dropbearkey"), "-t", "ed25519", "-f", key], text=True)
    (home / ".ssh").mkdir(mode=0o700)
    shutil.copy(root / "id.pub", home / ".ssh/authorized_keys")
    passwd.write_text(f"root:x:{os.getuid()}:0::{home}:/bin/sh\n")
    server = [program("dropbear"), "-s", "-m", "-r", key, "-p", f"127.0.0.1:{port}", "-P", pid_file, "-c", command]
    swap = f'mount --bind {passwd} /etc/passwd && exec "$@"'
    subprocess.run(["unshare", "--mount", "sh", "-c", swap, "sh", *server], check=True, stdin=subprocess.DEVNULL)
    return next(line for line in made.splitlines() if line.startswith("ssh-ed25519"))
