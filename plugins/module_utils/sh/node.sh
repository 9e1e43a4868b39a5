# shellcheck shell=sh disable=SC2030,SC2031,SC2154
# What a node has, and making it ready.

# Where printf is a program, as in mksh, its arguments would be limited in size and show in `ps`. Prints nothing.
# shellcheck disable=SC2317
nx_mend_printf() {
  [ -n "${KSH_VERSION-}" ] || return 0
  printf() {
    case $#:$1 in
      '2:%s') print -rn -- "$2" ;;
      '2:%s\n') print -r -- "$2" ;;
      '2:%b') print -n -- "$2" ;;
      *) command printf "$@" ;;
    esac
  }
}

# Prints what tells this machine, boot and account from any other. On Linux this starts no process.
nx_print_place() {
  nx_boot_id=
  { read -r nx_boot_id </proc/sys/kernel/random/boot_id && read -r nx_host </proc/sys/kernel/hostname; } 2>/dev/null ||
    nx_host=$(uname -n)
  printf '%s\n' "$nx_boot_id" "$nx_host" "$HOME" "${TMUX_TMPDIR:-/tmp}"
}

# Prints the user's number, and their name if they have one.
nx_print_account() {
  id -u
  id -un 2>/dev/null
}

# Becomes a program that prints one of stdin. Some builds of BusyBox have no cksum.
nx_checksum() {
  if command -v cksum >/dev/null; then exec cksum; else exec md5sum; fi
}

# LOGIN: prints the character set of the locale that a session gets.
nx_print_charset() (
  exec 2>/dev/null
  [ -z "$1" ] || nx_recall_login fresh >/dev/null
  locale charmap && exit
  # musl has no `locale`, and goes by the name.
  name=${LC_ALL:-${LC_CTYPE:-${LANG:-C}}}
  echo "${name#*.}"
)

# PROGRAM…: prints those that the node lacks, a line each.
nx_print_missing_tools() (
  for tool; do
    command -v "$tool" >/dev/null || { [ "$tool" = cksum ] && command -v md5sum >/dev/null; } || echo "$tool"
  done
  ! command -v sleep >/dev/null || sleep 0.001 2>/dev/null || echo 'a sleep that takes fractions'
)

# CHECK DIRECTORY…: makes those that are missing, unless CHECK, and prints `made` for each.
nx_make_directories() (
  check=$1
  shift
  umask 077
  for directory; do
    [ ! -d "$directory" ] || continue
    echo made
    [ -n "$check" ] || mkdir -p "$directory" || exit
  done
)

# DIRECTORY…: prints the first that cannot be entered, and fails. Prints nothing otherwise.
nx_check_directories() {
  while [ $# -gt 0 ] && [ -d "$1" ] && [ -x "$1" ]; do shift; done
  [ $# -gt 0 ] || return 0
  printf '%s\n' "$1"
  return 1
}

# MARK DIRECTORY…: prints the mark and each that cannot be entered, a line each.
nx_print_missing_directories() (
  mark=$1
  shift
  for directory; do nx_check_directories "$directory" >/dev/null || printf '%s\n' "$mark $directory"; done
)

# Prints the programs that could install tmux, the best first. The user's own Homebrew needs no privilege.
nx_print_package_managers() (
  exec 2>/dev/null
  nx_locate brew
  [ "$(id -u)" != 0 ] && brew=$(command -v "$nx_program") && [ -w "${brew%/*}" ] && echo brew
  PATH=$PATH:/usr/sbin:/sbin
  for manager in apt-get dnf apk pacman zypper; do
    ! command -v "$manager" >/dev/null || echo "$manager"
  done
)

# MANAGER PACKAGE: prints what that program says, and returns its status.
nx_install() (
  PATH=$PATH:/usr/sbin:/sbin
  case $1 in
    apt-get)
      export DEBIAN_FRONTEND=noninteractive
      set -- apt-get -q -y -o DPkg::Lock::Timeout=120 --no-install-recommends install "$2"
      "$@" && exit
      apt-get -q update
      "$@"
      ;;
    dnf) dnf -y install "$2" ;;
    apk) apk add --no-cache "$2" ;;
    pacman)
      # Refreshing a database that exists, with no upgrade, can break an Arch system.
      [ -e /var/lib/pacman/sync/core.db ] || pacman -Sy
      pacman -S --noconfirm --needed "$2"
      ;;
    zypper) zypper --non-interactive install "$2" ;;
    brew)
      nx_locate brew
      NONINTERACTIVE=1 "$nx_program" install "$2"
      ;;
  esac
)
