# shellcheck shell=sh
# Time limits on the node.

# SECONDS COMMAND…: prints its output and returns its status, or 124 when the time is over. Sets $nx_scratch for it,
# a private directory that is removed afterwards.
nx_within() (
  seconds=$1
  shift
  nx_scratch=$(mktemp -d) || exit 1
  exec 2>/dev/null
  trap 'rm -rf "$nx_scratch"' EXIT
  trap 'exit 1' HUP PIPE TERM
  { sleep "$seconds"; : >"$nx_scratch/late"; nx_kill_tree "$(cat "$nx_scratch/pid")"; } >/dev/null &
  watchdog=$!
  # In the foreground, since a background job ignores Ctrl-C. Into a file, since a frozen server keeps a pipe open.
  (/bin/sh -c 'echo $PPID' >"$nx_scratch/pid"; "$@"; exit) >"$nx_scratch/said" 2>&1
  status=$?
  if [ -e "$nx_scratch/late" ]; then
    wait "$watchdog"
    exit 124
  fi
  nx_kill_tree "$watchdog"
  wait "$watchdog"
  cat "$nx_scratch/said"
  exit "$status"
)

# PID: kills it and all below it. Each is stopped before its children are asked for, so that none is born unseen.
nx_kill_tree() (
  kill -STOP "$1" 2>/dev/null || exit 0
  if [ -r "/proc/$1/task/$1/children" ]; then
    children=$(cat "/proc/$1/task/"*/children 2>/dev/null)
  else
    children=$(ps -A -o pid= -o ppid= | awk -v parent="$1" '$2 == parent { print $1 }')
  fi
  for child in $children; do nx_kill_tree "$child"; done
  kill -KILL "$1" 2>/dev/null
)

# COMMAND…: repeats it until it succeeds. Fails after some seconds.
nx_await() {
  nx_await_tries=300
  until "$@"; do
    [ $((nx_await_tries -= 1)) -gt 0 ] || return 1
    sleep 0.02
  done
}
