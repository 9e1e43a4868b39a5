# shellcheck shell=sh disable=SC2034
# `nx run` in a pipeline: the job's stdin, stdout and stderr pass through files in its record.

# RECORD STDIN SPOOL-BYTES: starts the helpers. Sets $nx_spoolers to the ids to wait for, and $nx_redirections to the
# job's, in which $1 is the record.
nx_start_pipes() {
  nx_redirections='' nx_spoolers=''
  [ "$2" != null ] || nx_redirections='</dev/null'
  [ -n "$1" ] || return 0
  if [ "$2" = client ] && [ -p "$1/in" ]; then
    nx_feed "$1" &
    # shellcheck disable=SC2016
    nx_redirections='<"$1/in"'
  fi
  if [ -n "$3" ] && [ -p "$1/out" ]; then
    nx_spool "$1" out "$3" 2>/dev/null &
    nx_spoolers=$!
    nx_redirections="$nx_redirections >\"\$1/out\" 2>&1"
  fi
  if [ -n "$3" ] && [ -p "$1/err" ]; then
    nx_spool "$1" err "$3" 2>/dev/null &
    nx_spoolers="$nx_spoolers $!"
    nx_redirections="$nx_redirections 2>\"\$1/err\""
  fi
}

# RECORD out|err BYTES: spools the stream, and shows it in the pane too.
nx_spool() {
  umask 077
  cd "$1" || return
  tee /dev/tty <"$2" | nx_keep "std$2" "$3"
}

# RECORD: gives the job the chunks stdin.1, stdin.2 and so on. An empty one is the end, and nothing else is.
nx_feed() {
  cd "$1" || return
  exec 3>in >/dev/null 2>&1
  nx_next=1 nx_idle=0
  while kill -0 $$; do
    if [ -e "stdin.$nx_next" ]; then
      [ -s "stdin.$nx_next" ] && cat "stdin.$nx_next" >&3 || nx_next=999999999999
      nx_replace_line fed "$nx_next"
      rm -f "stdin.$nx_next"
      [ "$nx_next" != 999999999999 ] || break
      nx_next=$((nx_next + 1)) nx_idle=0
    elif [ $((nx_idle += 1)) -lt 200 ]; then
      sleep 0.01
    else
      sleep 0.5
      ! nx_client_has_gone 0 || nx_stop_readers
    fi
  done
  exec 3>&-
  # On Linux, a program that opens /dev/stdin only now would wait for a writer for ever.
  while [ -r /proc/self/stat ] && sleep 0.5 && kill -0 $$; do true <>in; done
}

# Kills the process group of whatever waits to read the pipe `in`, since its input will never come. Linux only.
nx_stop_readers() (
  for process in /proc/[0-9]*; do
    # shellcheck disable=SC3013
    [ "$process/fd/0" -ef in ] || continue
    grep -qs 'pipe_\(read\|wait\)' "$process"/task/*/wchan || continue
    # It may be waiting for another pipe.
    # shellcheck disable=SC2010
    ! ls -l "$process/fd" | grep -q '^lr.* pipe:' || continue
    read -r stat <"$process/stat" || continue
    # shellcheck disable=SC2086
    set -- ${stat##*') '}
    echo 'nx: stopped, since its input was cut off when nx run ended' >/dev/tty
    kill -KILL "-$3"
  done
)

# RECORD SECONDS SPOOL: readies a new record for a client. Unless SPOOL is `apart`, stderr goes with stdout.
# After a failure it leaves nothing of the record.
nx_open_pipes() (
  umask 077
  trap 'rm -rf "$1"' EXIT
  pipes='in out'
  [ "$3" != apart ] || pipes='in out err'
  # shellcheck disable=SC2086
  cd "$1" && mkfifo $pipes && true >stdout.0 && true >stderr.0 || exit
  read -r _ _ begun <status && echo $((begun + $2)) >client || exit
  trap - EXIT
)

# RECORD SECONDS: the client will be heard again within that time. Prints the last chunk that the job was given.
nx_lease() {
  [ ! -e "$1/client" ] || nx_replace_line "$1/client" $(($(date +%s) + $2)) 2>/dev/null
  cat "$1/fed" 2>/dev/null
  return 0
}

# RECORD NUMBER ESCAPED: stores a chunk of stdin. Storing it twice does no harm.
nx_put_chunk() (
  umask 077
  printf %b "$3" >"$1/stdin.new" && mv "$1/stdin.new" "$1/stdin.$2"
)

# RECORD: removes what the client has fetched, or no longer wants.
nx_close_pipes() {
  rm -f "$1/client" "$1"/std*.[0-9]*
}

# FILE LINE: a reader gets the old line or the new one, and never parts of both.
nx_replace_line() (
  umask 077
  echo "$2" >"$1.new" && exec mv -f "$1.new" "$1"
)
