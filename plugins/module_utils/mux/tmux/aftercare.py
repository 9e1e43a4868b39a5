"""What the server does for a pane by itself: keep its log, and remove it after a clean exit."""

from __future__ import annotations

from ...model import Launch
from ...shell import quote_path
from .pane import STATUS_FIELDS
from .text import word

# The server's hooks are a list, and this place in it is Nexus's.
_HOOK = "pane-died[70]"


def aftercare(target: str, launch: Launch) -> list[str]:
    if not (launch.log or launch.auto_reap):
        return []
    # Both commands below are expanded as formats, and one by strftime too. The path is safe from both as octal.
    octal = "".join(f"\\{byte:03o}" for byte in quote_path(launch.log or "/dev/null").encode())
    find_log = f"umask 077; eval \"log=$(printf '{octal}')\""
    # With the terminal held open tmux learns of the exit from SIGCHLD, and so never misses the status or the hook.
    copy = f'{find_log}; exec cat >>"$log" 3>>#{{pane_tty}}'
    # The status goes last: wait until the copy has caught up.
    finish = (
        f'{find_log}; size=; while [ "$size" != "$(wc -c <"$log")" ]; do size=$(wc -c <"$log"); sleep 0.1; done; '
        f"status=#{{pane_dead_status}}; signal={STATUS_FIELDS['signal']}; "
        'case $signal in [0-9]*) status=$((128 + signal)) ;; ?*) status="by signal $signal" ;; esac; '
        '[ -z "$(tail -c 1 "$log")" ] || echo >>"$log"; echo "[exited $status]" >>"$log"'
    )
    hook = [f"run-shell -b {word(f'({finish}) >/dev/null 2>&1; true')}"] if launch.log else []
    if launch.auto_reap:
        hook.append('if-shell -F "#{==:#{pane_dead_status},0}" kill-pane')
    return [f"pipe-pane -t {target} {word(copy)}", f"set-option -p -t {target} {_HOOK} {word(' ; '.join(hook))}"]
