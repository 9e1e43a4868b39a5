# shellcheck shell=sh disable=SC2016,SC2154
# In a new pane: from the server's environment to the user's command.

# Prints the commands that give another shell this one's umask and variables.
nx_print_caller() (
  # These describe a terminal or a place, and a pane has its own.
  unset TMUX TMUX_PANE TERM TERM_PROGRAM TERM_PROGRAM_VERSION TERMCAP LINES COLUMNS STY WINDOW ZELLIJ \
    ZELLIJ_SESSION_NAME ZELLIJ_PANE_ID SSH_TTY GPG_TTY PWD OLDPWD
  printf 'umask '
  umask
  export -p
)

# Puts what nx_print_caller printed in place of the variables of whoever started the server. Prints nothing.
nx_adopt_caller() {
  # shellcheck disable=SC2059
  set -- "$(printf "${NX_LAUNCH_CALLER-}")"
  nx_forget_variables ''
  command eval "$1" 2>/dev/null
}

# Keeps of the variables of whoever started the server only those that a login begins with. Prints nothing.
nx_forget_caller() {
  nx_forget_variables 'HOME USER LOGNAME SHELL PATH LANG LC_ALL TMPDIR TMUX_TMPDIR SSH_AUTH_SOCK XDG_RUNTIME_DIR'
}

# "NAME…": unsets all the exported variables but those and the pane's own.
nx_forget_variables() {
  # shellcheck disable=SC2013
  for nx_variable in $(exec awk 'BEGIN { for (name in ENVIRON) if (name ~ /^[A-Za-z_][A-Za-z0-9_]*$/) print name }'); do
    case " TMUX TMUX_PANE TERM TERM_PROGRAM TERM_PROGRAM_VERSION PWD NX_LAUNCH_ENVIRONMENT $1 " in
      *" $nx_variable "*) ;;
      *) command unset "$nx_variable" 2>/dev/null ;;
    esac
  done
}

# TYPIST RECORD DIRECTORY PROGRAM line|argv|shell [WORD…]: becomes a session's command, with a TYPIST after a login.
# The record is told if the PROGRAM is found. If the directory is gone, a shell starts at home, and anything else exits 1.
nx_launch() {
  nx_exports=${NX_LAUNCH_ENVIRONMENT-} nx_kind=$5 nx_login='' nx_shell=${SHELL:-/bin/sh}
  unset NX_LAUNCH_ENVIRONMENT
  [ -z "$1" ] || nx_log_in "$1" "$2" "$3"
  cd "$3" || { [ "$nx_kind" = shell ] && cd; } || exit 1
  eval "$nx_exports"
  [ -z "$4" ] || ! nx_can_run "$4" || nx_note_event "$2" found
  shift 5
  [ -z "$nx_login" ] || nx_pass_functions
  # A shell line means the same on every node, so it never goes to fish or tcsh. The flags keep rc files' noise out.
  case $nx_kind:${nx_login:+functions}:${nx_shell##*/} in
    line:*:bash) exec "$nx_shell" --norc -c "$1" ;;
    line:functions:zsh) exec "$nx_shell" -c "$1" ;;
    line::zsh) exec "$nx_shell" -f -c "$1" ;;
    line:*) exec /bin/sh -c "$1" ;;
    argv::*) exec "$@" ;;
    argv:*)
      nx_as_typed='eval "$(printf "%q " "$@")"'
      ! command -v "$1" >/dev/null || nx_as_typed='typeset -f -- "$1" >/dev/null || exec "$@"; "$@"'
      set -- "$nx_as_typed" nx "$@"
      [ "${nx_shell##*/}" = zsh ] || exec "$nx_shell" --norc -c "$@"
      exec "$nx_shell" -c "$@"
      ;;
    *) exec "${SHELL:-/bin/sh}" -l ;;
  esac
}

# RECORD EVENT: adds it to the status, if there is a record.
nx_note_event() {
  [ -z "$1" ] || { echo "$2" >>"$1/status"; } 2>/dev/null
}

# WORD: returns whether this shell can run it.
nx_is_program() {
  case $1 in
    */*) [ -f "$1" ] && [ -x "$1" ] ;;
    *) command -v "$1" >/dev/null ;;
  esac
}

# PROGRAM: returns whether that is a program, or a word that the shell knows. Needs $nx_login and $nx_shell.
nx_can_run() {
  nx_is_program "$1" && return
  case $1:${nx_shell##*/} in
    */*) return 1 ;;
    *:bash) set -- --norc "$1" ;;
    *:zsh) set -- -f "$1" ;;
    *) return 1 ;;
  esac
  "$nx_shell" "$1" -c '[ -z "$1" ] || . "$1"; command -v "$2"' nx "${nx_login:+$nx_login/${nx_shell##*/}}" "$2" \
    </dev/null >/dev/null 2>&1
}

# Has the next bash or zsh load the login's functions, and then remove its directory. Needs $nx_login and $nx_shell.
nx_pass_functions() {
  if [ "${nx_shell##*/}" = zsh ]; then set -- ZDOTDIR "$nx_login"; else set -- BASH_ENV "$nx_login/.zshenv"; fi
  eval "export NX_USERS_OWN=\"\${$1-}\" $1=\"\$2\""
  printf '%s\n' ". '$nx_login/${nx_shell##*/}' 2>/dev/null" \
    "command -p rm -rf '$nx_login' 2>/dev/null || command rm -rf '$nx_login'" \
    "$1=\$NX_USERS_OWN; unset NX_USERS_OWN; [ -n \"\$$1\" ] || unset $1" >"$nx_login/.zshenv"
}
