"""The node's tmux.conf: reading it, replacing it with one that tmux has accepted, and reloading it."""

from __future__ import annotations

from ...errors import Invalid, NexusError
from ...shell import Plan, Reply, quote, quote_path
from .health import DEFINE_BRIEFLY, PATIENCE_SECONDS, trouble
from .server import Server

DIRECTORY = ".config/nexus"
PATH = f"~/{DIRECTORY}/tmux.conf"
OVERRIDES = "tmux.local.conf"
MAX_BYTES = 1 << 20
_ABSENT, _REFUSED, _UNWRITABLE = 4, 5, 6

# The trial has a server of its own. It leaves out the user's overrides, which may start things.
_REPLACE = rf"""{DEFINE_BRIEFLY}
nx_replace() (
  nx_tmux -V >/dev/null || exit
  cd /
  nx_conf={quote_path(PATH)}
  nx_trial=$(mktemp -d /tmp/nexus-conf.XXXXXX) || exit {_UNWRITABLE}
  nx_new=
  trap 'rm -rf "$nx_trial" "$nx_new"' EXIT
  printf %s "$1" | sed 's/^source-file -q .*\/{OVERRIDES}$//' >"$nx_trial/tmux.conf"
  nx_verdict=$(nx_briefly -S "$nx_trial/s" -f /dev/null start-server \; source-file "$nx_trial/tmux.conf")
  nx_status=$?
  nx_tmux -S "$nx_trial/s" kill-server >/dev/null 2>&1
  [ "$nx_status" = 0 ] || {{ printf '%s\n' "$nx_verdict" | sed "s|$nx_trial/||"; exit {_REFUSED}; }}
  mkdir -p "${{nx_conf%/*}}" && nx_new=$(mktemp "$nx_conf.new.XXXXXX") &&
    printf %s "$1" >"$nx_new" || exit {_UNWRITABLE}
  nx_backup=
  if [ -e "$nx_conf" ]; then
    nx_backup=$(mktemp "$nx_conf.backup-$(date -u +%Y%m%dT%H%M%SZ).XXXXXX") || exit {_UNWRITABLE}
    cat "$nx_conf" >"$nx_backup" || exit {_UNWRITABLE}
  fi
  mv -f "$nx_new" "$nx_conf" || exit {_UNWRITABLE}
  printf %s "$nx_backup"
)"""


def read(server: Server) -> Plan[str | None]:
    """None if there is no file."""

    def parse(reply: Reply) -> str | None:
        if reply.status not in (0, _ABSENT):
            raise NexusError(f"{PATH} cannot be read: {reply.text.strip().rpartition(': ')[2]}")
        return None if reply.status else reply.text

    path = quote_path(PATH)
    return Plan(f"[ -e {path} ] || return {_ABSENT}\nhead -c {MAX_BYTES + 1} {path}", parse, server.setup)


def replace(server: Server, content: str) -> Plan[str]:
    """The path of the old file's backup, if there was a file."""
    if len(content.encode()) > MAX_BYTES:
        raise Invalid(f"The new tmux.conf is larger than {MAX_BYTES >> 20} MiB.")

    def parse(reply: Reply) -> str:
        said = "; ".join(reply.text.strip().splitlines())
        if reply.status == _REFUSED:
            raise NexusError(f"tmux refuses the new tmux.conf, so nothing was changed: {said or 'it did not finish'}")
        if reply.status == _UNWRITABLE:
            raise NexusError(f"{PATH} cannot be written: {said}")
        return server.checked(reply)

    return Plan(f"{_REPLACE}\nnx_replace {quote(content)}", parse, server.setup, changes=True, seconds=PATIENCE_SECONDS)


def reload(server: Server) -> Plan[tuple[bool, str]]:
    """Whether a live server took the file, and what went wrong. It starts no server."""
    script = f'{DEFINE_BRIEFLY}\nnx_briefly -L "$nx_socket" source-file {quote_path(PATH)}'
    return Plan(
        script, lambda reply: (reply.status == 0, trouble(reply)), server.setup, changes=True, seconds=PATIENCE_SECONDS
    )
