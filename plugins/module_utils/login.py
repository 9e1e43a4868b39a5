"""Shell snippets that give a script what the user has after logging in, whatever their login shell is."""

from __future__ import annotations

from .shell import quote

# The request goes on stdin because tcsh takes -l only as its sole argument. sed leaves at the end mark, so that a
# background job of the profile cannot hold the answer open.
DEFINE_LOGIN_ENVIRONMENT = r"""nx_login_environment() {
  nx_path=$PATH
  command eval "$(echo "exec /bin/sh -c 'echo; echo :nx:start; export -p; echo :nx:end'" |
    "${SHELL:-/bin/sh}" -l 2>/dev/null | sed -n '/^:nx:end$/q; /^:nx:start$/,${/^:nx:start$/!p;}')" 2>/dev/null
  [ "$PATH" = "$nx_path" ] || PATH=$PATH:$nx_path
}"""

_OFF_PATH_DIRECTORIES = "/opt/homebrew/bin:/usr/local/bin:/home/linuxbrew/.linuxbrew/bin"


def locate(variable: str, program: str) -> str:
    """Set a shell variable to the program, looking on the login PATH only if it is not at hand."""
    wanted = f'"$HOME"/{quote(program[2:])}' if program.startswith("~/") else quote(program)
    return f"""{DEFINE_LOGIN_ENVIRONMENT}
{variable}={wanted}
command -v "${variable}" >/dev/null 2>&1 || {variable}=$(
  nx_login_environment; PATH=$PATH:{_OFF_PATH_DIRECTORIES}; command -v "${variable}" || echo "${variable}")"""
