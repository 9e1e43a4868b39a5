# shellcheck shell=sh
# Attaching to a terminal, and telling what waits at one.

# COMMAND…: points SSH_AUTH_SOCK at a link that follows the latest connection, since a forwarded agent's socket goes
# with its own. While the command succeeds and the link works, the link stays where it is. Prints nothing.
# shellcheck disable=SC3013
nx_follow_agent() {
  [ -n "${SSH_CONNECTION-}" ] && [ -S "${SSH_AUTH_SOCK-}" ] || return 0
  # Named by host, for a home that several share.
  nx_link=$HOME/.local/state/nexus/agent-$(uname -n)
  [ "${#nx_link}" -lt 104 ] || nx_link=/tmp/nexus-$(id -u)/agent-$(printf %s "$HOME" | nx_checksum | tr -d ' -')
  (umask 077; mkdir -p "${nx_link%/*}") 2>/dev/null
  # shellcheck disable=SC3067
  [ -O "${nx_link%/*}" ] && [ ! -h "${nx_link%/*}" ] || return 0
  if ! [ "$SSH_AUTH_SOCK" -ef "$nx_link" ] && ! { [ -S "$nx_link" ] && "$@"; }; then
    ln -sfn "$SSH_AUTH_SOCK" "$nx_link" 2>/dev/null || return 0
  fi
  export SSH_AUTH_SOCK="$nx_link"
}

# Exports a TERM that the node knows, and says so on stderr if that is another.
nx_use_known_terminal() {
  if command -v tput >/dev/null && ! tput longname >/dev/null 2>&1; then
    echo "nx: this node does not know the terminal '$TERM', so attaching as xterm-256color" >&2
    export TERM=xterm-256color
  fi
}

# STATUS: after the lookup of a session to attach to. Exits with a message on stderr unless it was found.
nx_exit_unless_found() {
  case $1 in
    0) nx_use_known_terminal ;;
    3)
      echo 'Error: Session not found.' >&2
      exit 3
      ;;
    *) exit 1 ;;
  esac
}

# MODES: returns whether those of `stty -a` are a line editor's. `read -n` and `read -s` leave Enter and Ctrl-C alone.
nx_has_line_editor() {
  case $1 in *-icanon*) ;; *) return 1 ;; esac
  case "$1 " in *-echo[!a-z]*) ;; *) return 1 ;; esac
  case $1 in *-icrnl* | *[!-]inlcr* | *-isig*) ;; *) return 1 ;; esac
}

# MODES: returns whether something has set them to read a key or a secret.
nx_reads_keys() {
  case "$1 " in *-icanon* | *-echo[!a-z]*) ;; *) return 1 ;; esac
}

# LINE: returns whether it ends as a shell's prompt does.
nx_ends_like_prompt() {
  case ${1% } in *[\$\#%\>]) ;; *) return 1 ;; esac
}

# LINE: returns whether it asks something. A prompt may end in `?` too, but then shows a place.
nx_is_question() {
  ! nx_ends_like_prompt "$1" || return 1
  case ${1% } in
    *[[\(][yY]/[nN]* | *[yY]es/[nN]o* | *'Press '* | *' press '*) return 0 ;;
    *[]\)]\?) return 0 ;;
    *[~/@]*) return 1 ;;
    *\?) return 0 ;;
  esac
  return 1
}

# LINE: returns whether it asks something, or is the label of a field, as "Name:" is.
nx_wants_input() {
  case ${1% } in
    *:) nx_is_question "${1%:*}?" ;;
    *) nx_is_question "$1" ;;
  esac
}

# PID: sets $nx_foreground to the leader of its terminal's foreground. Fails where /proc does not tell.
nx_find_foreground() {
  { read -r nx_foreground <"/proc/$1/stat"; } 2>/dev/null || return 1
  # shellcheck disable=SC2086
  set -- ${nx_foreground##*') '}
  nx_foreground=$6
}

# PID: returns whether the leader of its terminal's foreground only waits for a child. Only Linux tells.
nx_awaits_child() (
  nx_find_foreground "$1" || exit
  { read -r place <"/proc/$nx_foreground/wchan"; } 2>/dev/null
  [ "$place" = do_wait ]
)

# [PID CURSOR-ON-LINE LINE]…: prints the PID of each of those silent panes whose last line waits for an answer. A plain
# question with the cursor behind it counts unless the job sleeps, and anything less only while it reads. Linux tells those.
nx_print_waiting() (
  while [ $# -gt 0 ]; do
    signs=$2
    ! nx_is_question "$3" || signs=${signs}yes
    [ -z "$signs" ] || case $signs:$(nx_print_occupation "$1") in *:reads | yesyes:) echo "$1" ;; esac
    shift 3
  done
)

# PID: prints `reads` if it, or what descends from it, is blocked in reading a terminal; or else `sleeps` if one does.
nx_print_occupation() (
  exec 2>/dev/null
  occupation=''
  while [ $# -gt 0 ]; do
    place='' children=''
    read -r place <"/proc/$1/wchan"
    case $place in
      wait_woken | n_tty_read) nx_may_read_terminal "$1" && echo reads && exit ;;
      *nanosleep*) occupation=sleeps ;;
    esac
    read -r children <"/proc/$1/task/$1/children"
    shift
    # shellcheck disable=SC2086
    set -- "$@" $children
  done
  echo "$occupation"
)

# PID: returns whether its blocked read is of a terminal. Where the kernel hides that, whether it holds no socket.
nx_may_read_terminal() (
  if read -r _ descriptor _ <"/proc/$1/syscall"; then
    [ -c "/proc/$1/fd/$((descriptor))" ]
  else
    for descriptor in "/proc/$1"/fd/*; do [ ! -S "$descriptor" ] || exit; done
  fi
)
