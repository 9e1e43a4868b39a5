# shellcheck shell=sh disable=SC2154
# The far end of a job's `pipe-pane`. tmux buffers without limit for a reader that has stopped, so these always read on.

# RECORD LOG JOB-BYTES DAYS NODE-KIBIBYTES: with no JOB-BYTES the record keeps no output.
nx_record() {
  umask 077
  # Or each piece of output would wake it at the cost of tmux's turn, and so of the job's.
  renice -n 5 -p $$ >/dev/null 2>&1
  [ -z "$1" ] || nx_sweep_now_and_then "${1%/*}" "$4" "$5" &
  if [ -n "$2" ]; then
    { tee /dev/stderr | nx_keep_log "$2" 2>/dev/null; } 2>&1 | nx_keep_output "$@"
  else
    nx_keep_output "$@"
  fi
  [ -z "$1" ] || nx_witness "$1"
}

nx_keep_output() {
  if [ -n "$3" ] && cd "$1"; then
    nx_keep output "$3" "$5"
  else
    cat >/dev/null
  fi
}

# STREAM BYTES [NODE-KIBIBYTES]: copies stdin into segments in this directory, each named by its offset.
# After a failed write the next segment skips an offset, by which readers know of the gap.
nx_keep() {
  nx_find_segments "$1"
  nx_start=${nx_newest:-0} nx_in_gap=''
  nx_full=$(($2 / 64))
  nx_reads=$((nx_full < 4194304 ? nx_full / 8192 : 512))
  while [ "$1" = output ] || [ -e client ]; do
    nx_copy_some "$1.$nx_start" $((nx_full > 33554432 ? 65536 : nx_full / nx_reads)) "$nx_reads"
    nx_copied=$?
    [ "$nx_copied" != 2 ] || return 0
    nx_size=$(wc -c <"$1.$nx_start") || nx_size=0
    if [ "$nx_copied" != 0 ]; then
      [ -n "$nx_in_gap" ] && [ $((nx_size)) = 0 ] && continue
      nx_start=$((nx_start + nx_size + 1)) nx_in_gap=yes
      true >>"$1.$nx_start" || nx_flag_unrecorded "$1"
    elif nx_in_gap='' && [ $((nx_size)) -ge "$nx_full" ]; then
      nx_start=$((nx_start + nx_size))
      true >>"$1.$nx_start"
      nx_drop_segments "$1" $((nx_start - $2 - 2 * nx_full))
      [ -z "${3-}" ] || (cd ../.. && nx_shed_output "$3") &
    fi
  done
  rm -f "$1".[0-9]*
  cat >/dev/null
}

# FILE BLOCK COUNT: appends what so many reads give, each at once. Returns 1 if some was lost, and 2 at the end.
nx_copy_some() {
  if true >>"$1"; then
    nx_said=$(LC_ALL=C dd bs="$2" count="$3" 2>&1 >>"$1")
  else
    nx_said=$(LC_ALL=C dd bs=262144 count=1 2>&1 >/dev/null) && false
  fi
  set -- $?
  # With no dd, nothing would ever be read.
  [ "$1" != 127 ] || { cat >/dev/null; return 2; }
  case "
$nx_said" in *"
0+0 records in"*) return 2 ;; esac
  [ "$1" = 0 ]
}

# STREAM OFFSET: removes the segments that begin before it. What a client has yet to fetch waits for that client.
nx_drop_segments() {
  for nx_old in "$1".[0-9]*; do
    [ "${nx_old##*.}" -lt "$2" ] || continue
    while [ "$1" != output ] && [ -e "$nx_old" ] && ! nx_client_has_gone 600; do sleep 0.1; done
    rm -f "$nx_old"
  done
}

# SECONDS: whether the lease of this directory's client ran out longer ago than that.
nx_client_has_gone() {
  [ -e client ] || return 0
  read -r nx_lease <client && [ $((nx_lease + $1)) -lt "$(date +%s)" ]
}

# FILE: appends stdin to it. Where a write failed, a line says so.
nx_keep_log() {
  while :; do
    nx_copy_some "$1" 65536 1000
    case $? in 0) continue ;; 2) return 0 ;; esac
    # The note must come before the next output, so wait for one byte of that.
    while nx_byte=$(dd bs=1 count=1 | od -An -to1 | tr -d ' ') && [ -n "$nx_byte" ]; do
      # shellcheck disable=SC2059
      printf "\\r\\n[nx: output is missing here]\\r\\n\\$nx_byte" >>"$1" && break
      dd bs=262144 count=1 >/dev/null
    done
  done
}

# RECORD: the pipe has closed. If the server outlives that, a user did it, and the job was not lost.
nx_witness() {
  sleep 2
  [ -e "${1%/*}/listed/${1##*/}" ] || return 0
  case $(nx_own_tmux list-panes -a -F '#{pid}:#{pane_id}:#{@nx_job}:') in
    *"$PPID:$TMUX_PANE:${1##*/}:"*) nx_flag_unrecorded output ;;
    *":${1##*/}:"*) ;;
    "$PPID":*) nx_retire "${1%/*}" closed "${1##*/}" ;;
  esac
}

# STREAM: for a gap that the disk cannot tell of.
nx_flag_unrecorded() {
  nx_own_tmux set-option -pa -t "$TMUX_PANE" @nx_unrecorded "$1,"
}

# Runs the tmux of the server that started this shell, which need not be on the PATH.
nx_own_tmux() {
  if [ -x "/proc/$PPID/exe" ]; then
    "/proc/$PPID/exe" "$@" 2>/dev/null
  else
    tmux "$@" 2>/dev/null
  fi
}
