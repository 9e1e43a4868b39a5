# shellcheck shell=sh
# The node's end of a push or a pull.

# PATH MAKE: prints `directory` or `file`, and each program here that can carry it. Returns 4 if it is missing.
nx_describe_path() {
  [ -z "$2" ] || mkdir -p "$1" || return
  if [ -d "$1" ]; then echo directory; elif [ -e "$1" ]; then echo file; else return 4; fi
  ! command -v rsync >/dev/null || echo rsync
  ! command -v tar >/dev/null || echo tar
}

# DIRECTORY NAME MARK: prints the mark's line, and an archive of that. `.` is all that the directory holds.
nx_pack() (
  cd "$1" || exit
  echo "$3"
  # Without an entry for `.`, the directory at the other end keeps its mode.
  if [ "$2" = . ]; then set -- ./* ./.[!.]* ./..?*; else set -- "./$2"; fi
  for name; do
    shift
    if [ -e "$name" ] || [ -h "$name" ]; then set -- "$@" "$name"; fi
  done
  [ $# = 0 ] || COPYFILE_DISABLE=1 exec tar -cf - "$@"
)
