# shellcheck shell=sh disable=SC2016,SC2034,SC2154
# A job's login, in its own pane, where a question can be seen and answered.

# TYPIST RECORD DIRECTORY: takes over what an interactive login on this terminal gives. What that prints is kept off the
# terminal, unless it waits for an answer. Where it has functions to pass on, sets $nx_login, and $nx_shell to their shell.
nx_log_in() {
  nx_prepare_login || { nx_login=''; return 0; }
  trap 'rm -rf "$nx_login"' EXIT
  trap 'exit 129' HUP
  trap 'exit 130' INT
  trap 'exit 143' TERM
  nx_expect_zsh
  : >"$nx_login/noise"
  nx_watch_login "$1" "$2" 3>&2 4<"$nx_login/noise" >/dev/null 2>&1 &
  nx_run_login "$3" -l -i </dev/tty >>"$nx_login/noise" 2>&1
  { kill -KILL $!; wait $!; true </dev/tty; } 2>/dev/null || exit 129
  # Not every shell gives the terminal back. The supervisor does, when it resumes us.
  kill -TSTP $$
  [ ! -s "$nx_login/state" ] || nx_forget_variables PATH
  if ! nx_adopt_login; then
    echo "nx: the login on this node ended before its prompt, so the command runs without what that sets up" >&2
    tail -n 3 "$nx_login/noise" >&2
    nx_note_event "$2" no-login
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
nx_watch_login() {
  nx_unseen='' nx_looks=0 nx_told='' nx_typist=$1
  while sleep 0.5 3>&- && [ -d "$nx_login" ] && kill -0 $$; do
    nx_news=$(tail -n 10 <&4; echo .) nx_modes=$(stty -a </dev/tty) nx_looks=$((nx_looks + 1))
    [ "$nx_news" = . ] || nx_unseen=$nx_unseen${nx_news%.} nx_told=''
    nx_last=$(printf %s "$nx_unseen" | tail -n 1)
    if [ "$nx_looks" = 30 ] && [ -z "$nx_told" ]; then
      nx_show_login "$2" 'has not finished after 15 s' "${nx_unseen:-It has printed nothing.
}"
    elif [ "$nx_news" != . ] || [ -n "$nx_told" ]; then
      continue
    elif nx_has_line_editor "$nx_modes" && ! nx_wants_input "$nx_last" && nx_is_other_shell; then
      [ -z "$nx_typist" ] || "$nx_typist" " exec /bin/sh '$nx_login/report'"
      nx_typist=''
      continue
    elif nx_noise_asks "$nx_unseen" "$nx_last" "$nx_modes"; then
      nx_show_login "$2" 'waits for an answer' "$nx_unseen"
    elif nx_reads_keys "$nx_modes"; then
      nx_show_login "$2" 'waits for an answer' ''
    else
      continue
    fi
    nx_unseen='' nx_told=yes
  done
}

# Returns whether the terminal is no longer with the shell that has the request. Needs $nx_login.
nx_is_other_shell() {
  if nx_find_foreground $$; then
    ! grep -qF "$nx_login" "/proc/$nx_foreground/cmdline"
  else
    # shellcheck disable=SC2046
    ! ps -ww -o args= -p $(ps -o tpgid= -p $$) | grep -qF "$nx_login"
  fi
}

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
  nx_note_event "$1" asks
)
