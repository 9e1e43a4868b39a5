# shellcheck shell=sh
# Ending all the processes of panes. A row is OWNER:PID:START:ROLE:SIGNAL:NAME, and a table is rows apart by spaces.
# The roles are program, shell, supervisor, server and spared. A server is left to end in its own way.
# A START of `of-PID` is any child of that process.

# SECONDS TABLE: sends SIGTERM, waits up to that long, sends SIGKILL, and prints the table of what is left.
nx_stop() (
  command -v awk >/dev/null || { echo 'ending a job needs awk on the node'; exit 1; }
  sleep "$1" >/dev/null 2>&1 &
  timer=$! since=$! late='' tries=0 last_tries=120 roots="-:$$:any:spared $2"
  trap 'kill -KILL "$timer" 2>/dev/null' EXIT
  table=$(nx_trace "$roots") || { echo 'the processes of the node cannot be listed'; exit 1; }
  shared=$(nx_find_ssh_masters "$table")
  [ -z "$shared" ] || table=$(nx_trace "$roots $shared")
  while nx_signal "$table" "$late" && [ "$last_tries" -gt 0 ]; do
    tries=$((tries + 1))
    nx_pause_stop "$table" "$tries"
    kill -0 "$timer" 2>/dev/null || late=yes last_tries=$((last_tries - 1))
    nx_supervisors_have_left "$table" && table='' && break
    : &
    table=$(nx_trace "$table" "$since" $!) since=$!
  done
  printf '%s\n' "$table"
)

# TABLE TRIES: sleeps before the next look. One at thousands of processes takes the time that they need for ending.
nx_pause_stop() {
  if [ "${#1}" -gt 20000 ]; then
    sleep 0.2
  elif [ "$2" -ge 10 ]; then
    sleep 0.05
  elif [ "$2" -gt 1 ]; then
    sleep 0.003
  fi
}

# TABLE: returns whether it has only supervisors, and they end within a moment. That saves a look at every process.
nx_supervisors_have_left() (
  case $1 in *:program:* | *:shell:* | *:supervisor:none:*) exit 1 ;; esac
  tries=5
  for row in $1; do
    case $row in *:supervisor:*) row=${row#*:} ;; *) continue ;; esac
    while nx_identify "${row%%:*}"; do
      [ $((tries -= 1)) -gt 0 ] || exit 1
      sleep 0.002
    done
  done
)

# TABLE LATE: sends each process its signal. Fails if none is left.
nx_signal() {
  # Supervisors are let go a few at a time, since each needs tmux for its last output.
  nx_left=1 nx_room=400
  for nx_row in $1; do
    nx_pid=${nx_row#*:}
    nx_pid=${nx_pid%%:*}
    case $2$nx_row in
      *:spared:* | *:master:* | *:server:*) continue ;;
      *:supervisor:USR1:*) [ $((nx_room -= 1)) -lt 0 ] || kill -USR1 "$nx_pid" ;;
      *:supervisor:*) ;;
      yes*) kill -KILL "$nx_pid" ;;
      *:TERM:*) kill -TERM "$nx_pid" && kill -CONT "$nx_pid" ;;
      *:HUP:*) kill -HUP "$nx_pid" && kill -CONT "$nx_pid" ;;
    esac 2>/dev/null
    nx_left=0
  done
  return "$nx_left"
}

# TABLE: prints a line `survivor ROW` for each of its programs that still runs.
nx_print_survivors() (
  case $1 in *:program:* | *:shell:*) sleep 0.3 ;; *) exit 0 ;; esac
  for row in $(nx_trace "$1"); do
    case $row in *:program:* | *:shell:*) echo "survivor $row" ;; esac
  done
)

# [TABLE FIRST LAST]: prints the `stat` of every process. Linux gives ids out in turn, so since a look at which FIRST was
# the newest, those of the table and those up to LAST are enough.
nx_print_stats() (
  exec 2>/dev/null
  if [ -z "${3-}" ] || [ "$3" -le "$2" ] || [ $(($3 - $2)) -gt 500 ]; then exec cat /proc/[0-9]*/stat; fi
  files=/proc/$$/stat pid=$2
  while [ $((pid += 1)) -lt "$3" ]; do files="$files /proc/$pid/stat"; done
  for row in $1; do
    row=${row#*:}
    files="$files /proc/${row%%:*}/stat"
  done
  # shellcheck disable=SC2086
  exec cat $files
)

# [TABLE FIRST LAST]: prints PID PARENT GROUP TERMINAL START INTERACTIVE NAME for each process that has not ended, or
# as nx_print_stats says for enough of them.
nx_list_processes() {
  if [ -r /proc/self/stat ]; then
    # The session stands for the terminal. Of shells, only an interactive one ignores SIGTTOU. A thread has no signal.
    nx_print_stats "$@" | LC_ALL=C awk '
      match($0, /\(.*\) /) {
        name = substr($0, RSTART + 1, RLENGTH - 3)
        split(substr($0, RSTART + RLENGTH), f, " ")
        if (f[36] == -1 || seen[$1]++) next
        if (f[1] !~ /[ZX]/ || f[18] > 1) print $1, f[2], f[3], f[4], f[20], int(f[31] / 2097152) % 2, name
      }'
  else
    LC_ALL=C TZ=UTC0 ps -A -o pid= -o ppid= -o pgid= -o tty= -o stat= -o lstart= -o args= | LC_ALL=C awk '
      $5 !~ /^Z/ {
        name = $11; sub(/.*\//, "", name); sub(/^-/, "", name); gsub(/:/, "", $9)
        print $1, $2, $3, ($4 ~ /^[?-]/ ? 0 : $4), $7 $8 $9 $10, (NF == 11 || (NF == 12 && $12 ~ /^-(l|i|-login)$/)), name
      }'
  fi
}

# TABLE [FIRST LAST]: prints it as it is now: without what has ended, with what descends from the rest or shares a
# terminal with it, and with the signal that each one is due.
nx_trace() {
  # shellcheck disable=SC2086
  { printf 'known %s\n' $1; nx_list_processes "$@"; } | LC_ALL=C awk '
    function take(pid, whose) { if (!(pid in owner)) { owner[pid] = whose; queue[++queued] = pid } }
    function take_all(pids, whose,    count, each, at) {
      count = split(pids, each, " ")
      for (at = 1; at <= count; at++) take(each[at], whose)
    }
    function spread(    pid) {
      while (done < queued) {
        pid = queue[++done]
        if (name[pid] == "tmux__server") owner[pid] = "-"
        take_all(children[pid], owner[pid])
        if (owner[pid] != "-" && terminal[pid] != 0 && !claimed[terminal[pid]]++) take_all(on[terminal[pid]], owner[pid])
      }
    }
    $1 == "known" {
      split($2, row, ":")
      if (row[4] == "master") next
      was_owner[row[2]] = row[1]; was_start[row[2]] = row[3]; was_role[row[2]] = row[4]
      if (row[5] != "" && (row[4] == "program" || row[4] == "shell")) signalled[row[1]] = 1
      next
    }
    {
      parent[$1] = $2; group[$1] = $3; terminal[$1] = $4; start[$1] = $5 ""; interactive[$1] = $6
      children[$2] = children[$2] " " $1; on[$4] = on[$4] " " $1
      name[$1] = $7 (NF > 7 ? "_" $8 : ""); gsub(/[^A-Za-z0-9._+-]/, "_", name[$1])
      listed++
    }
    END {
      if (!listed) exit 1
      for (pid in was_owner)
        if (pid in start && (was_start[pid] == start[pid] || was_start[pid] == "of-" parent[pid] || was_start[pid] == "any"))
          known[pid] = 1
      for (pid in known) if (was_owner[pid] == "-") take(pid, "-")
      spread()
      for (pid in known) take(pid, was_owner[pid])
      spread()
      for (pid in owner) {
        if (owner[pid] == "-") role[pid] = "spared"
        else if (pid in known && was_role[pid] ~ /^(supervisor|server)$/) role[pid] = was_role[pid]
        else if (group[pid] in known && was_role[group[pid]] == "supervisor") continue
        else {
          role[pid] = interactive[pid] && name[pid] ~ /^((ba|da|z|m?k|fi|t?c|a|ya)?sh|nu|xonsh|elvish)$/ ? "shell" : "program"
          busy[owner[pid]] = 1
          if (pid in known || !(owner[pid] in signalled)) has_child[parent[pid]] = 1
        }
      }
      for (pid in role) {
        signal = "none"
        if (role[pid] == "supervisor" && !(owner[pid] in busy)) signal = "USR1"
        if (role[pid] == "shell" && !(pid in has_child)) signal = "HUP"
        # What a program starts after its SIGTERM may be saving its state. What a shell starts is its next command.
        after_shell = !(pid in known) && parent[pid] in role && role[parent[pid]] == "shell"
        if (role[pid] == "program" && (after_shell || !(owner[pid] in signalled))) signal = "TERM"
        print owner[pid] ":" pid ":" start[pid] ":" role[pid] ":" signal ":" name[pid]
      }
      for (pid in name) if (name[pid] == "ssh" && terminal[pid] == pid) print "-:" pid ":any:master:none:ssh"
    }'
}

# TABLE: prints the rows that spare ssh's lasting masters, and those of its processes that are their proxies.
nx_find_ssh_masters() (
  commands='' others='' suspect=''
  for row in $1; do
    pid=${row#*:}
    pid=${pid%%:*}
    case $row in
      *:master:*) commands="$commands /proc/$pid/cmdline" ;;
      *:program:*)
        others="$others /proc/$pid/fd/*"
        case $row in *:ssh) suspect=yes ;; esac
        [ ! -p "/proc/$pid/fd/0" ] || suspect=yes
        ;;
    esac
  done
  [ -n "$commands" ] && [ -n "$suspect" ] || exit 0
  # shellcheck disable=SC2086
  files=$(grep -ls '\[mux\]' $commands | sed 's|cmdline$|fd/*|')
  [ -n "$files" ] || exit 0
  # A master alone writes to the stdin of its proxy. A pipe that a client has lent it, the client holds too.
  # shellcheck disable=SC2012,SC2086
  { LC_ALL=C ls -ld $files | sed 's/^/master /'; LC_ALL=C ls -ld $others | sed 's/^/other /'; } 2>/dev/null | awk '
    { split($(NF - 2), path, "/") }
    $1 == "master" && !seen[path[3]]++ { print "-:" path[3] ":any:spared" }
    $NF !~ /^pipe:/ { next }
    $2 ~ /^l-w/ { if ($1 == "master") of_master[$NF] = 1; else of_other[$NF] = 1 }
    $1 == "other" && path[5] == 0 { input[path[3]] = $NF }
    END { for (pid in input) if (input[pid] in of_master && !(input[pid] in of_other)) print "-:" pid ":any:spared" }'
)
