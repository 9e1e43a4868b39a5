# shellcheck shell=sh disable=SC2154
# Reading a server's state. None of this changes anything.

# RECORDS "FILE…" all|"ID…" FORMAT [COMMAND…]: prints the home, the jobs' directory, a row for each pane, and those files of the
# records that have no pane and of the named ones. The format must begin with the letters `nx`. Needs $nx_socket.
# What the command prints follows the rows, unless it fails.
nx_print_state() {
  nx_locate_jobs "$1" "$nx_socket"
  # The queue comes first, or a job that starts meanwhile would be in neither answer.
  nx_queued_ids='' nx_queued=''
  for nx_waiting in "$nx_jobs"/queue/waiting/*.*; do nx_queued_ids="$nx_queued_ids ${nx_waiting##*.}"; done
  # shellcheck disable=SC2086
  [ "$nx_queued_ids" = ' *' ] && nx_queued_ids='' || nx_queued=$(cd "$nx_jobs" && nx_print_files "$2" $nx_queued_ids)
  nx_files=$2 nx_wanted=$3
  shift 3
  if [ $# = 1 ] || ! nx_with_statuses nx_read_or_none list-panes -a -F '#{@nx_job}' \; list-panes -a -F "$@" >/dev/null; then
    nx_with_statuses nx_read_or_none list-panes -a -F '#{@nx_job}' \; list-panes -a -F "$1" || return
  fi
  printf '%s\n' "$HOME" "$nx_jobs" "$nx_answer" 'nx-records' "$nx_queued"
  nx_find_orphans "$nx_jobs" "${nx_answer%%nx*} $nx_queued_ids"
  [ -z "$nx_orphans$nx_wanted" ] || nx_print_records "$nx_files" "$nx_wanted"
}

# "FILE…" all|"ID…": the records' share of nx_print_state. Needs $nx_jobs, $nx_orphans and $nx_socketless.
# shellcheck disable=SC2086
nx_print_records() (
  cd "$nx_jobs" 2>/dev/null || exit 0
  wanted="$nx_orphans $2"
  [ "$2" != all ] || wanted=$(echo [0-9a-f]*[0-9a-f])
  nx_print_alive $nx_orphans
  [ -z "$nx_socketless" ] || nx_print_socket_loss $nx_orphans
  nx_print_files "$1" $wanted
)

# RECORDS FORMAT "GLOB…" SEEN PAUSE COUNT QUIET-PID: looks at the panes and at those files up to COUNT times, each after the
# pause. As soon as the checksum of that differs from SEEN, prints the checksum and what it saw.
# With the server's QUIET-PID, the files cannot change unless the panes do. Needs $nx_socket.
nx_look() (
  nx_locate_jobs "$1" "$nx_socket"
  globs=$3 count=$6 before=- panes=- reads=-
  cd "$nx_jobs" 2>/dev/null || globs=
  unset BLOCK_SIZE LS_BLOCK_SIZE QUOTING_STYLE CLICOLOR_FORCE
  while [ $((count -= 1)) -ge 0 ]; do
    [ "$5" = 0 ] || sleep "$5" || exit
    nx_count_reads "$7"
    [ "${nx_reads:-unknown}" != "$reads" ] || continue
    reads=$nx_reads
    # The panes come first: once one has ended, its files are whole.
    nx_read_or_none list-panes -a -F "$2" || exit
    [ -z "$7" ] || [ "$nx_answer" != "$panes" ] || continue
    panes=$nx_answer
    # shellcheck disable=SC2086
    now=$panes${globs:+"
$(LC_ALL=C exec ls -lnd $globs 2>/dev/null)"}
    [ "$now" != "$before" ] || continue
    before=$now
    checksum=$(printf %s "$now" | nx_checksum) || exit
    [ "$checksum" = "$4" ] || { printf '%s\n' "$checksum" "$now"; exit; }
  done
)

# PID: sets $nx_reads to how often that server has read, or to nothing where the system does not count.
# A pane's output and its end make tmux read, and a question does not. So this tells for free that all is silent.
nx_count_reads() {
  nx_reads=
  [ -z "$1" ] || { read -r _ && read -r _ && read -r _ nx_reads; } 2>/dev/null <"/proc/$1/io"
  [ "$nx_reads" != 0 ] || nx_reads=
}

# ID…: prints `socket/lost` if one of those jobs runs although tmux finds no socket, and goes on doing so.
nx_print_socket_loss() {
  case $(nx_print_alive "$@") in *:supervisor*:server*) sleep 0.5 ;; *) return 0 ;; esac
  case $(nx_print_alive "$@") in *:supervisor*:server*) ;; *) return 0 ;; esac
  nx_read_or_none list-sessions >/dev/null && [ -z "$nx_socketless" ] || echo socket/lost
}

# PROGRAM LOGIN SECONDS MARK FUNCTION SOCKET…: calls the function for each of the user's servers but those, all at once
# and each within the time. Prints `SOCKET/`, its output, and a line with its status and the mark. Needs $nx_scratch.
nx_for_other_servers() (
  nx_locate "$1"
  login=$2 seconds=$3 mark=$4 function=$5 count=0 own=tmux-$(id -u)
  shift 5
  for path in "${TMUX_TMPDIR:-/tmp}/$own"/* ${login:+"$(nx_print_login_sockets)/$own"/*}; do
    socket=${path##*/}
    for known; do [ "$socket" != "$known" ] || continue 2; done
    [ -S "$path" ] || continue
    set -- "$@" "$socket"
    {
      nx_use_server "$nx_program" "$socket" "$login"
      printf '%s\n' "$socket/"
      nx_within "$seconds" "$function"
      printf '\n%s%s' $? "$mark"
    } >"$nx_scratch/socket$count" &
    count=$((count + 1))
  done
  wait
  [ "$count" = 0 ] || cat "$nx_scratch"/socket*
)

# Returns 127 unless the program says that it is tmux.
nx_is_tmux() {
  case $(nx_tmux -V 2>/dev/null) in
    'tmux '*) ;;
    *) return 127 ;;
  esac
}
