# shellcheck shell=sh
# The far end of a job's `pipe-pane`. tmux buffers without limit for a reader that has stopped, so these always read on.

# RECORD LOG JOB-BYTES DAYS NODE-KIBIBYTES: reads stdin to its end. With no JOB-BYTES the record keeps no output.
nx_record() {
  umask 077
  # Or each piece of output would wake it at the cost of tmux's turn, and so of the job's.
  renice -n 5 -p $$ >/dev/null 2>&1
  [ -z "$1" ] || { echo $$ >"$1/recorder"; } 2>/dev/null
  [ -z "$1" ] || nx_sweep_now_and_then "${1%/*}" "$4" "$5" &
  if [ -n "$2" ]; then
    { tee /dev/stderr | nx_keep_log "$2" 2>/dev/null; } 2>&1 | nx_keep_output "$@"
  else
    nx_keep_output "$@"
  fi
  [ -z "$1" ] || nx_witness "$1"
}

# RECORD LOG JOB-BYTES DAYS NODE-KIBIBYTES: the record's share of nx_record. Prints nothing.
nx_keep_output() {
  if [ -n "$3" ] && cd "$1"; then
    nx_keep output "$3" "$5"
  else
    cat >/dev/null
  fi
}

# RECORD: the pipe has closed. If the server outlives that, a user did it, and the job was not lost. tmux 3.8 also closes
# that of a pane that dies, and a restart then brings another recorder.
nx_witness() {
  sleep 2
  [ -e "${1%/*}/listed/${1##*/}" ] || return 0
  { read -r nx_recorder <"$1/recorder"; } 2>/dev/null && [ "$nx_recorder" != $$ ] && return
  nx_last_event=$(tail -n 1 "$1/status")
  nx_panes=$(nx_own_tmux list-panes -a -F '#{pid}:#{pane_id}:#{@nx_job}:#{pane_dead}')
  # A job that goes back into the queue leaves its pane too.
  case $(tail -n 1 "$1/status") in queued* | held*) return ;; "$nx_last_event") ;; *) return ;; esac
  case $nx_panes in
    *"$PPID:$TMUX_PANE:${1##*/}:0"*) nx_flag_unrecorded output ;;
    *":${1##*/}:"*) ;;
    "$PPID":*) nx_retire "${1%/*}" closed "${1##*/}" ;;
  esac
}

# STREAM: notes on the pane a gap that the disk cannot tell of.
nx_flag_unrecorded() {
  nx_own_tmux set-option -pa -t "$TMUX_PANE" @nx_unrecorded "$1,"
}

# COMMAND…: runs the tmux of the server that started this shell, which need not be on the PATH. Returns its status.
nx_own_tmux() {
  if [ -x "/proc/$PPID/exe" ]; then
    "/proc/$PPID/exe" "$@" 2>/dev/null
  else
    tmux "$@" 2>/dev/null
  fi
}
