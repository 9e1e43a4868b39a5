"""What the server does for a pane by itself: keep its log, and remove it after a clean exit."""

from __future__ import annotations

from ...model import Launch
from ...shell import quote_path
from .pane import STATUS_FIELDS
from .supervisor import ENDED
from .text import word

# A pane's hooks are a list, and this place in it is Nexus's.
_HOOK = "pane-died[70]"


def aftercare(target: str, launch: Launch) -> list[str]:
    commands, hook = [], [f"wait-for -S {ENDED}"]
    if launch.log:
        copy, finish = _log_scripts(launch.log)
        commands.append(f"pipe-pane -t {target} {word(copy)}")
        hook.append(f"run-shell -b {word(finish)}")
    if launch.auto_reap:
        hook.append('if-shell -F "#{==:#{pane_dead_status},0}" kill-pane')
    if len(hook) > 1:
        commands.append(f"set-option -p -t {target} {_HOOK} {word(' ; '.join(hook))}")
    return commands


def _log_scripts(path: str) -> tuple[str, str]:
    # Both are expanded as formats, and the first by strftime too. As octal, the path is safe from that.
    octal = "".join(f"\\{byte:03o}" for byte in quote_path(path).encode())
    find_log = f"umask 077; eval \"log=$(printf '{octal}')\""
    # The status goes last, so wait until the copy has caught up.
    finish = (
        f'{find_log}; size=; while [ "$size" != "$(wc -c <"$log")" ]; do size=$(wc -c <"$log"); sleep 0.05; done; '
        f"status=#{{pane_dead_status}}; signal={STATUS_FIELDS['signal']}; "
        'case $signal in [0-9]*) status=$((128 + signal)) ;; ?*) status="by signal $signal" ;; esac; '
        '[ -z "$(tail -c 1 "$log")" ] || echo >>"$log"; echo "[exited $status]" >>"$log"'
    )
    return f'{find_log}; exec cat >>"$log"', f"({finish}) >/dev/null 2>&1; true"
