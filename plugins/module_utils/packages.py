"""The package managers that can install a program."""

from __future__ import annotations

from dataclasses import dataclass

from .errors import NexusError
from .shell import Plan, Reply, call

INSTALL_SECONDS = 900


@dataclass(frozen=True)
class Manager:
    program: str
    verb: str  # for somebody who installs by hand


MANAGERS = {
    "apt": Manager("apt-get", "install"),
    "dnf": Manager("dnf", "install"),
    "apk": Manager("apk", "add"),
    "pacman": Manager("pacman", "-S"),
    "zypper": Manager("zypper", "install"),
    "homebrew": Manager("brew", "install"),
}


def detect() -> Plan[str]:
    """The manager's name, or nothing."""
    names = {manager.program: name for name, manager in MANAGERS.items()}
    return Plan("nx_print_package_managers", lambda reply: names.get(reply.text.partition("\n")[0], ""))


def install(manager: str, package: str) -> Plan[None]:
    program = MANAGERS[manager].program

    def parse(reply: Reply) -> None:
        if reply.status:
            said = "; ".join(reply.text.strip().splitlines()[-3:]) or f"status {reply.status}"
            raise NexusError(f"{program} failed: {said}")

    return Plan(call("nx_install", program, package), parse, changes=True, seconds=INSTALL_SECONDS)
