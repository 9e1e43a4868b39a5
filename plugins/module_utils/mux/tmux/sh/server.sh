# shellcheck shell=sh disable=SC2154
# Talking to one tmux server.

# PROGRAM SOCKET LOGIN: chooses the server for all that follows. Sets $nx_program and $nx_socket, and empties
# $nx_sessions. With LOGIN it is the one that a login would reach, unless only `ssh NODE tmux` has one of that name.
nx_use_server() {
  nx_locate "$1"
  nx_socket=$2 nx_sessions=''
  [ -z "${nx_plain_sockets+set}" ] || TMUX_TMPDIR=$nx_plain_sockets
  [ -n "$3" ] || return 0
  nx_login_sockets=$(nx_print_login_sockets)
  [ "$nx_login_sockets" != "${TMUX_TMPDIR:-/tmp}" ] || return 0
  set -- "tmux-$(id -u)/$2"
  [ -S "$nx_login_sockets/$1" ] || [ ! -S "${TMUX_TMPDIR:-/tmp}/$1" ] || return 0
  nx_plain_sockets=${TMUX_TMPDIR-}
  export TMUX_TMPDIR="$nx_login_sockets"
}

# Prints the directory under which a login has its sockets.
nx_print_login_sockets() (
  nx_recall_login '' >/dev/null 2>&1
  printf '%s\n' "${TMUX_TMPDIR:-/tmp}"
)

# COMMAND…: runs tmux, and returns its status. Needs $nx_program and $nx_socket.
nx_tmux() {
  # Without -u and a UTF-8 locale it would print `_` for whatever is not ASCII.
  "$nx_program" -u -L "$nx_socket" "$@"
}

# COMMAND…: for those that change nothing. Sets $nx_answer; after a failure prints it too, and returns tmux's status.
# Needs $nx_program and $nx_socket.
nx_read() {
  nx_answer=$(exec "$nx_program" -u -L "$nx_socket" "$@" 2>&1) && return
  nx_read_status=$?
  case $nx_answer in
    # A server that is just leaving fails a command once, and is gone the next time.
    *'server exited'* | *'lost server'*)
      sleep 0.1
      nx_answer=$(nx_tmux "$@" 2>&1) && return
      ;;
    'error connecting to '*' (No such file or directory)')
      if nx_recover_socket "${nx_answer#error connecting to }"; then
        nx_answer=$(nx_tmux "$@" 2>&1) && return
        case $nx_answer in 'error connecting'*) nx_answer='its server runs, but has lost its socket' ;; esac
      fi
      ;;
  esac
  printf '%s\n' "$nx_answer"
  return "$nx_read_status"
}

# COMMAND…: as nx_read, but where there is no server or no session it succeeds, with an empty $nx_answer.
# Sets $nx_socketless if the socket's file is missing.
# shellcheck disable=SC2034
nx_read_or_none() {
  nx_socketless=
  nx_read "$@" >/dev/null && return
  set -- $?
  case $nx_answer in
    'no server running on '* | *'no current target') nx_answer= ;;
    'error connecting to '*' (No such file or directory)') nx_answer='' nx_socketless=yes ;;
    *)
      printf '%s\n' "$nx_answer"
      return "$1"
      ;;
  esac
}

# READER COMMAND…: reads with nx_read or nx_read_or_none, once the dead panes have their statuses. Sets $nx_answer
# and $nx_socketless as they do. Debian's tmux often misses a SIGCHLD, and any other child's end makes it look again.
nx_with_statuses() {
  nx_reader=$1
  shift
  "$nx_reader" if-shell -F '#{S:#{W:#{P:#{?pane_dead,#{?#{==:#{pane_dead_status}#{pane_dead_signal},},x,},}}}}' \
    'run-shell true' \; "$@"
}

# INPUT COMMAND…: for those that may change something, or print much. Prints what tmux does, and fails if it does.
# It is repeated only if it has not reached the server.
nx_call() {
  { nx_complaint=$(nx_tmux_with_input "$@" 2>&1 >&3); } 3>&1 && return
  case $nx_complaint in
    "can't find"* | 'no server running'*) ;;
    'error connecting'*)
      nx_read has-session && nx_tmux_with_input "$@"
      return
      ;;
    *) nx_read has-session || return ;;
  esac
  printf '%s\n' "$nx_complaint"
  return 1
}

# INPUT COMMAND…: runs tmux with that on its stdin, and returns its status.
nx_tmux_with_input() {
  nx_input=$1
  shift
  if [ -n "$nx_input" ]; then printf %s "$nx_input" | nx_tmux "$@"; else nx_tmux "$@"; fi
}

# "PATH (REASON)": if a server still listens there although a cleaner of /tmp has removed the file, has it make the
# file again. Fails if there is no such server.
nx_recover_socket() (
  path=${1% \(*}
  server=$(nx_print_listener "$path" tmux) && kill -USR1 "$server" || exit 1
  tries=100
  until [ -S "$path" ] || [ $((tries -= 1)) = 0 ]; do sleep 0.02; done
)

# NAME NAME-AS-3.4-PRINTS-IT WINDOW.PANE KNOWN: sets $nx_session and $nx_pane to their ids, or returns 3. Keeps the list
# in $nx_sessions. Unless the pane is KNOWN, a session that is named NAME:WINDOW.PANE comes first.
# shellcheck disable=SC2016,SC2034
nx_find_session() {
  if [ -z "$nx_sessions" ]; then
    nx_read list-sessions -F '#{session_id} #{pane_id} $x #{session_name}' || return
    nx_sessions=$nx_answer
  fi
  if [ -n "$3" ] && [ -z "$4" ] && nx_match_session "$1:$3" "$2:$3"; then return 0; fi
  nx_match_session "$1" "$2" || return 3
  [ -n "$3" ] || return 0
  nx_read has-session -t "$nx_session:=$3" \; display-message -p -t "$nx_session:=$3" '#{pane_id}' || return
  nx_pane=$nx_answer
}

# NAME NAME-AS-3.4-PRINTS-IT: sets $nx_session and $nx_pane to their ids, or fails. Needs $nx_sessions.
# The shell matches, because tmux reads a target as a prefix, a pattern, an id or a client as well.
# shellcheck disable=SC2016
nx_match_session() {
  nx_session=
  set -f
  IFS='
'
  for nx_session_row in $nx_sessions; do
    case ${nx_session_row#* * } in
      '$x '"$1" | '\$x '"$2")
        nx_session=${nx_session_row%% *}
        nx_pane=${nx_session_row#* }
        nx_pane=${nx_pane%% *}
        break
        ;;
    esac
  done
  set +f
  unset IFS
  [ -n "$nx_session" ]
}

# SERVER: fails unless that server answers. Ids repeat on a later one.
nx_same_server() {
  nx_read_or_none display-message -p '#{pid}-#{start_time}' || return
  [ "$nx_answer" = "$1" ] || nx_refuse_other_server
}

# Prints why nothing was done, and fails.
nx_refuse_other_server() {
  echo 'its server has just ended or restarted, so nothing was changed'
  return 1
}
