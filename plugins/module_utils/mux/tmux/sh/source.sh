# shellcheck shell=sh disable=SC2154
# Running lines of tmux.conf. A command that fails ends its own line, and the next line still runs.

# USERS-OWN LINES: on a server that is started if need be. Prints what tmux does, and fails if a command does.
# The nexus server reads Nexus's configuration or none, and any other the user's. Needs $nx_program and $nx_socket.
nx_source() (
  # A server must not hold a directory open.
  cd /
  lines=$2 conf=$HOME/.config/nexus/tmux.conf start=command
  [ -r "$conf" ] || conf=/dev/null
  if [ -n "$1" ]; then set --; else set -- -f "$conf"; fi
  # A connection that only starts a pane soon ends, so it does not take the agent from somebody who is attached.
  nx_follow_agent nx_has_clients
  if nx_has_logind && ! nx_tmux list-sessions </dev/null >/dev/null 2>&1 && nx_scope_works; then start=nx_in_scope; fi
  nx_with_lines "$lines" "$start" "$nx_program" -u -L "$nx_socket" "$@" start-server \;
)

# Returns whether somebody is attached to the server.
nx_has_clients() {
  [ -n "$(nx_tmux list-clients </dev/null 2>/dev/null)" ]
}

# SERVER LINES: on that very server, whatever becomes of each line. Sets $nx_sourced to what tmux says. Prints only why
# it fails if that has gone.
nx_source_on() {
  nx_sourced=$(nx_with_lines "%if \"#{==:#{pid}-#{start_time},$1}\"
$2
%else
display-message -p nx-other-server
%endif" nx_tmux 2>&1)
  case $nx_sourced in
    *nx-other-server* | 'no server running'* | 'error connecting'*) nx_refuse_other_server ;;
  esac
}

# LINES COMMAND…: runs it with `source-file` and the lines on stdin, which has no size limit and does not show in `ps`.
# Prints what tmux does, and returns its status. Needs $nx_program.
nx_with_lines() (
  lines=$1
  shift
  printf '%s\n' "$lines" | "$@" source-file - && exit
  status=$?
  case $("$nx_program" -V) in
    'tmux '[12].*) echo "tmux 3.0 or later is needed, and this is $("$nx_program" -V)" ;;
    # It has taken `-` for the name of a file, so nothing has run.
    'tmux 3.0'*)
      file=$(mktemp) || exit
      trap 'rm -f "$file"' EXIT
      printf '%s\n' "$lines" >"$file"
      "$@" source-file "$file"
      exit
      ;;
  esac
  exit "$status"
)

# USERS-OWN BEFORE LINES AFTER: as nx_source, unless LINES is empty. Sets $nx_sourced to what it prints.
nx_source_between() {
  nx_sourced=
  [ -z "$3" ] || nx_sourced=$(nx_source "$1" "$2
$3
$4" 2>&1)
  printf '%s\n' "$nx_sourced"
}
