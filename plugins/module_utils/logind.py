"""systemd-logind, which may end a user's processes when they log out."""

from __future__ import annotations

import shlex
from dataclasses import dataclass

from .shell import Plan, Reply


@dataclass(frozen=True)
class Logout:
    user: str
    kills: bool  # logind ends what this user's login started
    lingers: bool
    scope: bool  # a server can start outside the login

    @property
    def remedy(self) -> str:
        """What makes sessions outlive a logout. Empty if they do."""
        if not self.kills or self.scope:
            return ""
        if not self.lingers:
            return f"run `sudo loginctl enable-linger {shlex.quote(self.user)}` there"
        return (
            "`systemd-run --user --scope true` fails there: install dbus-user-session, "
            f"or add {self.user} to KillExcludeUsers in logind.conf"
        )


def read() -> Plan[Logout]:
    return Plan("nx_print_logout", _parse)


def enable_lingering() -> Plan[Logout]:
    """The answer tells whether it worked."""
    return Plan("nx_enable_lingering; nx_print_logout", _parse, changes=True, seconds=30)


def _parse(reply: Reply) -> Logout:
    last: dict[str, str] = {}
    users: dict[str, list[str]] = {}
    for line in reply.text.splitlines():
        key, _, value = (part.strip() for part in line.partition("="))
        last[key] = value
        if key in ("KillOnlyUsers", "KillExcludeUsers"):
            users[key] = [*users.get(key, ()), *value.split()] if value else []
        elif key in ("BusKillOnlyUsers", "BusKillExcludeUsers") and (names := value.replace('"', "").split()[2:]):
            users[key.removeprefix("Bus")] = names
    user = last.get("User", "")
    setting = last.get("BusKillUserProcesses", last.get("KillUserProcesses", "")).removeprefix("b ").lower()
    only = users.get("KillOnlyUsers")
    chosen = user in only if only else setting in ("1", "yes", "y", "true", "t", "on")
    return Logout(
        user, chosen and user not in users.get("KillExcludeUsers", ["root"]), "Linger" in last, "Scope" in last
    )
