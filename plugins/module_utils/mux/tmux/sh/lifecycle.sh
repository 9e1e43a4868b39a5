# shellcheck shell=sh disable=SC2154
# The steps around the tmux commands that make and remove sessions.

# DIRECTORY LOG: returns 4 if the directory is missing, 7 if it cannot be entered, and 6 if the log cannot be written.
nx_check_launch() {
  [ -e "$1" ] || return 4
  nx_check_directories "$1" >/dev/null || return 7
  [ -z "$2" ] || (umask 077; : >>"$2") || return 6
}

# DIRECTORY PROGRAM: returns whether it is there even without a login.
nx_is_at_hand() (
  cd "$1" && nx_is_program "$2"
)

# RECORD SECONDS: waits for what the job's launcher makes of its program. Prints `found`, `asks` or `exited CODE`, if
# that comes in time.
nx_await_launch() (
  tries=$(($2 * 20 + 10))
  while [ -r "$1/status" ] && [ $((tries -= 1)) -gt 0 ]; do
    while read -r event code rest; do
      case $event in
        found | asks | exited) echo "$event $code" && exit ;;
        retry) echo "exited ${rest%% *}" && exit ;;
      esac
    done <"$1/status"
    if [ "$tries" -gt $(($2 * 20)) ]; then sleep 0.005; else sleep 0.05; fi
  done
)

# MARK COMMAND…: runs it quietly. If it fails, prints the mark and its words, and fails too.
nx_or_complain() {
  nx_complaint_mark=$1
  shift
  nx_words=$("$@" 2>&1) && return
  printf '%s\n' "$nx_complaint_mark $nx_words"
  return 1
}

# MARK LOGIN DIRECTORY PROGRAM…: runs a workspace's before_script. If it fails, prints why, and fails too.
nx_before_script() (
  mark=$1
  shift
  said=$(nx_run_in "$@" 2>&1) && exit
  printf '%s\n' "$mark status $?: $(printf '%s\n' "$said" | tail -n 1)"
  exit 1
)

# SAID DONE JOBS "NEW…" "REPLACED…": settles the records after tmux has answered. If it has said DONE, the replaced jobs
# go to the history; otherwise the new ones never ran, and are removed. Prints nothing.
# shellcheck disable=SC2086
nx_settle_records() {
  case $1 in
    *"$2"*) [ -z "$5" ] || nx_retire "$3" replaced $5 2>/dev/null ;;
    *) nx_discard "$3" $4 ;;
  esac
}

# FORMAT JOBS HOW "ID…" [ID NAME]…: retires the first jobs, and those of the others that no pane has any more, under the
# name that each last had. Prints the format, which begins with `left`, for each pane, and `listed ID` for a job that stays
# listed. It asks tmux unless $nx_sourced has those rows.
nx_retire_gone() (
  format=$1 jobs=$2 how=$3 orphans=$4 gone=$4 nx_answer=${nx_sourced-}
  shift 4
  case $nx_answer in 'left '*) ;; *) nx_read_or_none list-panes -a -F "$format" || exit ;; esac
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

# RECORD PANE: begins a record's output with what the pane holds. Prints nothing.
nx_seed_record() (
  exec 2>/dev/null
  umask 077
  held=$(nx_tmux capture-pane -p -J -S - -t "$2" | LC_ALL=C sed 's/ *$//; /^Pane is dead/d')
  [ -z "$held" ] || { mkdir -p "$1" && printf '%s\n' "$held" >"$1/output.0"; }
)

# COLUMNS ROWS AGAIN: in a new pane, gives its terminal that size, unless the command runs again. Prints nothing.
nx_set_size() {
  [ -n "$3" ] || stty cols "$1" rows "$2" </dev/tty 2>/dev/null
}

# BUFFER: in a new pane, prints that buffer of its server and deletes it.
nx_show_buffer() {
  nx_pane_tmux -u save-buffer -b "$1" - \; delete-buffer -b "$1" | cat
}

# LINE: in a pane, types it there, and Enter.
nx_type_in_own_pane() {
  nx_pane_tmux send-keys -t "$TMUX_PANE" -l "$1" \; send-keys -t "$TMUX_PANE" Enter
}

# COMMAND…: from any process in a pane, runs the tmux of its server, which need not be on the PATH.
nx_pane_tmux() (
  server=${TMUX%,*}
  program=/proc/${server##*,}/exe
  [ -x "$program" ] || program=tmux
  exec "$program" "$@"
)

# COMMAND…: runs it where no hangup or Ctrl-C ends it, and returns its status.
nx_uninterrupted() (
  trap '' HUP INT PIPE TERM
  "$@"
)

# SECONDS TABLE SERVER LINES JOBS INTENT "ID…": as nx_stop, and sets $nx_left to what that prints. The lines and the
# records get the intent first: it overrides the exit status, and keeps a clean exit from being reaped.
nx_stop_panes() {
  [ -z "$4" ] || nx_source_on "$3" "$4" || return
  # shellcheck disable=SC2086
  [ -z "$7" ] || nx_note_status "$5" "killed $6" $7 2>/dev/null
  nx_left=$(nx_stop "$1" "$2") && return
  printf '%s\n' "$nx_left"
  return 1
}

# SERVER LINES: as nx_source_on, for a server that may have left with its last session. Sets $nx_sourced; prints nothing.
nx_source_if_still_on() {
  nx_source_on "$@" >/dev/null || :
}
