# shellcheck shell=sh disable=SC2154
# Reading a server's state. None of this changes anything.

# RECORDS "FILE…" all|"ID…" TMUX-COMMAND…: prints the home, the jobs' directory, tmux's answer, and those files of the
# records that have no pane and of the named ones. The answer must begin with each pane's job, up to the letters `nx`.
nx_print_state() {
  nx_locate_jobs "$1" "$nx_socket"
  nx_wanted_files=$2 nx_also=$3
  shift 3
  nx_read_or_none "$@" || return
  printf '%s\n' "$HOME" "$nx_jobs" "$nx_answer" 'nx-records'
  [ -d "$nx_jobs" ] || return 0
  (
    cd "$nx_jobs" || exit 0
    nx_find_orphans "${nx_answer%%nx*}"
    [ "$nx_also" != all ] || nx_also=$(echo [0-9a-f]*[0-9a-f]) nx_listed_too=yes
    [ -n "$nx_orphans$nx_also" ] || exit 0
    # shellcheck disable=SC2086
    {
      nx_print_alive $nx_orphans
      [ -z "$nx_socketless" ] || nx_print_socket_loss $nx_orphans
      [ -z "${nx_listed_too-}" ] || nx_orphans=
      nx_print_files "$nx_wanted_files" $nx_orphans $nx_also
    }
  )
}

# RECORDS FORMAT "GLOB…" SEEN PAUSE COUNT QUIET: looks at the panes and at those files up to COUNT times, each after the
# pause. As soon as the checksum of that differs from SEEN, prints the checksum and what it saw.
# With QUIET, the files cannot change unless the panes do.
nx_look() (
  nx_locate_jobs "$1" "$nx_socket"
  globs=$3 count=$6 before=- panes=-
  cd "$nx_jobs" 2>/dev/null || globs=
  unset BLOCK_SIZE LS_BLOCK_SIZE QUOTING_STYLE CLICOLOR_FORCE
  while [ $((count -= 1)) -ge 0 ]; do
    [ "$5" = 0 ] || sleep "$5" || exit
    # The panes come first: once one has ended, its files are whole.
    nx_read_or_none list-panes -a -F "$2" || exit
    [ -z "$7" ] || [ "$nx_answer" != "$panes" ] || continue
    panes=$nx_answer
    # shellcheck disable=SC2086
    now=$panes${globs:+"
$(LC_ALL=C exec ls -lnd $globs 2>/dev/null)"}
    [ "$now" != "$before" ] || continue
    before=$now
    checksum=$(printf %s "$now" | cksum) || exit
    [ "$checksum" = "$4" ] || { printf '%s\n' "$checksum" "$now"; exit; }
  done
)

# FILE SKIP [MOST]: prints a part of it.
nx_print_range() {
  if [ -z "${3-}" ]; then
    tail -c "+$(($2 + 1))" "$1"
  else
    [ -r "$1" ] && tail -c "+$(($2 + 1))" "$1" 2>/dev/null | head -c "$3"
  fi
}

# RECORD COUNT [OFFSET SIZE]…: prints the offset at which the last lines of those segments begin. The newest is first.
nx_find_last_lines() (
  record=$1 count=$2
  shift 2
  while [ $# -gt 0 ]; do
    # With the x there is always an unfinished line, which does not count.
    found=$({ head -c "$2" "$record/output.$1"; printf x; } 2>/dev/null | tail -n $((count + 1)) | wc -lc)
    # shellcheck disable=SC2086
    set -- $found "$@"
    [ $(($2 - 1)) -ge "$4" ] || { echo $(($3 + $4 - $2 + 1)); exit; }
    count=$((count - $1))
    shift 4
  done
  echo 0
)

# ID…: prints `socket/lost` if one of those jobs runs although tmux finds no socket, and goes on doing so.
nx_print_socket_loss() {
  case $(nx_print_alive "$@") in *:supervisor*:server*) sleep 0.5 ;; *) return 0 ;; esac
  case $(nx_print_alive "$@") in *:supervisor*:server*) ;; *) return 0 ;; esac
  nx_read_or_none list-sessions >/dev/null && [ -z "$nx_socketless" ] || echo socket/lost
}
