# shellcheck shell=sh disable=SC2034,SC2154
# Talking to one tmux server. The caller has set $nx_tmux to the program, and $nx_socket to the socket's name.

# Runs tmux. Without -u and a UTF-8 locale it would print `_` for whatever is not ASCII.
nx_tmux() {
  "$nx_tmux" -u -L "$nx_socket" "$@"
}

# For commands that change nothing. Sets $nx_answer; after a failure prints it too, and returns tmux's status.
nx_read() {
  nx_answer=$(exec "$nx_tmux" -u -L "$nx_socket" "$@" 2>&1) && return
  nx_failure=$?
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
  return "$nx_failure"
}

# As nx_read, but where there is no server or no session it succeeds, with an empty $nx_answer.
# Sets $nx_socketless if the socket's file is missing.
nx_read_or_none() {
  nx_socketless=
  nx_read "$@" >/dev/null && return
  case $nx_answer in
    'no server running on '* | *'no current target') nx_answer= ;;
    'error connecting to '*' (No such file or directory)') nx_answer='' nx_socketless=yes ;;
    *)
      printf '%s\n' "$nx_answer"
      return "$nx_failure"
      ;;
  esac
}

# "PATH (REASON)": if a server still listens there although a cleaner of /tmp has removed the file, has it make the
# file again. Fails if there is no such server.
nx_recover_socket() (
  path=${1% (*}
  rows=$(grep -F -e " $path" /proc/net/unix 2>/dev/null) || exit 1
  inodes=$(printf '%s\n' "$rows" | while read -r _ _ _ _ _ _ inode bound; do
    [ "$bound" != "$path" ] || echo "socket:[$inode]"
  done)
  [ -n "$inodes" ] || exit 1
  # shellcheck disable=SC2013
  for file in $(grep -ls '^tmux' /proc/[0-9]*/comm); do
    process=${file%/comm}
    # shellcheck disable=SC2010,SC3013
    if [ "$process/ns/mnt" -ef /proc/self/ns/mnt ] && ls -l "$process/fd" 2>/dev/null | grep -qF -e "$inodes"; then
      kill -USR1 "${process#/proc/}" || exit 1
      tries=100
      until [ -S "$path" ] || [ $((tries -= 1)) = 0 ]; do sleep 0.02; done
      exit 0
    fi
  done
  exit 1
)

# NAME NAME-AS-3.4-PRINTS-IT [WINDOW.PANE]: sets $nx_session and $nx_pane to their ids, or returns 3.
# The shell matches, because tmux reads a target as a prefix, a pattern, an id or a client as well.
nx_find_session() {
  if [ -z "$nx_sessions" ]; then
    # shellcheck disable=SC2016
    nx_read list-sessions -F '#{session_id} #{pane_id} $x #{session_name}' || return
    nx_sessions=$nx_answer
  fi
  nx_session=
  set -f
  IFS='
'
  for nx_row in $nx_sessions; do
    # shellcheck disable=SC2016
    case ${nx_row#* * } in
      '$x '"$1" | '\$x '"$2")
        nx_session=${nx_row%% *}
        nx_pane=${nx_row#* }
        nx_pane=${nx_pane%% *}
        break
        ;;
    esac
  done
  set +f
  unset IFS
  [ -n "$nx_session" ] || return 3
  [ -n "$3" ] || return 0
  nx_read has-session -t "$nx_session:=$3" \; display-message -p -t "$nx_session:=$3" '#{pane_id}' || return
  nx_pane=$nx_answer
}

# SERVER: fails unless that server answers. Ids repeat on a later one.
nx_same_server() {
  nx_read_or_none display-message -p '#{pid}-#{start_time}' || return
  [ "$nx_answer" = "$1" ] && return
  echo 'its server has just ended or restarted, so nothing was changed'
  return 1
}

# COMMAND…: runs it with `source-file` and the lines on stdin, which has no size limit and does not show in `ps`.
# A tmux command that fails ends its own line, and the next line still runs.
nx_with_lines() (
  case $("$nx_tmux" -V) in
    'tmux '[12].*)
      echo "tmux 3.0 or later is needed, and this is $("$nx_tmux" -V)"
      exit 1
      ;;
    'tmux 3.0'*)
      nx_file=$(mktemp) || exit
      trap 'rm -f "$nx_file"' EXIT
      cat >"$nx_file"
      "$@" source-file "$nx_file"
      ;;
    *) "$@" source-file - ;;
  esac
)

# JOBS HOW "ID…" [ID NAME]…: retires the first jobs, and those of the others that no pane has any more, under the name
# that each last had. Prints `left SERVER SESSION PANE` for each pane, and `listed ID` for a job that stays listed.
nx_retire_gone() (
  jobs=$1 how=$2 orphans=$3 gone=$3
  shift 3
  nx_read_or_none list-panes -a -F 'left #{pid}-#{start_time} #{session_id} #{pane_id} #{@nx_job}' || exit
  printf '%s\n' "$nx_answer"
  while [ $# -gt 0 ]; do
    case $nx_answer in
      *" $1"*) ;;
      *)
        gone="$gone $1"
        { read -r name <"$jobs/$1/name" && [ "$name" != "$2" ] && printf '%s\n' "$2" >>"$jobs/$1/name"; } 2>/dev/null
        ;;
    esac
    shift 2
  done
  # shellcheck disable=SC2086
  [ -z "$gone" ] || nx_retire "$jobs" "$how" $gone 2>/dev/null
  for id in $orphans; do [ ! -e "$jobs/listed/$id" ] || echo "listed $id"; done
)

# RECORD PANE: begins a record's output with what the pane holds.
nx_seed_record() (
  umask 077
  held=$(nx_tmux capture-pane -p -J -S - -t "$2" | LC_ALL=C sed 's/ *$//; /^Pane is dead/d')
  [ -z "$held" ] || { mkdir -p "$1" && printf '%s\n' "$held" >"$1/output.0"; }
)
