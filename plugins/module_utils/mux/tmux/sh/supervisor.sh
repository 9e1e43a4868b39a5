# shellcheck shell=sh disable=SC2034,SC2154
# The pane's own process, when nx starts a command. It notes how the command ended, and leaves only when the output
# is safe. TERM and HUP end it at once, so a job that is cut off gets no status, whatever its exit code.

# SCRIPT RECORD END-MARK LOG AUTO-REAP STDIN SPOOL-BYTES LAST-STEPS QUEUED POLICY RETRIES SELF: exits with the script's
# status. For its traps it sets $nx_released, $nx_record_path, $nx_end_mark, $nx_log, $nx_reap, $nx_last_steps, $nx_job,
# $nx_script, $nx_policy, $nx_retries and $nx_self.
nx_supervise() {
  [ -z "${KSH_VERSION-}" ] || nx_run_in_interactive_ksh nx_supervise "$@"
  nx_record_path=$2 nx_end_mark=$3 nx_log=$4 nx_reap=$5 nx_last_steps=$8 nx_released=''
  nx_script=$1 nx_policy=${10} nx_retries=${11} nx_self=${12}
  [ -d "$nx_record_path" ] || nx_record_path='' nx_end_mark=''
  trap 'nx_released=yes' USR1
  nx_start_pipes "$nx_record_path" "$6" "$7"
  nx_recall_runs "$nx_record_path" "$9"
  nx_identify $$ && nx_own_identity=$nx_identity
  nx_identify "$PPID" && nx_server_identity=$nx_identity
  # bash needs stderr to be the terminal for job control. Read-only, that silences the shell's own notices.
  exec 2</dev/tty
  # Job control puts the command in the foreground, where tmux looks for a pane's command and directory.
  # It stops itself first, so that it cannot end before `fg`.
  set -m
  /bin/sh -c "kill -STOP \$\$; exec $nx_redirections; $1" sh "$nx_record_path" "$nx_pause" 2>&1 &
  nx_job=$!
  nx_identify "$nx_job"
  # Unless it is noted, the queue would start it again.
  if [ -n "$nx_slot" ] && ! echo "$nx_own_identity $nx_identity" >>"$nx_slot" ||
    { ! nx_note_event "$nx_record_path" "run $nx_own_identity $nx_identity $nx_server_identity" && [ -n "$9" ]; }; then
    kill -KILL "$nx_job"
    exit 1
  fi
  if [ -n "$nx_pause" ] && nx_ask_intent; then
    nx_note_event "$nx_record_path" "killed $nx_stopping $(date +%s)"
    kill -KILL "$nx_job"
  fi
  trap : INT QUIT
  # bash exits when a job dies of Ctrl-C.
  trap 'kill -0 "$nx_job" || nx_finish' EXIT
  nx_resume "$nx_job"
  nx_finish
}

# FUNCTION ARGUMENT…: calls it again in an interactive shell, since no other ksh gives a job the terminal.
# shellcheck disable=SC3044
nx_run_in_interactive_ksh() {
  case $- in
    *i*)
      ENV=$NX_USERS_OWN
      unset NX_USERS_OWN
      [ -n "$ENV" ] || unset ENV
      trap 'trap - EXIT; exit 143' TERM
      ;;
    *)
      export NX_USERS_OWN="${ENV-}" ENV=/dev/null
      exec /bin/sh -i +m -c ": nx-supervisor
$(typeset -f)
\"\$@\"" sh "$@" 2</dev/tty
      ;;
  esac
}

# PID: waits for the command, and sets $nx_status. Like tmux, it resumes one that stops; bash would leave a loop then.
nx_resume() {
  nx_status=130
  fg >/dev/null
  nx_status=$?
  # For a job that has stopped, mksh gives 0.
  if [ $((nx_status > 128 || nx_status == 0)) = 1 ] && kill -0 "$1"; then nx_resume "$1"; fi
}

# Notes the command's end, sees its output recorded, and becomes the last steps. Needs $nx_status, $nx_spoolers and
# what nx_supervise sets: $nx_record_path, $nx_end_mark, $nx_log, $nx_reap, $nx_last_steps, $nx_job and $nx_policy; and $nx_slot.
nx_finish() {
  trap - EXIT
  set +m
  nx_now=$(date +%s)
  # A job that reads its terminal can end of a hangup before we do, and bash comes here even after one.
  [ -t 0 ] || exit 129
  [ -z "$nx_policy" ] || nx_retry "$nx_now"
  nx_note_event "$nx_record_path" "exited $nx_status $nx_now"
  # The record is asked first, since a thousand clients at once would hold tmux up for many seconds.
  nx_read_intent "$nx_record_path" || nx_stopping=$(nx_own_tmux set-option -p -t "$TMUX_PANE" @nx_status "$nx_status" \; \
    set-option -p -t "$TMUX_PANE" @nx_ended "$nx_now" \; \
    display-message -p -t "$TMUX_PANE" '#{@nx_stopping}')
  if [ -z "$nx_stopping" ]; then
    nx_hang_up "$nx_job" "$nx_status"
    [ -z "$nx_slot" ] || nx_free_slot "$nx_slot"
  else
    nx_await_release "${nx_stopping#* }"
    nx_log='' nx_reap=''
    # Only the next run needs to know where this one's output ends. What tmux has passed on outlives the pane.
    [ "${nx_stopping% *}" = restart ] || nx_end_mark=''
  fi
  # The stopper repeats its signal until we have left.
  trap '' USR1
  # shellcheck disable=SC2086
  [ -z "$nx_spoolers" ] || wait $nx_spoolers
  [ "$nx_status" = 0 ] || nx_reap=''
  nx_patience=5
  [ -z "$nx_stopping" ] || nx_patience=1
  [ -r /proc/self/stat ] && [ -z "$nx_end_mark" ] || nx_patience=0.1
  if [ -n "$nx_end_mark" ] && ! nx_await_mark "$nx_record_path" "$nx_end_mark-$$"; then
    nx_note_event "$nx_record_path" incomplete
    nx_flag_unrecorded output
  fi
  # Only exec closes the copy of the terminal that job control keeps.
  exec /bin/sh -c "$nx_last_steps" sh "$nx_status" "$nx_patience" "$nx_record_path" "$nx_log" "$nx_reap"
}

# GROUP STATUS: hangs up what the command has left. Prints nothing.
nx_hang_up() {
  # After somebody's SIGTERM a wrapping shell dies at once, while its program may still be saving its state.
  # shellcheck disable=SC2009
  while [ "$2" = 143 ] && ps -A -o stat= -o pgid= | grep -q "^[^Z]* $1\$"; do sleep 0.1; done
  kill -HUP "-$1"
}

# RECORD: sets $nx_stopping to `VERB SECONDS` if the record says that this run is being stopped, and fails otherwise.
nx_read_intent() {
  nx_stopping=
  [ -r "$1/status" ] || return 1
  while read -r nx_intent nx_verb nx_seconds _; do
    case $nx_intent in
      run) nx_stopping= ;;
      killed) nx_stopping="$nx_verb $nx_seconds" ;;
    esac
  done <"$1/status"
  [ -n "$nx_stopping" ]
}

# SECONDS: waits for the USR1 that `kill` or `restart` sends when the job's processes have ended. Needs $nx_released.
nx_await_release() {
  [ -z "$nx_released" ] || return 0
  sleep "$1" >/dev/null &
  wait $! || kill $!
}

# RECORD MARK: prints the mark invisibly, and fails unless it is recorded within about 5 s of the recorder's last progress.
nx_await_mark() (
  cd "$1" || exit 0
  printf '\033]7979;%s\007' "$2"
  before=- turns=10
  # Few looks, or many jobs that end together would keep tmux itself from running.
  while [ "${nx_newest-0}" != "$before" ] && [ $((turns -= 1)) -ge 0 ]; do
    nx_find_segments output
    before=$nx_newest
    for pause in '' 0.002 0.005 0.01 0.02 0.04 0.08 0.15 0.3 0.5 1 1 1 1; do
      [ -z "$pause" ] || sleep "$pause"
      nx_find_segments output
      for offset in $nx_older $nx_newest; do tail -c 100000 "output.$offset"; done | LC_ALL=C grep -qF -e "$2" && exit
    done
  done
  exit 1
)
