# shellcheck shell=sh disable=SC2154
# Writing and reading a job's output, which is in segments.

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
    nx_dd_said=$(LC_ALL=C dd bs="$2" count="$3" 2>&1 >>"$1")
  else
    nx_dd_said=$(LC_ALL=C dd bs=262144 count=1 2>&1 >/dev/null) && false
  fi
  set -- $?
  # With no dd, nothing would ever be read.
  [ "$1" != 127 ] || { cat >/dev/null; return 2; }
  case "
$nx_dd_said" in *"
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

# SECONDS: returns whether the lease of this directory's client ran out longer ago than that.
nx_client_has_gone() {
  [ -e client ] || return 0
  read -r nx_lease_end <client && [ $((nx_lease_end + $1)) -lt "$(date +%s)" ]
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
