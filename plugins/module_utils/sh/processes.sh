# shellcheck shell=sh
# The processes under panes, and behind sockets.

# WHOLE PID…: prints the children and the command line of each process in those trees; of that only the first line, since
# a supervisor's has hundreds. With WHOLE it prints them all, and the lines `group PID PARENT GROUP FOREGROUND`.
nx_print_trees() (
  whole=$1 files='' most=''
  shift
  [ -n "$whole" ] || most=-m1
  if [ ! -r "/proc/$$/task/$$/children" ]; then
    ps -A -ww -o pid= -o ppid= -o args= | sed 's/^/ps /'
    [ -z "$whole" ] || ps -A -o pid= -o ppid= -o pgid= -o tpgid= | sed 's/^/group /'
    exit
  fi
  while [ $# -gt 0 ]; do
    parent=$1 children=''
    shift
    { read -r children <"/proc/$parent/task/$parent/children"; } 2>/dev/null
    echo "children $parent $children"
    [ -z "$whole" ] || nx_print_group "$parent"
    files="$files /proc/$parent/cmdline"
    # shellcheck disable=SC2086
    [ -z "$children" ] || set -- "$@" $children
  done
  # 0x1e stands for NUL, and a real 0x1e becomes a byte that is not text.
  # shellcheck disable=SC2086
  LC_ALL=C grep -a $most '' /dev/null $files 2>/dev/null | LC_ALL=C tr '\000\036' '\036\377'
)

# PID: prints its line for nx_print_trees, unless it has ended. Linux only.
nx_print_group() {
  { read -r nx_group_stat <"/proc/$1/stat"; } 2>/dev/null || return 0
  # shellcheck disable=SC2086
  set -- "$1" ${nx_group_stat##*') '}
  echo "group $1 $3 $4 $7"
}

# SOCKET PROGRAM: prints the process of that program which listens there, or fails. Linux only.
nx_print_listener() (
  rows=$(grep -F -e " $1" /proc/net/unix 2>/dev/null) || exit 1
  inodes=$(printf '%s\n' "$rows" | while read -r _ _ _ _ _ _ inode bound; do
    [ "$bound" != "$1" ] || echo "socket:[$inode]"
  done)
  [ -n "$inodes" ] || exit 1
  # shellcheck disable=SC2013
  for file in $(grep -ls "^$2" /proc/[0-9]*/comm); do
    process=${file%/comm}
    # shellcheck disable=SC2010,SC3013
    if [ "$process/ns/mnt" -ef /proc/self/ns/mnt ] && ls -l "$process/fd" 2>/dev/null | grep -qF -e "$inodes"; then
      echo "${process#/proc/}"
      exit 0
    fi
  done
  exit 1
)
