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
  echo '[ ! -e "${0%/*}/state" ] && unset PWD OLDPWD && {
    echo "nx_reporter=$1"; printf "umask "; umask
    for kind in S H S; do for limit in c d f l n p s t u v; do printf "ulimit -$kind -$limit "; ulimit -$kind -$limit || echo; done; done
    export -p; echo nx_reported=yes; } >"${0%/*}/state"' >"$nx_login/report"
  nx_word_request "${SHELL##*/}"
}

# SHELL: sets $nx_request to the line that has that shell report. Needs $nx_login.
# An alias that hides a program, as rm='rm -i' does, is left out: nobody is there to answer.
nx_word_request() {
  case $1 in
    bash)
      nx_request='{ echo shopt -s extglob expand_aliases; declare -f; shopt -p extglob
        for nx in "${!BASH_ALIASES[@]}"; do nx_alias=${BASH_ALIASES[$nx]}; unalias -- "$nx"
          type -- "$nx" >/dev/null || printf "alias -- %q=%q\n" "$nx" "$nx_alias"; done; }'
      ;;
    zsh)
      nx_request='{ echo "unalias -m \\*"; typeset -p fpath; typeset -f
        for nx in ${(k)aliases}; do nx_alias=$aliases[$nx]; unalias -- $nx
          whence -- $nx >/dev/null || printf "alias -- %q=%q\n" $nx $nx_alias; done; }'
      ;;
    *) nx_request= ;;
  esac
  nx_request="${nx_request:+$nx_request >'$nx_login/$1'; }exec /bin/sh '$nx_login/report' $1"
}

# OPTION…: runs the login shell, which reports unless its start-up ends it. Needs $nx_login and $nx_request.
nx_run_login() {
  case $SHELL in
    # It takes -l only as its sole argument.
    *csh) echo "$nx_request" | "$SHELL" -l ;;
    *) "${SHELL:-/bin/sh}" "$@" -c "$nx_request" ;;
  esac
}

# Takes over the report's umask, limits and variables, and sets $nx_reporter. Fails if there is none. Needs $nx_login.
# shellcheck disable=SC1091,SC2034
nx_adopt_login() {
  nx_path_before=$PATH nx_reported='' nx_reporter=''
  [ -s "$nx_login/state" ] && command . "$nx_login/state" >/dev/null 2>&1
  [ "$PATH" = "$nx_path_before" ] || export PATH="${PATH:+$PATH:}$nx_path_before"
  [ -n "$nx_reported" ]
}

# Takes over what a login with no terminal gives. Prints nothing.
nx_login_environment() {
  nx_prepare_login 2>/dev/null || return 0
  {
    # An interactive shell would take the terminal of whoever runs a playbook on this machine.
    true </dev/tty || nx_run_login -l -i
    [ -s "$nx_login/state" ] || nx_run_login -l
  } </dev/null >/dev/null 2>&1
  nx_adopt_login
  rm -rf "$nx_login"
}

# FRESH: exports where a login finds its programs and their files. That is kept until a start-up file changes or FRESH is
# given, so that a slow one costs nothing. Sets $nx_logged_in if it had to log in.
# shellcheck disable=SC1090,SC3013
nx_recall_login() {
  { read -r nx_host </proc/sys/kernel/hostname; } 2>/dev/null || nx_host=$(uname -n)
  nx_kept=$HOME/.local/state/nexus/login-1-$nx_host
  for nx_file in /etc/profile /etc/profile.d "$HOME"/.*profile "$HOME"/.*shrc* "$HOME"/.*login "$HOME/.zshenv" \
    "$HOME/.config/fish/config.fish"; do
    [ ! -e "$nx_file" ] || [ "$nx_kept" -nt "$nx_file" ] || set -- stale
  done
  nx_places=
  if [ -n "$1" ] || [ ! -r "$nx_kept" ]; then nx_keep_login "$nx_kept"; fi
  if [ -n "$nx_places" ]; then eval "$nx_places"; elif [ -r "$nx_kept" ]; then command . "$nx_kept"; fi
}

# FILE: logs in, and sets $nx_logged_in. Sets $nx_places to what that changes of nx_print_places, and keeps it in the file.
# shellcheck disable=SC2034
nx_keep_login() {
  nx_logged_in=yes nx_places=$(nx_print_places)
  nx_places=$(nx_login_environment; nx_print_places | grep -vxF -e "$nx_places")
  (umask 077; mkdir -p "${1%/*}" && printf '%s\n' "$nx_places" >"$1.$$" && mv -f "$1.$$" "$1") 2>/dev/null
}

# Prints an `export` for each variable that names a place or the locale. Any other may be a secret.
nx_print_places() {
  awk -v quote="'" 'BEGIN {
    for (name in ENVIRON)
      if (name ~ /^([A-Z_]*(PATH|DIR|_HOME|_CONFIG_FILE)|LANG|LC_[A-Z]*)$/ && ENVIRON[name] !~ "[\n" quote "]")
        print "export " name "=" quote ENVIRON[name] quote
  }'
}

# Logs in anew for the nx_recall_login of all that follows, and sets $nx_logged_in. Prints nothing.
nx_renew_login() {
  (nx_recall_login fresh)
  nx_logged_in=yes
}

# PROGRAM: sets $nx_program to it, or if it is not at hand to its path after a login. Needs $nx_logged_in.
# shellcheck disable=SC2034
nx_locate() {
  nx_program=$1
  command -v "$1" >/dev/null 2>&1 && return
  nx_program=$(
    exec 2>/dev/null
    nx_recall_login ''
    PATH=$PATH:/opt/homebrew/bin:/usr/local/bin:/home/linuxbrew/.linuxbrew/bin command -v "$1" && exit
    [ -n "${nx_logged_in-}" ] || nx_recall_login fresh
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
