# shellcheck shell=sh disable=SC2154
# abduco. ../driver.sh has the statuses. A row is a mark, the day, a tab, the time, a tab, and the name.

# LOGIN: sets $nx_program, or returns 127.
nx_abduco_use() {
  nx_use_program abduco "$1" -v abduco-
}

# ARGUMENT…: runs abduco, and returns its status. Needs $nx_program.
nx_abduco() {
  "$nx_program" "$@"
}

# Prints a heading, and a row for each session.
nx_abduco_list() (
  export LC_ALL=C TZ=UTC0
  nx_abduco
)

# NAME: sets $nx_session to it and $nx_row to its row, or fails. abduco itself would take a path for a name.
# shellcheck disable=SC2034
nx_abduco_find() {
  nx_row=$(nx_abduco_list) || { printf '%s\n' "$nx_row"; return 1; }
  nx_session=$1
  nx_row=$(printf '%s\n' "$nx_row" | NX_NAME=$1 awk -F '\t' 'NF > 2 && $NF "" == ENVIRON["NX_NAME"]')
  [ -n "$nx_row" ] || return 3
}

# NAME SCRIPT: starts a session, or fails with abduco's words.
nx_abduco_start() {
  # Until a first connection, which a list makes, its server reads no output and so holds the command up.
  nx_abduco -n -- "$1" /bin/sh -c "$2" && nx_abduco >/dev/null
}

# NAME: prints the process id of its server, if /proc tells it.
nx_abduco_print_server() (
  heading=$(nx_abduco_list | sed -n 's/^Active sessions (on host \(.*\))$/\1/p') user=$(id -un 2>/dev/null || id -u)
  for folder in "${ABDUCO_SOCKET_DIR-}/abduco/$user" "$HOME/.abduco" "${TMPDIR-}/abduco/$user" "/tmp/abduco/$user"; do
    [ ! -S "$folder/$1@$heading" ] || { nx_print_listener "$folder/$1@$heading" abduco; break; }
  done
)

# NAME: fails unless the session has gone. abduco has no command for this: its server ends at SIGTERM.
nx_abduco_remove() (
  server=$(nx_abduco_print_server "$1")
  if [ -n "$server" ]; then
    kill "$server"
  elif ! nx_abduco_lacks "$1"; then
    echo 'abduco does not tell which process serves it, and nx cannot find that in /proc'
    exit 8
  fi
  nx_await nx_abduco_lacks "$1"
)

# NAME: returns whether it is not there.
nx_abduco_lacks() (
  nx_abduco_find "$1" >/dev/null
  [ $? = 3 ]
)

# NAME: removes a session whose command has ended. Prints `changed` if it runs again. Needs $nx_row.
nx_abduco_reap() {
  case $nx_row in
    +*) nx_abduco_remove "$1" ;;
    *) echo changed ;;
  esac
}

# NAME: becomes a client of that session. Sets $nx_session and $nx_row, and needs $nx_program.
nx_abduco_attach() {
  nx_abduco_find "$1" </dev/null >&2
  nx_exit_unless_found $?
  exec "$nx_program" -a -- "$1"
}
