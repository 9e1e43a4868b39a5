# shellcheck shell=sh
# What the user has after logging in, whatever their login shell is.

# Exports the variables of a login. Prints nothing.
nx_login_environment() {
  nx_path_before=$PATH
  # The request goes on stdin, because tcsh takes -l only as its sole argument. sed leaves at the end mark, so that a
  # background job of the profile cannot hold the answer open.
  command eval "$(echo "exec /bin/sh -c 'echo; echo :nx:start; export -p; echo :nx:end'" |
    "${SHELL:-/bin/sh}" -l 2>/dev/null | sed -n '/^:nx:end$/q; /^:nx:start$/,${/^:nx:start$/!p;}')" 2>/dev/null
  [ "$PATH" = "$nx_path_before" ] || PATH=$PATH:$nx_path_before
}

# PROGRAM: sets $nx_program to it, or if it is not at hand to its path after a login.
# shellcheck disable=SC2034
nx_locate() {
  nx_program=$1
  command -v "$1" >/dev/null 2>&1 && return
  nx_program=$(
    nx_login_environment
    PATH=$PATH:/opt/homebrew/bin:/usr/local/bin:/home/linuxbrew/.linuxbrew/bin
    command -v "$1" || echo "$1"
  )
}

# LOGIN MARK NAME…: prints MARK and NAME=VALUE for each of those variables that is set.
nx_print_variables() (
  [ -z "$1" ] || nx_login_environment
  nx_separator=$2
  shift 2
  for nx_variable; do
    eval "[ -z \"\${$nx_variable+set}\" ] || printf '%s%s=%s' $nx_separator $nx_variable \"\$$nx_variable\""
  done
)

# LOGIN DIRECTORY PROGRAM [ARGUMENT…]: runs it there, and returns its status.
nx_run_in() (
  [ -z "$1" ] || nx_login_environment
  cd "$2" || exit
  shift 2
  exec "$@"
)

# Prints the commands that give another shell this one's umask and variables.
nx_print_caller() (
  # These describe a terminal or a place, and a pane has its own.
  unset TMUX TMUX_PANE TERM TERM_PROGRAM TERM_PROGRAM_VERSION TERMCAP LINES COLUMNS STY WINDOW ZELLIJ \
    ZELLIJ_SESSION_NAME ZELLIJ_PANE_ID SSH_TTY GPG_TTY PWD OLDPWD
  printf 'umask '
  umask
  export -p
)

# In a new pane, puts what nx_print_caller printed in place of the variables of whoever started the server.
# Prints nothing.
nx_adopt_caller() {
  # shellcheck disable=SC2046,SC2059
  set -- "$(printf "${NX_LAUNCH_CALLER-}")" $(awk 'BEGIN { for (name in ENVIRON) if (name ~ /^[A-Za-z_][A-Za-z0-9_]*$/) print name }')
  nx_caller=$1
  shift
  for nx_variable; do
    case $nx_variable in
      TMUX | TMUX_PANE | TERM | TERM_PROGRAM | TERM_PROGRAM_VERSION | PWD | NX_LAUNCH_ENVIRONMENT) ;;
      *) command unset "$nx_variable" 2>/dev/null ;;
    esac
  done
  command eval "$nx_caller" 2>/dev/null
}

# LOGIN DIRECTORY line|argv|shell [WORD…]: becomes a session's command. If the directory is gone, a shell starts at
# home, and anything else exits 1.
nx_launch() {
  nx_exports=${NX_LAUNCH_ENVIRONMENT-} nx_kind=$3
  unset NX_LAUNCH_ENVIRONMENT
  [ -z "$1" ] || nx_login_environment
  cd "$2" || { [ "$nx_kind" = shell ] && cd; } || exit 1
  eval "$nx_exports"
  shift 3
  # A shell line means the same on every node, so it never goes to fish or tcsh. The flags keep rc files' noise out.
  case $nx_kind:${SHELL##*/} in
    line:bash) exec "$SHELL" --norc -c "$1" ;;
    line:zsh) exec "$SHELL" -f -c "$1" ;;
    line:*) exec /bin/sh -c "$1" ;;
    argv:*) exec "$@" ;;
    *) exec "${SHELL:-/bin/sh}" -l ;;
  esac
}

# COMMAND…: points SSH_AUTH_SOCK at a link that follows the latest connection, since a forwarded agent's socket goes
# with its own. While the command succeeds and the link works, the link stays where it is. Prints nothing.
# shellcheck disable=SC3013
nx_follow_agent() {
  [ -n "${SSH_CONNECTION-}" ] && [ -S "${SSH_AUTH_SOCK-}" ] || return 0
  # Named by host, for a home that several share.
  nx_link=$HOME/.local/state/nexus/agent-$(uname -n)
  [ "${#nx_link}" -lt 104 ] || nx_link=/tmp/nexus-$(id -u)/agent-$(printf %s "$HOME" | cksum | tr -d ' ')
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
