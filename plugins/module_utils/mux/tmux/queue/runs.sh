# shellcheck shell=sh disable=SC2034,SC2154
# The supervisor's share of the queue and of a restart policy.

# RECORD QUEUED: sets $nx_slot to the file of the job's slot, $nx_count to its restarts so far, $nx_pause to the wait that
# came before this run, if any, and $nx_began. QUEUED is the line to print before a later run that the queue has started.
nx_recall_runs() {
  nx_slot='' nx_count=${NX_RETRIED%% *} nx_pause=${NX_RETRIED#* } nx_began=''
  unset NX_RETRIED
  [ -z "$nx_pause" ] || nx_began=${nx_pause#* } nx_pause=${nx_pause% *}
  [ -n "$2" ] || return 0
  read -r nx_number nx_key nx_gpu <"$1/slot"
  [ -z "$nx_key" ] || nx_slot=${1%/*}/queue/slot.$nx_key
  [ -z "$nx_pause" ] || return 0
  [ -z "$nx_key" ] || export NX_LAUNCH_ENVIRONMENT="export NX_SLOT=$nx_number${nx_gpu:+ CUDA_VISIBLE_DEVICES=$nx_gpu}
$NX_LAUNCH_ENVIRONMENT"
  nx_read_status "$1"
  nx_count=$nx_restarts
  [ "$nx_runs" = 0 ] || echo "$2"
  [ "$nx_count" = 0 ] || nx_own_tmux set-option -p -t "$TMUX_PANE" @nx_restarts "$nx_count"
}

# FILE: gives the slot up, and has the next job started.
nx_free_slot() {
  echo >>"$1"
  (
    trap '' HUP
    /bin/sh "${1%/*}/advance" </dev/null >/dev/null 2>&1 &
  )
}

# TIME: becomes the supervisor of another run, unless the policy or `kill` forbids that. Needs $nx_status, $nx_count,
# $nx_pause, $nx_began, and $nx_policy, $nx_retries, $nx_job, $nx_record_path, $nx_script, $nx_last_steps and $nx_self.
nx_retry() {
  [ "$nx_policy" = always ] || [ "$nx_status" != 0 ] || return 0
  nx_count=$((${nx_count:-0} + 1))
  if [ "$nx_count" -gt "${nx_retries:-$nx_count}" ] || nx_ask_intent; then return 0; fi
  nx_hang_up "$nx_job" "$nx_status"
  # A run that has lasted a minute begins the back-off anew.
  nx_pause=$(($1 - ${nx_began:-0} >= 60 ? 1 : nx_pause >= 30 ? 60 : 2 * nx_pause))
  nx_note_event "$nx_record_path" "retry $nx_count $nx_status $1"
  nx_own_tmux set-option -p -t "$TMUX_PANE" @nx_restarts "$nx_count"
  stty sane
  echo "--- exited $nx_status; nx runs it again in $nx_pause s ---"
  nx_await_release "$nx_pause"
  ! nx_ask_intent || return 0
  [ -t 0 ] || exit 129
  export NX_RETRIED="$nx_count $nx_pause $(($1 + nx_pause))"
  # A loop would not do: bash leaves one when a job stops.
  exec /bin/sh -c "$nx_self" sh "$nx_script" "$nx_last_steps" "$nx_self"
}

# Sets $nx_stopping to `VERB SECONDS` if the pane is being stopped, and fails otherwise.
nx_ask_intent() {
  nx_stopping=$(nx_own_tmux display-message -p -t "$TMUX_PANE" '#{@nx_stopping}')
  [ -n "$nx_stopping" ]
}
