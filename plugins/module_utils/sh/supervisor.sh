# shellcheck shell=sh disable=SC2154
# The pane's own process, when nx starts a command. It notes how the command ended, and leaves only when the output
# is safe. TERM and HUP end it at once, so a job that is cut off gets no status, whatever its exit code.

# SCRIPT RECORD END-MARK LOG AUTO-REAP STDIN SPOOL-BYTES: exits with the script's status.
nx_supervise() {
  nx_directory=$2 nx_mark=$3 nx_log=$4 nx_reap=$5 nx_released=''
  [ -d "$nx_directory" ] || nx_directory='' nx_mark=''
  trap 'nx_released=yes' USR1
  nx_redirections='' nx_spoolers=''
  [ -z "$nx_directory" ] || nx_start_pipes "$nx_directory" "$6" "$7"
  [ "$6" != null ] || nx_redirections="$nx_redirections </dev/null"
  nx_identify $$ && nx_run=$nx_identity
  nx_identify "$PPID" && nx_server=$nx_identity
  # bash needs stderr to be the terminal for job control. Read-only, that silences the shell's own notices.
  exec 2</dev/tty
  # Job control puts the command in the foreground, where tmux looks for a pane's command and directory.
  # It stops itself first, so that it cannot end before `fg`.
  set -m
  /bin/sh -c "kill -STOP \$\$; exec $nx_redirections; $1" sh "$nx_directory" 2>&1 &
  nx_job=$!
  nx_identify "$nx_job"
  nx_note_run "run $nx_run $nx_identity $nx_server"
  trap : INT QUIT
  # bash exits when a job dies of Ctrl-C.
  trap 'kill -0 "$nx_job" || nx_finish' EXIT
  nx_resume
  nx_finish
}

nx_note_run() {
  [ -z "$nx_directory" ] || echo "$1" >>"$nx_directory/status"
}

# Like tmux, we resume a command that stops. bash would break out of a loop then.
nx_resume() {
  nx_status=130
  fg >/dev/null
  nx_status=$?
  if [ "$nx_status" -gt 128 ] && kill -0 "$nx_job"; then nx_resume; fi
}

nx_finish() {
  trap - EXIT
  set +m
  nx_now=$(date +%s)
  # A job that reads its terminal can end of a hangup before we do, and bash comes here even after one.
  [ -t 0 ] || exit 129
  nx_note_run "exited $nx_status $nx_now"
  # The record is asked first, since a thousand clients at once would hold tmux up for many seconds.
  nx_read_intent || nx_stopping=$(nx_own_tmux set-option -p -t "$TMUX_PANE" @nx_status "$nx_status" \; \
    display-message -p -t "$TMUX_PANE" '#{@nx_stopping}')
  if [ -z "$nx_stopping" ]; then
    # After somebody's SIGTERM a wrapping shell dies at once, while its program may still be saving its state.
    # shellcheck disable=SC2009
    while [ "$nx_status" = 143 ] && ps -A -o stat= -o pgid= | grep -q "^[^Z]* $nx_job\$"; do sleep 0.1; done
    kill -HUP "-$nx_job"
  else
    nx_await_release "${nx_stopping#* }"
    nx_log='' nx_reap=''
    # Only the next run needs to know where this one's output ends. What tmux has passed on outlives the pane.
    [ "${nx_stopping% *}" = restart ] || nx_mark=''
  fi
  # The stopper repeats its signal until we have left.
  trap '' USR1
  # shellcheck disable=SC2086
  [ -z "$nx_spoolers" ] || wait $nx_spoolers
  [ "$nx_status" = 0 ] || nx_reap=''
  nx_patience=5
  [ -z "$nx_stopping" ] || nx_patience=1
  [ -r /proc/self/stat ] || nx_patience=0.1
  if [ -n "$nx_mark" ] && nx_patience=0.1 && ! nx_await_mark "$nx_directory" "$nx_mark-$$"; then
    nx_note_run incomplete
    nx_flag_unrecorded output
  fi
  # Only exec closes the copy of the terminal that job control keeps. $nx_last_steps defines nx_leave.
  exec /bin/sh -c "$nx_last_steps" sh "$nx_status" "$nx_patience" "$nx_directory" "$nx_log" "$nx_reap"
}

# Sets $nx_stopping to `VERB SECONDS` if the record says that this run is being stopped, and fails otherwise.
nx_read_intent() {
  nx_stopping=
  [ -r "$nx_directory/status" ] || return 1
  while read -r nx_event nx_verb nx_seconds _; do
    case $nx_event in
      run) nx_stopping= ;;
      killed) nx_stopping="$nx_verb $nx_seconds" ;;
    esac
  done <"$nx_directory/status"
  [ -n "$nx_stopping" ]
}

# SECONDS: `kill` or `restart` is at work, and sends USR1 when all of the job's processes have ended.
nx_await_release() {
  [ -z "$nx_released" ] || return 0
  sleep "$1" >/dev/null &
  wait $! || kill $!
}

# RECORD MARK: prints the mark invisibly, and fails unless it is recorded within about 5 s.
nx_await_mark() (
  cd "$1" || exit 0
  printf '\033]7979;%s\007' "$2"
  # Few looks, or many jobs that end together would keep tmux itself from running.
  for pause in 0.002 0.005 0.01 0.02 0.04 0.08 0.15 0.3 0.5 1 1 1 1; do
    sleep "$pause"
    nx_find_segments output
    for offset in $nx_older $nx_newest; do tail -c 100000 "output.$offset"; done | LC_ALL=C grep -qF -e "$2" && exit
  done
  exit 1
)
