# shellcheck shell=sh disable=SC2154
# A lock that a process cannot keep beyond its end. Whoever wants it makes a file that is named after itself, and has it
# if it then sees none of another living process.

# DIRECTORY COMMAND…: runs it with the lock, where no hangup ends it, and returns its status. Gives up after about 30 s.
nx_with_lock() (
  trap '' HUP INT PIPE TERM
  { read -r pid _ </proc/self/stat; } 2>/dev/null || pid=$(exec /bin/sh -c 'echo $PPID')
  nx_identify "$pid" || exit
  locks=$1 own=$1/$nx_identity tries=0
  shift
  while [ $((tries += 1)) -lt 1000 ]; do
    if nx_has_no_rival "$locks" "$own"; then
      true >"$own" || exit
      nx_has_no_rival "$locks" "$own" && { "$@"; exit; }
      rm -f "$own"
    fi
    sleep "0.0$((10 + (pid % 37 + 1) * tries % 41))"
  done
  echo "another process has held $locks for 30 s"
  exit 1
)

# DIRECTORY OWN: returns whether no other living process has a file there, and removes those of dead ones.
nx_has_no_rival() {
  for nx_claim in "$1"/*; do
    if [ "$nx_claim" = "$2" ] || [ ! -e "$nx_claim" ]; then continue; fi
    ! nx_is_alive "${nx_claim##*/}" || return 1
    rm -f "$nx_claim"
  done
}
