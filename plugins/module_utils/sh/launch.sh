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
  nx_forget_variables
  command eval "$1" 2>/dev/null
}

# [NAME]: unsets all the exported variables but that one and the pane's own.
nx_forget_variables() {
  # shellcheck disable=SC2013
  for nx_variable in $(exec awk 'BEGIN { for (name in ENVIRON) if (name ~ /^[A-Za-z_][A-Za-z0-9_]*$/) print name }'); do
    case $nx_variable in
      TMUX | TMUX_PANE | TERM | TERM_PROGRAM | TERM_PROGRAM_VERSION | PWD | NX_LAUNCH_ENVIRONMENT | "${1-}") ;;
      *) command unset "$nx_variable" 2>/dev/null ;;
    esac
  done
}

# TYPIST RECORD DIRECTORY PROGRAM line|argv|shell [WORD…]: becomes a session's command, with a TYPIST after a login.
# The record is told if the PROGRAM is found. If the directory is gone, a shell starts at home, and anything else exits 1.
nx_launch() {
  nx_exports=${NX_LAUNCH_ENVIRONMENT-} nx_kind=$5 nx_login='' nx_shell=${SHELL:-/bin/sh}
  unset NX_LAUNCH_ENVIRONMENT
  [ -z "$1" ] || nx_log_in "$1" "$2"
  cd "$3" || { [ "$nx_kind" = shell ] && cd; } || exit 1
  eval "$nx_exports"
  [ -z "$4" ] || ! nx_can_run "$4" || nx_note_launch "$2" found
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
      if command -v "$1" >/dev/null; then set -- 'exec "$@"' nx "$@"; else set -- 'eval "$(printf "%q " "$@")"' nx "$@"; fi
      [ "${nx_shell##*/}" = zsh ] || exec "$nx_shell" --norc -c "$@"
      exec "$nx_shell" -c "$@"
      ;;
    *) exec "${SHELL:-/bin/sh}" -l ;;
  esac
}

# RECORD EVENT: adds it to the status, if there is a record.
nx_note_launch() {
  [ -z "$1" ] || { echo "$2" >>"$1/status"; } 2>/dev/null
}

# PROGRAM: returns whether that is a program, or a word that the shell knows. Needs $nx_login and $nx_shell.
nx_can_run() {
  command -v "$1" >/dev/null && return
  case ${nx_shell##*/} in
    bash) set -- --norc "$1" ;;
    zsh) set -- -f "$1" ;;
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

# TYPIST RECORD: takes over what an interactive login on this terminal gives. What that prints is kept off the terminal,
# unless it waits for an answer. Where it has functions to pass on, sets $nx_login, and $nx_shell to the shell for them.
nx_log_in() {
  nx_prepare_login || { nx_login=''; return 0; }
  trap 'rm -rf "$nx_login"' EXIT
  trap 'exit 129' HUP
  trap 'exit 143' TERM
  nx_expect_zsh
  : >"$nx_login/noise"
  nx_watch_login "$1" "$2" 3>&2 4<"$nx_login/noise" >/dev/null 2>&1 &
  { nx_run_login -l -i; } </dev/tty >>"$nx_login/noise" 2>&1
  { kill -KILL $!; wait $!; true </dev/tty; } 2>/dev/null || exit 129
  # Not every shell gives the terminal back. The supervisor does, when it resumes us.
  kill -TSTP $$
  [ ! -s "$nx_login/state" ] || nx_forget_variables PATH
  if ! nx_adopt_login; then
    echo "nx: the login on this node ended before its prompt, so the command runs without what that sets up" >&2
    tail -n 3 "$nx_login/noise" >&2
    nx_note_launch "$2" no-login
  fi
  [ "${ZDOTDIR-}" != "$nx_login" ] || unset ZDOTDIR
  case $nx_reporter in
    bash | zsh) [ "${nx_shell##*/}" = "$nx_reporter" ] || nx_shell=$nx_reporter ;;
    *) rm -rf "$nx_login" && nx_login='' ;;
  esac
}

# Has a zsh that the start-up files turn to report before it draws its prompt. Needs $nx_login, and keeps $nx_request.
nx_expect_zsh() {
  [ "${SHELL##*/}" != zsh ] && [ -z "${ZDOTDIR-}" ] || return 0
  nx_word_request zsh
  printf '%s\n' 'unset ZDOTDIR; [[ ! -r ~/.zshenv ]] || . ~/.zshenv; unsetopt prompt_sp' \
    "nx_report() { unfunction nx_report; $nx_request; }; precmd_functions+=(nx_report)" >"$nx_login/.zshenv"
  export ZDOTDIR="$nx_login"
  nx_word_request "${SHELL##*/}"
}

# TYPIST RECORD: reads the login's noise on descriptor 4, and shows on 3 what waits for an answer. Any other shell that the
# start-up files turn to gets the request from the typist, at its prompt. Needs $nx_login.
nx_watch_login() (
  unseen='' looks=0 told='' typist=$1
  while sleep 0.5 3>&- && [ -d "$nx_login" ] && kill -0 $$; do
    news=$(tail -n 10 <&4; echo .) modes=$(stty -a </dev/tty) looks=$((looks + 1))
    [ "$news" = . ] || unseen=$unseen${news%.} told=''
    last=$(printf %s "$unseen" | tail -n 1)
    if [ "$looks" = 30 ] && [ -z "$told" ]; then
      nx_show_login "$2" 'has not finished after 15 s' "${unseen:-It has printed nothing.
}"
    elif [ "$news" != . ] || [ -n "$told" ]; then
      continue
    elif nx_has_line_editor "$modes" && ! nx_is_question "$last"; then
      [ -z "$typist" ] || "$typist" " exec /bin/sh '$nx_login/report'"
      typist=''
      continue
    elif nx_noise_asks "$unseen" "$last" "$modes"; then
      nx_show_login "$2" 'waits for an answer' "$unseen"
    elif nx_reads_keys "$modes"; then
      nx_show_login "$2" 'waits for an answer' ''
    else
      continue
    fi
    unseen='' told=yes
  done
)

# NOISE LAST-LINE MODES: returns whether it ends in a question. A heading ends in a colon too, but also in a line break.
nx_noise_asks() {
  nx_is_question "$2" && return
  case $1 in *: | *': ') return 0 ;; esac
  nx_reads_keys "$3" && [ -n "$2" ] || return 1
  case $1 in *"$2") return 0 ;; esac
  [ "${2%:}" != "$2" ]
}

# RECORD WHAT NOISE: says so on descriptor 3, with the end of the noise. Without any, the question is on the terminal
# already, as that for a passphrase is, and only the stderr of `nx run` needs it.
nx_show_login() (
  if [ -n "$3" ] || [ ! -t 3 ]; then
    echo "nx: the login on this node $2. \`nx attach\` and \`nx send\` reach it." >&3
    if [ -n "$3" ]; then printf %s "$3" | tail -n 10; else tail -n 1 "$1/output.0"; fi >&3
  fi
  nx_note_launch "$1" asks
)
