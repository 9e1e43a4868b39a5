# shellcheck shell=sh disable=SC2154
# zellij. ../driver.sh has the statuses.

# LOGIN: sets $nx_program, or returns 127.
nx_zellij_use() {
  nx_use_program zellij "$1" --version 'zellij ' || return
  unset ZELLIJ ZELLIJ_SESSION_NAME ZELLIJ_PANE_ID
}

# ARGUMENT…: runs zellij, and returns its status. Needs $nx_program.
nx_zellij() {
  "$nx_program" "$@"
}

# Prints zellij's list of sessions, which may be empty. Fails with its words.
nx_zellij_print_sessions() (
  answer=$(nx_zellij list-sessions --no-formatting 2>&1)
  status=$?
  case $answer in 'No active zellij sessions'*) exit 0 ;; esac
  printf '%s\n' "$answer"
  [ "$status" = 0 ]
)

# NAME KEY: prints the highest value of that key, from what the session's server notes about itself.
nx_zellij_print_note() {
  cat "${XDG_CACHE_HOME:-$HOME/.cache}"/zellij/*/session_info/"$1"/session-metadata.kdl 2>/dev/null |
    awk -v key="$2" '$1 == key && $2 > most { most = $2 } END { print most }'
}

# Prints the time, and then each session's count of clients and its row.
nx_zellij_list() (
  rows=$(nx_zellij_print_sessions) || { printf '%s\n' "$rows"; exit 1; }
  date +%s
  [ -z "$rows" ] || printf '%s\n' "$rows" | while IFS= read -r row; do
    printf '%s %s\n' "$(nx_zellij_print_note "${row% \[Created *}" connected_clients)" "$row"
  done
)

# NAME [running]: fails unless that session is there, and if so wanted has not exited. Prints only a reason.
# The shell matches, because zellij takes a prefix for a name in places.
nx_zellij_check() (
  rows=$(nx_zellij_print_sessions) || { printf '%s\n' "$rows"; exit 1; }
  set -f
  IFS='
'
  for row in $rows; do
    [ "${row% \[Created *}" = "$1" ] || continue
    case ${2-}:${row##* \[Created } in
      running:*EXITED*)
        # Attaching would start its commands again.
        echo 'The session has exited, and only zellij itself can resurrect it'
        exit 8
        ;;
    esac
    exit 0
  done
  exit 3
)

# NAME: sets $nx_session to it, or fails.
# shellcheck disable=SC2034
nx_zellij_find() {
  nx_zellij_check "$1" && nx_session=$1
}

# NAME LAYOUT OPTION…: starts a session, and returns zellij's status. Needs $nx_scratch.
nx_zellij_start() (
  name=$1
  printf %s "$2" >"$nx_scratch/layout.kdl" || exit
  shift 2
  nx_zellij attach --create-background "$name" options --default-layout "$nx_scratch/layout.kdl" "$@"
)

# NAME: attaches a temporary client, or fails with the reason. Needs $nx_program.
# An action goes to the pane that a client has in focus. Without a client, it does nothing and succeeds.
nx_zellij_focus() {
  nx_zellij_check "$1" running || return
  nx_rows=$(nx_zellij_print_note "$1" display_area_rows)
  nx_columns=$(nx_zellij_print_note "$1" display_area_columns)
  nx_start_client "${nx_rows:-50}" "${nx_columns:-200}" "$nx_program" attach "$1" options --on-force-close detach ||
    return
  nx_clients=$(nx_await nx_zellij_print_clients "$1") || { echo 'it took no client'; return 1; }
  if printf '%s\n' "$nx_clients" | grep -q '^[0-9]* *plugin_'; then
    echo "One of zellij's own panes, such as a tip, has the focus. Attach and close it"
    return 8
  fi
}

# NAME: prints its clients, each with its pane. Fails until the temporary one has drawn.
nx_zellij_print_clients() {
  nx_client_shows '\[1;1H' && nx_zellij --session="$1" action list-clients | grep '^[0-9]'
}

# NAME ROWS: prints the last rows of its pane, or with 0 all. Needs $nx_scratch.
nx_zellij_capture() (
  nx_zellij_focus "$1" || exit
  # Since 0.44 the file is an option.
  case $(nx_zellij action dump-screen --help) in *--path*) option=--path ;; *) option= ;; esac
  nx_zellij --session="$1" action dump-screen --full ${option:+"$option"} "$nx_scratch/dump" || exit
  nx_await test -e "$nx_scratch/dump" || exit
  nx_zellij --session="$1" action list-clients >/dev/null
  nx_print_dump "$2"
)

# NAME ACTIONS: has the temporary client take those actions, or fails with the reason. Needs $nx_scratch.
# As the arguments of `zellij action`, other users could see the text. So it is bound to a key, in a private file.
nx_zellij_type() (
  config=$nx_scratch/config.kdl
  printf 'keybinds clear-defaults=true { shared { bind "F12" { %s Detach; }; }; }\n' "$2" >"$config" || exit
  # Of two `keybinds` the first holds. The user's other settings, such as the frames of panes, must stay.
  cat "${ZELLIJ_CONFIG_FILE:-${ZELLIJ_CONFIG_DIR:-${XDG_CONFIG_HOME:-$HOME/.config}/zellij}/config.kdl}" >>"$config" 2>/dev/null
  ZELLIJ_CONFIG_FILE=$config
  export ZELLIJ_CONFIG_FILE
  nx_zellij_focus "$1" || exit
  printf '\033[24~' >&7
  nx_await nx_client_has_left && exit
  echo 'it did not take the text'
  exit 1
)

# NAME: prints the process id of its server, if it has one. That server's last argument is its socket.
nx_zellij_print_server() (
  sockets=${ZELLIJ_SOCKET_DIR:-${XDG_RUNTIME_DIR:+$XDG_RUNTIME_DIR/zellij}}
  temporary=${TMPDIR:-/tmp}
  : "${sockets:=${temporary%/}/zellij-$(id -u)}"
  ps -A -ww -o pid= -o args= 2>/dev/null | while read -r pid line; do
    case $line in *"zellij --server $sockets/"*"/$1") echo "$pid" && break ;; esac
  done
)

# NAME: fails unless the session has gone.
nx_zellij_remove() {
  nx_await nx_zellij_try_removal "$1" >/dev/null 2>&1
}

# NAME: returns whether it has gone. Deleting fails where nothing was kept for a resurrection, so the list decides.
nx_zellij_try_removal() {
  nx_zellij delete-session --force -- "$1"
  ! nx_zellij_check "$1"
}

# NAME: removes a session that has exited. Prints `changed` if it runs again, which zellij itself checks.
nx_zellij_reap() {
  nx_zellij delete-session -- "$1" >/dev/null 2>&1 || echo changed
}

# NAME: becomes a client of that session. Needs $nx_program.
nx_zellij_attach() {
  nx_zellij_check "$1" running </dev/null >&2
  nx_exit_unless_found $?
  exec "$nx_program" attach -- "$1"
}
