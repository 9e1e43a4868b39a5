# shellcheck shell=sh disable=SC2034,SC2154
# Starting queued jobs. All of this runs with the queue's lock, in the jobs' directory. docs/records.md has the files.

# JOBS [boot]: the queue's own script. It starts a server only at boot.
nx_advance_queue() (
  { read -r nx_program && read -r nx_socket && read -r own && read -r sockets && read -r shell && read -r path &&
    read -r language; } <"$1/queue/server" || exit
  export TMUX_TMPDIR="$sockets"
  [ -n "$sockets" ] || unset TMUX_TMPDIR
  if [ -n "${2-}" ]; then
    export SHELL="$shell" PATH="$path" LANG="$language"
    nx_resume_queue "$1" "$own"
  else
    nx_with_queue "$1" nx_start_waiting "$own" ''
  fi
)

# JOBS COMMAND…: runs it there with the lock, and returns its status.
nx_with_queue() (
  cd "$1" || exit
  shift
  nx_with_lock queue/lock "$@"
)

# JOBS USERS-OWN: queues the lost jobs whose policy asks for that, and starts what can start. Prints why that fails.
nx_resume_queue() {
  [ ! -d "$1/queue" ] || nx_with_queue "$1" nx_revive_and_start "$2"
}

# USERS-OWN: the share of nx_resume_queue that needs the lock.
nx_revive_and_start() (
  for id in listed/*; do
    id=${id#listed/}
    { [ -s "$id/policy" ] && [ -s "$id/start" ] && read -r kind retries <"$id/policy"; } || continue
    nx_read_status "$id"
    if [ "$nx_state" != run ] || [ "$nx_restarts" -ge "${retries:-$((nx_restarts + 1))}" ]; then continue; fi
    # shellcheck disable=SC2086
    ! nx_any_alive $nx_run || continue
    nx_begin_tickets && echo "retry $((nx_restarts + 1)) lost $nx_time" >>"$id/status" && nx_give_ticket "$id" "$kind"
  done
  nx_start_waiting "$1" yes
)

# USERS-OWN START-SERVER: starts the jobs in order, until no slot is free. Prints why one cannot start, and fails.
nx_start_waiting() (
  for ticket in queue/waiting/*; do
    [ -e "$ticket" ] || break
    id=${ticket##*.} slot=''
    case $ticket in */slot.*) slot=$(nx_print_free_slot) || break ;; esac
    nx_read_status "$id"
    if [ "$nx_state $nx_ticket" = "queued ${ticket##*/}" ]; then
      echo "$slot" >"$id/slot" || exit
      nx_start_job "$id" "$@"
      case $? in 0) ;; 3) continue ;; 4) break ;; *) exit 1 ;; esac
      echo >>queue/changes
      [ -s "$id/policy" ] || ticket="$ticket $id/start"
    fi
    # shellcheck disable=SC2086
    rm -f $ticket
  done
  exit 0
)

# Prints the NUMBER, KEY and GPU of the first slot that no living process has, or fails. Jobs in the slots of an earlier
# setting count too.
nx_print_free_slot() (
  taken=' ' room=0 free=''
  for file in queue/slot.*; do
    owners=''
    [ ! -e "$file" ] || while read -r line; do owners=$line; done <"$file"
    # shellcheck disable=SC2086
    ! nx_any_alive $owners || taken="$taken${file#*.} " room=$((room - 1))
  done
  while read -r number key gpu; do
    room=$((room + 1))
    case $free:$taken in :*" $key "*) ;; :*) free="$number $key $gpu" file=queue/slot.$key ;; esac
  done <queue/slots
  [ "$room" -gt 0 ] && true >"$file" && echo "$free"
)

# ID USERS-OWN START-SERVER: makes the job's session, and returns once its supervisor has taken over. Until then nothing
# has run, so it may be tried again. Returns 3 if another session has its name, and 4 if there is no server.
nx_start_job() (
  lines=$(cat "$1/start") || exit
  for _ in 1 2 3; do
    if [ -n "$3" ]; then said=$(nx_source "$2" "$lines" 2>&1); else said=$(nx_with_lines "$lines" nx_tmux 2>&1); fi
    nx_await_run "$1" "$said" && exit
    case $nx_answer in
      *"$1:0:"*) said='its pane has not begun to run' && break ;;
      *"$1:1:"*) pane=${nx_answer#*"$1:1:"} && nx_tmux kill-pane -t "${pane%%:*}" ;;
      '') [ -n "$3" ] || exit 4 ;;
      *) case $said in *'duplicate session'*) exit 3 ;; esac ;;
    esac
  done
  echo "${said:-its pane ends at once}"
  exit 1
)

# ID COMPLAINT: returns whether the job leaves the queue, while it has a live pane and for about 10 s. Otherwise it sets
# $nx_answer to the panes.
nx_await_run() {
  nx_run_looks=0
  while nx_read_status "$1" && [ "$nx_state" = queued ]; do
    nx_run_looks=$((nx_run_looks + 1))
    if [ -n "$2" ] || [ $((nx_run_looks % 20)) = 0 ]; then
      nx_read_or_none list-panes -a -F '#{@nx_job}:#{pane_dead}:#{pane_id}:' >/dev/null
      case $nx_answer in *"$1:0:"*) [ "$nx_run_looks" -lt 3000 ] || break ;; *) break ;; esac
    fi
    sleep 0.002
  done
  nx_read_status "$1"
  [ "$nx_state" != queued ]
}

# RECORD PID: beside a job's recorder. A supervisor that is killed starts no next job, so this does once the slot is free.
nx_guard_slot() (
  nx_identify "$2" && supervisor=$nx_identity
  while sleep 1 && nx_any_alive ${supervisor:+"$supervisor"}; do :; done
  nx_read_status "$1"
  # shellcheck disable=SC2086
  while nx_any_alive ${nx_run% *}; do sleep 1; done
  while [ -e "${1%/*}/queue/advance" ] && ! /bin/sh "${1%/*}/queue/advance"; do sleep 5; done
)
