# shellcheck shell=sh
# The supervisor's last steps, in a shell of their own.

# STATUS PATIENCE RECORD LOG AUTO-REAP: exits with the status.
# On Linux tmux closes a pane as soon as its process ends, and drops what it has not read yet. So this closes the
# terminal, and leaves only when tmux has read to the end and hung up.
nx_leave() {
  nx_hung_up=''
  sleep "$2" >/dev/null 2>&1 &
  trap 'nx_hung_up=yes; kill $! 2>/dev/null' HUP
  exec </dev/null >/dev/null 2>&1
  [ -n "$nx_hung_up" ] || wait
  trap '' HUP
  [ -z "$4" ] || nx_end_log "$4" "$1" "$3"
  if [ -n "$5" ]; then
    [ -z "$3" ] || nx_retire "${3%/*}" reaped "${3##*/}"
    nx_own_tmux kill-pane -t "$TMUX_PANE"
  fi
  exit "$1"
}

# LOG STATUS RECORD: appends the status. An end mark would show in the log, so it waits until the files stop growing.
nx_end_log() (
  before='' calm=0 tries=100
  while [ "$calm" -lt 3 ] && [ $((tries -= 1)) -gt 0 ]; do
    sleep 0.03
    now=$(ls -lnL "$1" ${3:+"$3"})
    if [ "$now" = "$before" ]; then calm=$((calm + 1)); else calm=0; fi
    before=$now
  done
  [ ! -f "$1" ] || [ -z "$(tail -c 1 "$1")" ] || echo >>"$1"
  echo "[exited $2]" >>"$1"
)
