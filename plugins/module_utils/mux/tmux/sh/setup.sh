# shellcheck shell=sh disable=SC2154
# The tmux that a node has, and its tmux.conf.

# Prints the program's path and its version. Fails if it is missing. Needs $nx_program.
nx_print_version() (
  path=$(command -v "$nx_program") && [ -e "$path" ] || exit
  echo "$path"
  "$nx_program" -V
)

# SECONDS ARGUMENT…: as nx_tmux, but returns 137 when the time is over. A client of another version may wait for ever.
# Needs $nx_program and $nx_socket.
nx_tmux_briefly() (
  command -v "$nx_program" >/dev/null || exit 127
  seconds=$1
  shift
  # Into a file, since the server would hold a pipe open.
  said=$(mktemp) || exit
  "$nx_program" -u -L "$nx_socket" "$@" >"$said" 2>&1 &
  client=$!
  (sleep "$seconds"; kill -9 "$client") >/dev/null 2>&1 &
  timer=$!
  wait "$client" 2>/dev/null
  status=$?
  kill "$timer" 2>/dev/null
  wait "$timer" 2>/dev/null
  cat "$said"
  rm -f "$said"
  exit "$status"
)

# FILE BYTES: prints its start. Returns 4 if it is missing.
nx_print_conf() {
  [ -e "$1" ] || return 4
  head -c "$2" "$1"
}

# SECONDS CONTENT: has a server of its own read it. Returns 5 with tmux's words if that refuses, and 6 without room.
nx_try_conf() (
  nx_tmux -V >/dev/null || exit
  cd /
  trial=$(mktemp -d /tmp/nexus-conf.XXXXXX) || exit 6
  trap 'rm -rf "$trial"' EXIT
  # The user's overrides may start things.
  printf %s "$2" | sed 's/^source-file -q .*\/tmux.local.conf$//' >"$trial/tmux.conf"
  verdict=$(nx_tmux_briefly "$1" -S "$trial/s" -f /dev/null start-server \; source-file "$trial/tmux.conf")
  status=$?
  nx_tmux -S "$trial/s" kill-server >/dev/null 2>&1
  [ "$status" != 0 ] || exit 0
  printf '%s\n' "$verdict" | sed "s|$trial/||"
  exit 5
)

# FILE CONTENT: replaces it whole, and prints the path of the old one's backup. Returns 6 if it cannot.
nx_replace_conf() (
  mkdir -p "${1%/*}" && new=$(mktemp "$1.new.XXXXXX") || exit 6
  trap 'rm -f "$new"' EXIT
  printf %s "$2" >"$new" || exit 6
  backup=
  if [ -e "$1" ]; then
    backup=$(mktemp "$1.backup-$(date -u +%Y%m%dT%H%M%SZ).XXXXXX") && cat "$1" >"$backup" || exit 6
  fi
  mv -f "$new" "$1" || exit 6
  printf %s "$backup"
)

# SECONDS SCRIPT: runs a job's script in a server of its own, with a record of its own. Prints what nx_await_launch
# does, the record's status, and the pane's last line.
nx_try_launch() (
  cd /
  trial=$(mktemp -d /tmp/nexus-login.XXXXXX) || exit 0
  trap 'nx_tmux -S "$trial/s" kill-server >/dev/null 2>&1; rm -rf "$trial"' EXIT
  : >"$trial/status"
  nx_tmux -S "$trial/s" -f /dev/null new-session -d -x 200 /bin/sh -c "$2" sh "$trial" >/dev/null 2>&1 || exit 0
  echo "verdict $(nx_await_launch "$trial" "$1")"
  cat "$trial/status"
  nx_tmux -S "$trial/s" capture-pane -p | grep . | tail -n 1
)

# Prints the files of the user's own tmux that turn exit-unattached on.
nx_print_exit_unattached() {
  grep -Els '^[^#]*exit-unattached +(on|yes|1)' /etc/tmux.conf "$HOME/.tmux.conf" \
    "${XDG_CONFIG_HOME:-$HOME/.config}/tmux/tmux.conf"
  return 0
}
