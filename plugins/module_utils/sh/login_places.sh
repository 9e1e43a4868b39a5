# shellcheck shell=sh disable=SC2154
# Where a login finds its programs and their sockets, without the wait for one in each command.

# FRESH: exports where a login finds its programs and their files. That is kept until a start-up file changes or FRESH is
# given, so that a slow one costs nothing. Sets $nx_kept to that file, and $nx_logged_in if it had to log in.
# Fails as nx_login_environment does.
# shellcheck disable=SC1090,SC3013
nx_recall_login() {
  { read -r nx_host </proc/sys/kernel/hostname; } 2>/dev/null || nx_host=$(uname -n)
  nx_kept=$HOME/.cache/nexus/login-1-$nx_host
  for nx_file in /etc/profile /etc/profile.d "$HOME"/.*profile "$HOME"/.*shrc* "$HOME"/.*login "$HOME/.zshenv" \
    "$HOME/.config/fish/config.fish"; do
    [ ! -e "$nx_file" ] || [ "$nx_kept" -nt "$nx_file" ] || set -- stale
  done
  nx_places=
  if [ -n "$1" ] || [ ! -r "$nx_kept" ]; then nx_keep_login "$nx_kept" || return; fi
  if [ -n "$nx_places" ]; then eval "$nx_places"; elif [ -r "$nx_kept" ]; then command . "$nx_kept"; fi
}

# FILE: logs in, and sets $nx_logged_in. Sets $nx_places to what that changes of nx_print_places, and keeps it in the file.
# shellcheck disable=SC2034
nx_keep_login() {
  nx_logged_in=yes nx_places=$(nx_print_places)
  nx_places=$(nx_login_environment || exit; nx_print_places | grep -vxF -e "$nx_places" || :) ||
    { printf '%s\n' "$nx_places"; return 124; }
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

# MINUTES: logs in if what is kept is stale, or older than that. Sets $nx_logged_in, so that no program that is missing
# causes another login. Fails as nx_login_environment does.
nx_renew_login() {
  (
    nx_recall_login '' || exit
    [ -z "$(find "$nx_kept" -mmin "+$1" 2>/dev/null)" ] || nx_recall_login fresh
  )
  set -- $?
  nx_logged_in=yes
  return "$1"
}

# PROGRAM: sets $nx_program to it, or if it is not at hand to its path after a login. Needs $nx_logged_in.
# shellcheck disable=SC2034
nx_locate() {
  nx_program=$1
  command -v "$1" >/dev/null 2>&1 && return
  nx_program=$(
    exec 2>/dev/null
    nx_recall_login '' >/dev/null
    PATH=$PATH:/opt/homebrew/bin:/usr/local/bin:/home/linuxbrew/.linuxbrew/bin command -v "$1" && exit
    [ -n "${nx_logged_in-}" ] || nx_recall_login fresh >/dev/null
    command -v "$1" || echo "$1"
  )
}
