# shellcheck shell=sh
# systemd-logind, which may end a user's processes when they log out.

# Returns whether the node has it.
nx_has_logind() {
  [ -n "${XDG_SESSION_ID-}" ] || [ -d /run/systemd/system ]
}

# Returns whether the user's own service manager outlives their logins.
nx_lingers() {
  nx_has_logind && [ "$(loginctl show-user "$(id -un)" -p Linger 2>/dev/null)" = Linger=yes ]
}

# COMMAND…: runs it outside the login, and returns its status.
nx_in_scope() {
  XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-/run/user/$(id -u)} systemd-run --user --scope --quiet "$@"
}

# Returns whether a scope lasts. Without lingering it ends at the last logout, even where logind would kill nothing.
nx_scope_works() {
  nx_lingers && nx_in_scope true </dev/null >/dev/null 2>&1
}

# Prints KEY=VALUE lines on what a logout does.
nx_print_logout() {
  echo "User=$(id -un)"
  nx_lingers && echo Linger=yes
  nx_scope_works && echo Scope=yes
  # The running daemon knows its defaults, which differ between distributions. Its files are the second best.
  nx_print_logind_properties 2>/dev/null || systemd-analyze cat-config systemd/logind.conf 2>/dev/null
  return 0
}

# Prints BusKEY=VALUE lines. Fails if the daemon does not answer.
nx_print_logind_properties() (
  nx_has_logind || exit
  for key in KillUserProcesses KillOnlyUsers KillExcludeUsers; do
    value=$(busctl get-property org.freedesktop.login1 /org/freedesktop/login1 org.freedesktop.login1.Manager "$key") ||
      exit
    echo "Bus$key=$value"
  done
)

# Tries it as the user, which most systems allow. Prints nothing.
nx_enable_lingering() {
  nx_has_logind && loginctl --no-ask-password enable-linger "$(id -un)" >/dev/null 2>&1
}
