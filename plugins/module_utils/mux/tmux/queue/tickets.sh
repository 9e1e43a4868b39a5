# shellcheck shell=sh disable=SC2154
# Putting jobs into the queue, and taking them out. From nx_begin_tickets on, these run with its lock, in the
# jobs' directory.

# JOBS USERS-OWN FILE FUNCTIONS SCRIPT: writes what the queue needs to run with no client. Needs $nx_program and $nx_socket.
nx_furnish_queue() (
  umask 077
  [ -d "$1/queue/waiting" ] || mkdir -p "$1/listed" "$1/queue/lock" "$1/queue/waiting" || exit
  cd "$1/queue" || exit
  [ -s "$3" ] || nx_replace_file "$3" "$4" || exit
  nx_replace_file advance "$5" && nx_replace_file server "$(command -v "$nx_program")
$nx_socket
$2
${TMUX_TMPDIR-}
${SHELL-}
$PATH
${LANG-}"
)

# RECORD START POLICY: stores how the node starts the job again.
nx_keep_start() (
  umask 077
  nx_replace_file "$1/start" "$2" && nx_replace_file "$1/policy" "$3"
)

# FILE TEXT: gives it that text in one step.
nx_replace_file() {
  printf '%s\n' "$2" >"$1.$$" && mv -f "$1.$$" "$1"
}

# Sets $nx_place to the number of the queue's last ticket, and $nx_time.
nx_begin_tickets() {
  nx_place=1000000000 nx_time=$(date +%s)
  for nx_waiting in queue/waiting/*; do
    nx_waiting=${nx_waiting#*.}
    case $nx_waiting in [0-9]*) [ "${nx_waiting%.*}" -le "$nx_place" ] || nx_place=${nx_waiting%.*} ;; esac
  done
  echo >>queue/changes
}

# ID slot|now: the job joins the queue with the last of these steps. Needs $nx_place and $nx_time.
nx_give_ticket() {
  nx_place=$((nx_place + 1))
  true >"queue/waiting/$2.$nx_place.$1" && echo "queued $2.$nx_place.$1 $nx_time" >>"$1/status"
}

# ID KIND START POLICY NAME LAUNCH ENVIRONMENT KEEP-OUTPUT: writes or renews its record, and queues it. Needs $nx_time.
nx_queue_job() {
  printf '%s\n' "$3" >"$1/start" || return
  [ -z "$4" ] || echo "$4" >"$1/policy" || return
  nx_write_record "$1" "$5" "$6" "$7" "$8" "$nx_time" && nx_give_ticket "$1" "$2"
}

# NAMES: prints `taken NAME` for each of those lines that a session or a queued job has, and fails if there is one.
nx_check_names() (
  nx_read_or_none list-sessions -F '#{session_name}' || exit
  {
    printf '%s\n\n%s\n' "$1" "$nx_answer"
    for ticket in queue/waiting/*; do [ ! -e "$ticket" ] || echo "${ticket##*.}/name"; done | xargs cat /dev/null
  } 2>/dev/null | LC_ALL=C awk '
    !listed { if ($0 == "") listed = 1; else wanted[$0] = 1; next }
    $0 in wanted { print "taken " $0; found = 1 }
    END { exit found }'
)

# "ID…" FUNCTION: makes directories for those records, and calls it to queue the jobs. If that fails, none of those stays.
nx_queue_jobs() (
  umask 077
  [ -z "$1" ] || echo "$1" | xargs mkdir -p || exit
  nx_begin_tickets && "$2" && exit
  for id in $1; do echo "listed/$id $id"; done | xargs rm -rf
  echo 'the records cannot be written'
  exit 1
)

# ID SUPERVISOR: fails, and prints `outrun ID`, unless it is listed and its last run is still that process's.
nx_is_as_seen() {
  nx_read_status "$1"
  set -- "$1" "$2" "${nx_run#*:}"
  [ -e "listed/$1" ] && [ "$nx_state" != queued ] && [ "${3%%:*}" = "$2" ] && return
  echo "outrun $1"
  return 1
}

# EVENT ID…: notes the event for each that does not run, so that it does not start. Prints `withdrawn ID` for those.
# A move has two minutes in which no other can take its job.
nx_withdraw() (
  event=$1 now=$(date +%s) tickets=''
  shift
  for id; do
    nx_read_status "$id"
    # shellcheck disable=SC2086
    case $nx_state in
      queued) tickets="$tickets queue/waiting/$nx_ticket" ;;
      run) ! nx_any_alive ${nx_run% *} || continue ;;
      *) { [ "$event" = held ] && [ -e "listed/$id" ] && [ $((now - nx_held)) -ge 120 ]; } || continue ;;
    esac
    echo "$event $now" >>"$id/status" || exit
    echo "withdrawn $id"
  done
  echo "$tickets" | xargs rm -f
  echo >>queue/changes
  exit 0
)

# ID NAME START: of a job that has no pane. Fails with 3 if it has started since it was seen.
nx_rename_record() (
  umask 077
  nx_read_status "$1"
  # shellcheck disable=SC2086
  ! nx_any_alive ${nx_run% *} || exit 3
  [ ! -e "$1/start" ] || nx_replace_file "$1/start" "$3" || exit
  nx_replace_file "$1/name" "$2"
)
