# shellcheck shell=sh disable=SC2016,SC2154
# What the user has after logging in, whatever their login shell is. That shell runs its start-up files and then reports
# into a private directory: `state` has its umask, limits and variables, and `bash` or `zsh` its functions and aliases.

# Sets $nx_login to that directory, and $nx_request to the line that has the login shell report. Fails if there is no
# such shell, or no room.
nx_prepare_login() {
  case $SHELL in */nologin | */false) return 1 ;; esac
  nx_login=$(exec mktemp -d "${TMPDIR:-/tmp}/nx-login.XXXXXX" 2>/dev/null) ||
    nx_login=$(exec mktemp -d /dev/shm/nx-login.XXXXXX) || return
  # A shell that the start-up files have started is the first to report, and the one that the user would see.
  echo '[ ! -e "${0%/*}/state" ] && unset PWD OLDPWD NX_LOGIN && {
    echo "nx_reporter=$1"; printf "umask "; umask
    for kind in S H S; do for limit in c d f l n p s t u v; do printf "ulimit -$kind -$limit "; ulimit -$kind -$limit || echo; done; done
    export -p; echo nx_reported=yes; } >"${0%/*}/state"' >"$nx_login/report"
  nx_word_request "${SHELL##*/}"
}

# SHELL: sets $nx_request to the line that has that shell report. Needs $nx_login.
# It first does what comes before a prompt in the job's directory, since direnv and mise work there. An alias that hides a
# program, as rm='rm -i' does, is left out: nobody is there to answer.
nx_word_request() {
  case $1 in
    bash)
      nx_request='set +eu; builtin cd "$NX_LOGIN"; for nx in "${PROMPT_COMMAND[@]}"; do eval "$nx"; done; {
        echo shopt -s extglob expand_aliases; declare -f; shopt -p extglob
        for nx in $(compgen -v); do
          case $nx in nx* | NX_LOGIN | ZDOTDIR | BASH* | COMP* | HIST* | PS[0-9] | PROMPT_* | OLDPWD | TMOUT | LINES | COLUMNS) continue ;; esac
          printf "[ -n \"\${%s+set}\" ] || " "$nx"; declare -p "$nx" || echo :; done
        for nx in "${!BASH_ALIASES[@]}"; do nx_alias=${BASH_ALIASES[$nx]}; unalias -- "$nx"
          type -- "$nx" >/dev/null || printf "alias -- %q=%q\n" "$nx" "$nx_alias"; done; }'
      ;;
    zsh)
      nx_request='set +eu; builtin cd "$NX_LOGIN"; for nx in precmd $precmd_functions; do ! typeset -f $nx >/dev/null || $nx; done; {
        echo "unalias -m \\*"; typeset -p fpath; typeset -f
        for nx in ${(k)parameters}; do
          case $nx:$parameters[$nx] in nx* | *_functions:* | *special* | *export* | *readonly* | *tied*) continue ;; esac
          printf "(( \${+%s} )) || { " $nx; typeset -p $nx; echo "}"; done
        for nx in ${(k)aliases}; do nx_alias=$aliases[$nx]; unalias -- $nx
          whence -- $nx >/dev/null || printf "alias -- %q=%q\n" $nx $nx_alias; done; }'
      ;;
    *) nx_request= ;;
  esac
  nx_request="${nx_request:+$nx_request >'$nx_login/$1'; }exec /bin/sh '$nx_login/report' $1"
  [ "$1" != fish ] || nx_request="builtin cd \$NX_LOGIN; emit fish_prompt; $nx_request"
}

# DIRECTORY OPTION…: runs the login shell at home, for a command in that directory. It reports unless its start-up ends
# it. Needs $nx_login and $nx_request.
nx_run_login() (
  export NX_LOGIN="$1"
  shift
  cd || cd /
  case $SHELL in
    # It takes -l only as its sole argument.
    *csh) echo "$nx_request" | "$SHELL" -l ;;
    *) exec "${SHELL:-/bin/sh}" "$@" -c "$nx_request" ;;
  esac
)

# Takes over the report's umask, limits and variables, and sets $nx_reporter. Fails if there is none. Needs $nx_login.
# shellcheck disable=SC1091,SC2034
nx_adopt_login() {
  nx_path_before=$PATH nx_reported='' nx_reporter=''
  [ -s "$nx_login/state" ] && command . "$nx_login/state" >/dev/null 2>&1
  [ "$PATH" = "$nx_path_before" ] || export PATH="${PATH:+$PATH:}$nx_path_before"
  [ -n "$nx_reported" ]
}

# [DIRECTORY]: takes over what a login with no terminal gives. If that hangs, it says so and returns 124.
nx_login_environment() {
  nx_prepare_login 2>/dev/null || return 0
  nx_within 10 nx_try_logins "${1:-$HOME}" </dev/null >/dev/null
  set -- $? "${TMUX-}"
  nx_adopt_login
  rm -rf "$nx_login"
  if [ -n "$2" ]; then TMUX=$2; else unset TMUX; fi
  [ "$1" = 124 ] || return 0
  echo 'A login on the node has not finished in 10 s: a start-up file there hangs, or asks again and again'
  return 124
}

# DIRECTORY: runs an interactive login, and if that does not report a plain one. Needs $nx_login and $nx_request.
nx_try_logins() {
  # Start-up files that would start or attach tmux leave that out inside it.
  export TMUX="$nx_login/none,0,0"
  # An interactive shell would take the terminal of whoever runs a playbook on this machine.
  true </dev/tty || nx_run_login "$1" -l -i
  [ -s "$nx_login/state" ] || nx_run_login "$1" -l
}

# LOGIN MARK NAME…: prints MARK and NAME=VALUE for each of those variables that is set.
nx_print_variables() (
  [ -z "$1" ] || nx_login_environment || exit
  nx_separator=$2
  shift 2
  for nx_variable; do
    eval "[ -z \"\${$nx_variable+set}\" ] || printf '%s%s=%s' $nx_separator $nx_variable \"\$$nx_variable\""
  done
)

# LOGIN DIRECTORY PROGRAM [ARGUMENT…]: runs it there, and returns its status.
nx_run_in() (
  [ -z "$1" ] || nx_login_environment "$2" || exit
  cd "$2" || exit
  shift 2
  exec "$@"
)

# LOGIN DIRECTORY PROGRAM: returns whether a job there would find that program.
# shellcheck disable=SC2034
nx_would_find() (
  nx_is_at_hand "$2" "$3" && exit
  nx_login='' nx_shell=${SHELL:-/bin/sh}
  if [ -n "$1" ] && nx_prepare_login; then
    nx_within 10 nx_try_logins "$2" </dev/null >/dev/null
    nx_adopt_login
  fi
  cd "$2" && nx_can_run "$3"
  set -- $?
  [ -z "$nx_login" ] || rm -rf "$nx_login"
  exit "$1"
)
