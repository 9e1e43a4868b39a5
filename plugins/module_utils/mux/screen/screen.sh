# shellcheck shell=sh disable=SC2154
# GNU screen. ../driver.sh has the statuses. A SOCKET is PID.NAME.

# LOGIN: sets $nx_program, or returns 127.
nx_screen_use() {
  nx_use_program screen "$1" -v 'Screen version' || return
  unset STY WINDOW
}

# ARGUMENT…: runs screen, and returns its status. Needs $nx_program.
nx_screen() {
  "$nx_program" "$@"
}

# Prints screen's list of sockets. Fails if it has given something else.
nx_screen_list() (
  export LC_ALL=C TZ=UTC0
  answer=$(nx_screen -ls 2>&1)
  printf '%s\n' "$answer"
  # The status of -ls says nothing.
  case $answer in
    *'No Sockets found'* | *Socket*' in '*) ;;
    *) exit 1 ;;
  esac
)

# NAME: sets $nx_session to its socket. The whole socket name works too, which tells two of one name apart.
# The shell matches, because screen takes any prefix.
nx_screen_find() {
  nx_session=$(nx_screen_print_socket "$1") && return
  set -- $?
  printf '%s\n' "$nx_session"
  return "$1"
}

# NAME: prints its socket, or fails with the reason.
nx_screen_print_socket() (
  rows=$(nx_screen_list) || { printf '%s\n' "$rows"; exit 1; }
  found='' twins='' whole='' tab=$(printf '\t')
  set -f
  IFS='
'
  for row in $rows; do
    case $row in
      *'(Dead ???)' | *'(Remote or dead)') continue ;;
      "$tab"*) socket=${row#?} ;;
      *) continue ;;
    esac
    socket=${socket%%"$tab"*}
    [ "$socket" != "$1" ] || whole=$socket
    [ "${socket#*.}" = "$1" ] || continue
    [ -z "$found" ] || twins="${twins:-$found}, $socket"
    found=$socket
  done
  [ -z "$twins" ] || { echo "screen has several of that name. Name one of $twins"; exit 8; }
  [ -n "$found$whole" ] || exit 3
  printf '%s\n' "${found:-$whole}"
)

# SOCKET FORMAT BYTES: types what printf makes of the format. Fails unless screen has passed it on. Needs $nx_scratch.
nx_screen_type() (
  # shellcheck disable=SC2059
  printf "$2" >"$nx_scratch/typed" || exit
  window=$(nx_screen_print_preselection "$1") before=$(nx_print_written "${1%%.*}")
  # `stuff` would expand $, ^ and \, and drops what does not fit its buffer. A register is pasted as it is, and a paste
  # of two works on a copy, so that the text can be forgotten at once. The hardcopy is the sign that it was read.
  nx_screen -S "$1" ${window:+-p "$window"} -X eval "readreg \\375 '$nx_scratch/typed'" 'register \374 ""' \
    'paste \375\374' 'register \375 ""' "hardcopy '$nx_scratch/done'" || exit
  nx_await test -e "$nx_scratch/done" || { echo 'it did not take the text'; exit 1; }
  [ -z "$before" ] || nx_await nx_screen_has_pasted "$1" $((before + $3)) && exit
  echo 'Its program is not reading. screen holds the rest of the text, and drops that at the next send'
  exit 8
)

# SOCKET BYTES: returns whether its server has written so much, the hardcopy aside, or has ended. Needs $nx_scratch.
nx_screen_has_pasted() (
  written=$(nx_print_written "${1%%.*}")
  [ -z "$written" ] || [ "$written" -ge $(($2 + $(wc -c <"$nx_scratch/done"))) ]
)

# PID: prints how many bytes it has written, where the system tells that.
nx_print_written() (
  { read -r _ && read -r _ bytes && [ "$bytes" != 0 ] && echo "$bytes"; } 2>/dev/null <"/proc/$1/io"
)

# SOCKET: prints 0 if it has no current window, as with macOS's screen until somebody has attached. Needs $nx_scratch.
nx_screen_print_preselection() {
  case $(nx_screen -v) in *' 4.00.'*) ;; *) return 0 ;; esac
  nx_screen -S "$1" -X hardcopy "$nx_scratch/probe.current" >/dev/null
  nx_screen -S "$1" -p 0 -X hardcopy "$nx_scratch/probe.first" >/dev/null
  nx_await nx_exists_any "$nx_scratch/probe.current" "$nx_scratch/probe.first"
  [ -e "$nx_scratch/probe.current" ] || echo 0
}

# FILE FILE: returns whether either is there.
nx_exists_any() {
  [ -e "$1" ] || [ -e "$2" ]
}

# SOCKET ROWS: prints its window's last rows, or with 0 all. Needs $nx_program.
# `hardcopy` keeps only the low byte of each character. Copy mode is exact and joins wrapped lines, but needs a client.
nx_screen_capture() (
  window=$(nx_screen -S "$1" -Q number) || { printf '%s\n' "$window"; exit 1; }
  window=${window%% *}
  size=$(nx_screen_print_size "$1" "$window") || { printf '%s\n' "$size"; exit 1; }
  # A window takes the size of its client's terminal.
  nx_start_client "${size#*,}" "${size%,*}" "$nx_program" -U -p "$window" -x "$1" || exit
  nx_screen_copy_all "$1" || exit
  nx_screen_restore_rows "$1" "$window" "${size#*,}"
  nx_screen_tell_client "$1" detach
  wait "$nx_client"
  nx_print_dump "$2"
)

# SOCKET WINDOW: prints COLUMNS,ROWS, or fails with screen's words.
nx_screen_print_size() (
  info=$(nx_screen -S "$1" -p "$2" -Q info) || { printf '%s\n' "$info"; exit 1; }
  info=${info#*/\(}
  echo "${info%%\)*}"
)

# SOCKET COMMAND…: runs it on the temporary client's display, which screen knows by the terminal. Needs $nx_scratch.
nx_screen_tell_client() (
  socket=$1
  shift
  read -r terminal <"$nx_scratch/tty"
  nx_screen -S "$socket" -X "$@" <"$terminal"
)

# SOCKET: has the temporary client dump all the history, or fails with the reason. Needs $nx_scratch.
# No key is pressed before copy mode has shown itself, because it would reach the program.
nx_screen_copy_all() {
  nx_await nx_client_shows '\[[HJ]' || { cat "$nx_scratch/drawn"; return 1; }
  nx_screen_tell_client "$1" eval 'register \376 ""' 'readreg \376' copy
  nx_await nx_client_shows 'Copy mode - Column [0-9]* Line' || { echo 'its copy mode did not start'; return 1; }
  printf 'g0 G$ ' >&7
  # `readreg` has said the same of a register.
  nx_await nx_client_shows 'Copied [0-9]* characters into b' || { echo 'its copy mode did not finish'; return 1; }
  nx_screen_tell_client "$1" writebuf "$nx_scratch/dump"
  # The user's paste buffer is put back.
  nx_screen_tell_client "$1" eval 'register . ""' 'paste \376 .' 'register \376 ""'
  return 0
}

# SOCKET WINDOW ROWS: gives back the rows that the user's status lines have taken. Prints nothing. Needs $nx_scratch.
nx_screen_restore_rows() (
  left=$(LC_ALL=C sed -n 's/.*Copy mode - Column [^)]*) ([0-9]*,\([0-9]*\)).*/\1/p' "$nx_scratch/drawn" | tail -n 1)
  [ "${left:-$3}" -lt "$3" ] || exit 0
  read -r terminal <"$nx_scratch/tty"
  stty rows $((2 * $3 - left)) <"$terminal"
  nx_await nx_screen_has_rows "$@"
)

# SOCKET WINDOW ROWS: returns whether it has so many.
nx_screen_has_rows() (
  size=$(nx_screen_print_size "$1" "$2") && [ "${size#*,}" -ge "$3" ]
)

# SOCKET: prints the process id of its server.
nx_screen_print_server() {
  echo "${1%%.*}"
}

# SOCKET: fails unless the session has gone. It may go by itself, with its last window.
nx_screen_remove() {
  nx_screen -S "$1" -X quit >/dev/null
  nx_await nx_screen_lacks "$1"
}

# SOCKET: returns whether it is not there.
nx_screen_lacks() {
  ! nx_screen_print_socket "$1" >/dev/null
}

# NAME: becomes a client of that session. Needs $nx_program.
nx_screen_attach() {
  nx_screen_find "$1" </dev/null >&2
  nx_exit_unless_found $?
  exec "$nx_program" -U -x "$nx_session"
}
