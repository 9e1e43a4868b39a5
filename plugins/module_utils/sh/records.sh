# shellcheck shell=sh disable=SC2154
# The records of jobs. docs/records.md has their format.

# RECORDS SOCKET: sets $nx_jobs to that server's directory. Homes are shared, so each machine has its own.
nx_locate_jobs() {
  nx_machine=
  { read -r nx_machine </etc/machine-id; } 2>/dev/null
  [ -n "$nx_machine" ] || nx_machine=$(uname -n)
  nx_jobs=$2${TMUX_TMPDIR:+@${TMUX_TMPDIR%/}}
  [ "${nx_jobs#"$2"}" != @/tmp ] || nx_jobs=$2
  while [ "${nx_jobs#*/}" != "$nx_jobs" ]; do nx_jobs=${nx_jobs%%/*}_${nx_jobs#*/}; done
  nx_jobs=$1/$nx_machine/$nx_jobs
}

# PID: sets $nx_identity to BOOT:PID:START, which no other process ever has. Fails if it has ended.
nx_identify() {
  if [ -r /proc/self/stat ]; then
    { read -r nx_boot </proc/sys/kernel/random/boot_id; read -r nx_stat <"/proc/$1/stat"; } 2>/dev/null || return 1
    # shellcheck disable=SC2086
    set -- "$1" ${nx_stat##*') '}
    nx_identity=$nx_boot:$1:${21}
  else
    # shellcheck disable=SC2046
    set -- "$1" $(LC_ALL=C TZ=UTC0 ps -o stat= -o lstart= -p "$1" 2>/dev/null | tr -d :)
    nx_identity=:$1:$4$5$6$7
  fi
  case ${2:-Z} in Z*) return 1 ;; esac
}

# IDENTITY: returns whether that process still runs.
nx_is_alive() {
  set -- "$1" "${1#*:}"
  nx_identify "${2%%:*}" && [ "$nx_identity" = "$1" ]
}

# IDENTITY…: returns whether one of those processes still runs.
nx_any_alive() {
  for nx_process; do
    ! nx_is_alive "$nx_process" || return 0
  done
  return 1
}

# RECORD: sets $nx_state to queued, run, ended or nothing; $nx_run to the three processes of its present run, $nx_runs to
# how many it has had, $nx_restarts to how many its policy has made, $nx_ticket to its place in the queue, and $nx_held to when a
# move has claimed it.
# shellcheck disable=SC2034
nx_read_status() {
  nx_state='' nx_run='' nx_runs=0 nx_restarts=0 nx_ticket='' nx_held=0
  [ -r "$1/status" ] || return 0
  while read -r nx_event nx_detail; do
    case $nx_event in
      begin) nx_restarts=0 nx_held=0 ;;
      queued) nx_state=queued nx_run='' nx_ticket=${nx_detail% *} ;;
      run) nx_state=run nx_run=$nx_detail nx_runs=$((nx_runs + 1)) ;;
      retry) nx_restarts=${nx_detail%% *} ;;
      held) nx_state=ended nx_held=$nx_detail ;;
      kept) nx_held=0 ;;
      exited | killed | removed) nx_state=ended ;;
    esac
  done <"$1/status"
}

# ID…: prints `ID/alive:WHO` for those of each job's supervisor, command and server that run. In the jobs' directory.
nx_print_alive() (
  exec 2>/dev/null
  for id; do
    nx_read_status "$id"
    run=$nx_run
    for who in supervisor command server; do
      [ -z "$run" ] || ! nx_is_alive "${run%% *}" || echo "$id/alive:$who"
      run=${run#* }
    done
  done
)

# "FILE…" ID…: prints `ID/FILE:LINE` for each line of those files. In the jobs' directory.
nx_print_files() (
  files=$1
  shift
  for id; do
    for file in $files; do echo "$id/$file"; done
  done | LC_ALL=C xargs grep -as '' /dev/null
  exit 0
)

# JOBS "LIVE-ID…": sets $nx_orphans to the jobs that were not removed, and that no pane has.
nx_find_orphans() {
  nx_orphans='' nx_turn=$((${nx_turn-0} + 1))
  for nx_id in $2; do
    case $nx_id in *[!0-9a-f]*) ;; *) eval "nx_live_$nx_id=$nx_turn" ;; esac
  done
  for nx_id in "$1"/listed/*; do
    nx_id=${nx_id#"$1"/listed/}
    case $nx_id in *[!0-9a-f]*) ;; *) eval "[ \"\${nx_live_$nx_id-}\" = $nx_turn ]" || nx_orphans="$nx_orphans $nx_id" ;; esac
  done
}

# RECORD LOOKS: returns when the job's supervisor has ended, or after so many looks, 10 ms apart. Prints nothing.
nx_await_end() (
  looks=$2 supervisor=''
  while [ $((looks -= 1)) -ge 0 ] && sleep 0.01; do
    [ -n "$supervisor" ] || { read -r _ && read -r _ supervisor _; } 2>/dev/null <"$1/status"
    [ -z "$supervisor" ] || nx_is_alive "$supervisor" || break
  done
)

# STREAM: sets $nx_newest and $nx_older to the offsets of its last two segments in this directory, or to nothing.
nx_find_segments() {
  nx_newest='' nx_older=''
  for nx_segment in "$1".[0-9]*; do
    [ -e "$nx_segment" ] || continue
    nx_segment=${nx_segment##*.}
    if [ "$nx_segment" -gt "${nx_newest:--1}" ]; then
      nx_older=$nx_newest nx_newest=$nx_segment
    elif [ "$nx_segment" -gt "${nx_older:--1}" ]; then
      nx_older=$nx_segment
    fi
  done
}

# RECORD NAME LAUNCH ENVIRONMENT KEEP-OUTPUT: makes a record, or opens an old one for another run.
# After a failure it prints the cause, and leaves nothing of a new one.
nx_open_record() (
  umask 077
  [ -e "$1" ] || trap 'rm -rf "$1"' EXIT
  mkdir -p "$1" "${1%/*}/listed" && cd "${1%/*}" || exit
  nx_write_record "${1##*/}" "$2" "$3" "$4" "$5" "$(date +%s)" || exit
  trap - EXIT
)

# ID NAME LAUNCH ENVIRONMENT KEEP-OUTPUT TIME: in the jobs' directory. For a new record this starts no process.
nx_write_record() {
  nx_find_segments "$1/output"
  nx_offset=0
  [ -z "$nx_newest" ] || nx_offset=$((nx_newest + $(wc -c <"$1/output.$nx_newest")))
  # Only a program names the cause of a failed write in every shell.
  printf '%s\n' "$3" 2>/dev/null >>"$1/launch" || { printf '\n%s\n' "$3" | cat >>"$1/launch"; } || return
  [ -z "$5" ] || [ -n "$nx_newest" ] || true >"$1/output.0" || return
  [ -z "$4" ] || printf '%s\n' "$4" >"$1/environment" || return
  printf '%s\n' "$2" >"$1/name" && echo "begin $nx_offset $6" >>"$1/status" && true >"listed/$1" || return
  [ ! -e "$1/removed" ] || rm -f "$1/removed"
}

# JOBS ID…: removes the records of jobs that never ran.
nx_discard() (
  cd "$1" 2>/dev/null || exit 0
  shift
  [ $# = 0 ] || rm -rf "$@"
)

# RECORD NAME: notes the session's new name, if there is a record.
nx_note_name() {
  [ ! -e "$1/name" ] || printf '%s\n' "$2" >>"$1/name"
}

# RECORD: puts a job that was removed on the list again.
nx_relist() (
  exec 2>/dev/null
  umask 077
  cd "$1" && echo "listed $(date +%s)" >>status && true >"../listed/${1##*/}" && rm -f removed
)

# JOBS LINE ID…: adds the line and the time to each one's status.
nx_note_status() (
  cd "$1" || exit
  line="$2 $(date +%s)"
  shift 2
  for id; do echo "$line" >>"$id/status"; done
)

# JOBS HOW ID…: takes the jobs off the list, and forgets their variables.
nx_retire() (
  umask 077
  cd "$1" || exit
  line="removed $2 $(date +%s)" files=''
  shift 2
  for id; do
    [ -e "listed/$id" ] || continue
    echo "$line" >>"$id/status"
    true >"$id/removed"
    files="$files listed/$id"
    for file in environment start; do [ ! -e "$id/$file" ] || files="$files $id/$file"; done
  done
  [ "${#files}" -lt 100000 ] || { echo "$files" | xargs rm -f; exit; }
  # shellcheck disable=SC2086
  [ -z "$files" ] || exec rm -f $files
)

# JOBS LINE…: notes what became of sessions, for the snapshots that hold them. They are as they are either way, so it
# never fails.
nx_note_fates() (
  exec 2>/dev/null
  umask 077
  jobs=$1
  shift
  [ -d "$jobs" ] || mkdir -p "$jobs"
  printf '%s\n' "$@" >>"$jobs/fates"
  exit 0
)

# RECORDS SOCKET: prints all that the node knows of the ends of that server's jobs and sessions.
nx_print_fates() (
  nx_locate_jobs "$1" "$2"
  cd "$nx_jobs" 2>/dev/null || exit 0
  nx_find_orphans . ''
  # shellcheck disable=SC2086
  nx_print_alive $nx_orphans
  nx_print_files 'status conversation' [0-9a-f]*[0-9a-f]
  cat tombstones 2>/dev/null
  LC_ALL=C grep -as '' /dev/null fates
  exit 0
)
