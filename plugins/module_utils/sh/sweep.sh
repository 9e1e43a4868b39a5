# shellcheck shell=sh
# Keeping a machine's records within their limits.

# JOBS DAYS KIBIBYTES: enforces the limits for all the servers of the machine, at most once a minute. Never fails.
nx_sweep_now_and_then() (
  exec >/dev/null 2>&1
  umask 077
  cd "${1%/*}" || exit 0
  now=$(date +%s) last=0
  [ ! -s swept ] || read -r last <swept
  [ $((now - last)) -ge 60 ] || [ "$now" -lt "$last" ] || exit 0
  echo "$now" >swept
  nx_expire_records "$2"
  nx_shed_output "$3"
  # A job that was killed just after its login has left the report of that.
  find "${TMPDIR:-/tmp}"/nx-login.*/state -user "$(id -u)" -mmin +60 | while IFS= read -r file; do rm -rf "${file%/*}"; done
  exit 0
)

# DAYS: a record that was removed so long ago leaves only a tombstone. What no client has fetched goes after a day.
nx_expire_records() (
  find . -name removed -mmin +$(($1 * 1440)) | while IFS= read -r file; do
    record=${file%/*}
    sed "s|^|${record##*/}/status:|" "$record/status" >>"${record%/*}/tombstones"
    rm -rf "$record"
  done
  find . -name client -mmin +1440 | while IFS= read -r file; do
    rm -f "${file%/*}"/std*.[0-9]* "$file"
  done
  find . \( -name tombstones -o -name fates \) -size +16384 | while IFS= read -r file; do
    tail -n 40000 "$file" >"$file.$$" && mv "$file.$$" "$file"
    rm -f "$file.$$"
  done
)

# KIBIBYTES: drops the oldest output until the rest fits, that of removed jobs first.
nx_shed_output() (
  used=$(du -sk .)
  [ "${used%%[!0-9]*}" -gt "$1" ] || exit 0
  excess=$((${used%%[!0-9]*} - $1))
  # shellcheck disable=SC2012
  for turn in removed name; do
    ls -1rt ./*/*/output.[0-9]* | sed "s/^/$turn /"
  done | while read -r turn file && [ "$excess" -gt 0 ]; do
    if [ ! -e "${file%/*}/$turn" ] || [ ! -s "$file" ]; then continue; fi
    nx_find_segments "${file%.*}"
    # shellcheck disable=SC2154
    [ "$turn" = removed ] || [ "${file##*.}" != "$nx_newest" ] || continue
    size=$(wc -c <"$file")
    # An empty segment tells how much there was.
    [ "${file##*.}" != "$nx_newest" ] || true >>"${file%.*}.$((nx_newest + size))"
    rm -f "$file"
    excess=$((excess - size / 1024))
  done
)
