# shellcheck shell=sh disable=SC2154
# What the multiplexers share that are driven by short runs of one program.
# The statuses: 3 not found, 4 no such directory, 5 taken, 8 refused with the whole message, 127 not installed.

# PROGRAM LOGIN OPTION GREETING: sets $nx_program. Returns 127 unless it answers the option with that greeting.
nx_use_program() {
  # A profile may say where the sockets are.
  [ -z "$2" ] || nx_recall_login '' || return 8
  nx_locate "$1"
  case $("$nx_program" "$3" 2>/dev/null) in
    "$4"*) ;;
    *) return 127 ;;
  esac
}

# FINDER NAME DIRECTORY: enters the directory. Fails if it is missing, or if the finder knows the name.
nx_prepare_session() {
  "$1" "$2" >/dev/null
  case $? in
    0 | 8) return 5 ;;
    3) cd "$3" 2>/dev/null || return 4 ;;
    *) return 1 ;;
  esac
}

# LOGIN EXPORTS COMMAND…: runs the command, which starts a session. Fails unless that begins. Needs $nx_scratch.
nx_start_session() {
  [ -z "$1" ] || nx_login_environment "$PWD" || return 8
  # The session may be over in an instant, so the sign of its start is that it has named its terminal.
  export NX_STARTING="$nx_scratch/starting" NX_LAUNCH_ENVIRONMENT="$2"
  shift 2
  "$@" || return
  nx_await test -s "$NX_STARTING" && return
  echo 'the command did not start'
  return 1
}

# In the new session: gives the sign that nx_start_session waits for. Prints nothing.
nx_announce_start() {
  tty >"$NX_STARTING"
  unset NX_STARTING
}

# After nx_start_session: waits some seconds for its shell's line editor, and otherwise prints `unready`.
nx_await_shell() (
  case ${SHELL##*/} in sh | dash | ksh) exit 0 ;; esac
  read -r terminal <"$NX_STARTING"
  nx_await nx_edits_line "$terminal" || echo unready
)

# TERMINAL: returns whether a line editor reads it.
nx_edits_line() {
  nx_has_line_editor "$(stty -a 2>/dev/null <"$1")"
}

# ROWS COLUMNS COMMAND…: runs a client on a terminal of its own until this shell exits, and sets $nx_client to its id.
# Descriptor 7 is its keyboard, and the file `tty` names its terminal. Needs $nx_scratch.
nx_start_client() {
  case $(script --version 2>/dev/null) in
    *util-linux*) ;;
    *)
      echo "${3##*/} does this only for a client, and to be one nx needs util-linux's script on the node"
      return 8
      ;;
  esac
  mkfifo "$nx_scratch/keyboard" || return 1
  exec 7<>"$nx_scratch/keyboard"
  : >"$nx_scratch/drawn"
  # The words go in variables, so that they need no quoting.
  export NX_TTY="$nx_scratch/tty"
  nx_line="stty rows $1 cols $2; tty >\"\$NX_TTY\"; exec"
  shift 2
  while [ $# -gt 0 ]; do
    export "NX_WORD_$#=$1"
    nx_line="$nx_line \"\$NX_WORD_$#\""
    shift
  done
  SHELL=/bin/sh TERM=xterm script -qfc "$nx_line" /dev/null <&7 >"$nx_scratch/drawn" 2>&1 &
  nx_client=$!
  trap 'nx_leaving=$?; { nx_kill_tree $nx_client; wait $nx_client; } 2>/dev/null; exit $nx_leaving' EXIT
}

# Returns whether the client of nx_start_client has ended. Needs $nx_client.
nx_client_has_left() {
  ! nx_identify "$nx_client"
}

# PATTERN: returns whether the client of nx_start_client has drawn that. Needs $nx_scratch.
nx_client_shows() {
  LC_ALL=C grep -aq -e "$1" "$nx_scratch/drawn"
}

# MULTIPLEXER BYTES: refuses a line above that limit, unless the node is Linux, whose terminals keep more.
nx_refuse_long_line() {
  [ "$(uname -s)" != Linux ] || return 0
  echo "On this system $1 cannot type more than $2 bytes in a line"
  return 8
}

# ROWS: prints the last rows of what a multiplexer has dumped, or with 0 all. Needs $nx_scratch.
nx_print_dump() {
  if [ "$1" = 0 ]; then
    cat "$nx_scratch/dump"
  else
    # Blank rows may follow the output.
    tail -n $(($1 + 500)) "$nx_scratch/dump"
  fi
}

# SECONDS SESSION SERVER-FINDER REMOVER: ends its processes, has it removed, and prints the survivors.
nx_kill_session() (
  server=$("$3" "$2") left=''
  [ -z "$server" ] || left=$(nx_stop "$1" "session:$server:any:server") || { echo "$left"; exit 1; }
  "$4" "$2" || exit
  nx_print_survivors "$left"
)
