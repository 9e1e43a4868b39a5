"""The package managers that can install tmux."""

from __future__ import annotations

from dataclasses import dataclass

from .errors import NexusError
from .login import locate
from .shell import Plan, Reply

HOMEBREW = "homebrew"
INSTALL_SECONDS = 900
_SYSTEM_PATH = "PATH=$PATH:/usr/sbin:/sbin"


@dataclass(frozen=True)
class Manager:
    program: str
    by_hand: str
    script: str


_APT = "apt-get -q -y -o DPkg::Lock::Timeout=120 --no-install-recommends install tmux"
MANAGERS = {
    "apt": Manager(
        "apt-get",
        "apt-get install tmux",
        f"export DEBIAN_FRONTEND=noninteractive; {_APT} || {{ apt-get -q update; {_APT}; }}",
    ),
    "dnf": Manager("dnf", "dnf install tmux", "dnf -y install tmux"),
    "apk": Manager("apk", "apk add tmux", "apk add --no-cache tmux"),
    # Refreshing a database that exists, with no upgrade, can break an Arch system.
    "pacman": Manager(
        "pacman",
        "pacman -S tmux",
        "[ -e /var/lib/pacman/sync/core.db ] || pacman -Sy; pacman -S --noconfirm --needed tmux",
    ),
    "zypper": Manager("zypper", "zypper install tmux", "zypper --non-interactive install tmux"),
    HOMEBREW: Manager(
        "brew", "brew install tmux", f'{locate("nx_brew", "brew")}\nNONINTERACTIVE=1 "$nx_brew" install tmux'
    ),
}


def detect() -> Plan[str]:
    """The manager's name, or nothing. The user's own Homebrew comes first, since it needs no privilege."""
    lines = [
        locate("nx_brew", "brew"),
        f'[ "$(id -u)" != 0 ] && nx_brew=$(command -v "$nx_brew") && [ -w "${{nx_brew%/*}}" ] && echo {HOMEBREW}',
        _SYSTEM_PATH,
        *(
            f"command -v {each.program} >/dev/null && echo {name}"
            for name, each in MANAGERS.items()
            if name != HOMEBREW
        ),
    ]
    return Plan("(\n" + "\n".join(lines) + "\n) 2>/dev/null", lambda reply: reply.text.partition("\n")[0])


def install_tmux(manager: str) -> Plan[None]:
    def parse(reply: Reply) -> None:
        if reply.status:
            said = "; ".join(reply.text.strip().splitlines()[-3:]) or f"status {reply.status}"
            raise NexusError(f"{MANAGERS[manager].program} failed: {said}")

    return Plan(f"(\n{_SYSTEM_PATH}\n{MANAGERS[manager].script}\n)", parse, changes=True, seconds=INSTALL_SECONDS)
