"""systemd-logind, which may end a user's processes when they log out."""

from __future__ import annotations

import shlex
from dataclasses import dataclass

from .shell import Plan, Reply

_FUNCTIONS = r"""nx_logind() { [ -n "${XDG_SESSION_ID-}" ] || [ -d /run/systemd/system ]; }
nx_lingers() { nx_logind && [ "$(loginctl show-user "$(id -un)" -p Linger 2>/dev/null)" = Linger=yes ]; }"""

# Without lingering a user scope ends at the last logout, even where logind would have left the process alone.
DEFINE_USER_SCOPE = rf"""{_FUNCTIONS}
nx_in_scope() {{ XDG_RUNTIME_DIR=${{XDG_RUNTIME_DIR:-/run/user/$(id -u)}} systemd-run --user --scope --quiet "$@"; }}
nx_scope_works() {{ nx_lingers && nx_in_scope true </dev/null >/dev/null 2>&1; }}"""

# The running daemon knows its defaults, which differ between distributions. Its files are the second best.
_SURVEY = rf"""{DEFINE_USER_SCOPE}
echo "User=$(id -un)"
nx_lingers && echo Linger=yes
nx_scope_works && echo Scope=yes
nx_ask() {{
  nx_value=$(busctl get-property org.freedesktop.login1 /org/freedesktop/login1 org.freedesktop.login1.Manager "$1") &&
    echo "Bus$1=$nx_value"
}}
{{ nx_logind && nx_ask KillUserProcesses && nx_ask KillOnlyUsers && nx_ask KillExcludeUsers ||
  systemd-analyze cat-config systemd/logind.conf; }} 2>/dev/null
return 0"""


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


def survey() -> Plan[Logout]:
    return Plan(_SURVEY, _parse)


def enable_lingering() -> Plan[Logout]:
    """As the user, which most systems allow. The answer tells whether it worked."""
    enable = 'nx_logind && loginctl --no-ask-password enable-linger "$(id -un)" >/dev/null 2>&1'
    return Plan(f"{_FUNCTIONS}\n{enable}\n{_SURVEY}", _parse, changes=True, seconds=30)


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
