"""The `sh -c` script that becomes a session's command."""

from __future__ import annotations

from .errors import Invalid
from .login import DEFINE_LOGIN_ENVIRONMENT
from .model import Launch
from .shell import quote, quote_path

# Values travel in this variable and not in the script, which `ps` shows to everyone.
CARRIER = "NX_LAUNCH_ENVIRONMENT"
MAX_BYTES = 120_000  # Linux holds 128 KiB in one argument or variable

# A shell line means the same on every node, so it never goes to fish or tcsh. The flags keep rc files' noise out.
_RUN_LINE = """case ${SHELL##*/} in
  bash) exec "$SHELL" --norc -c "$nx_line" ;;
  zsh) exec "$SHELL" -f -c "$nx_line" ;;
  *) exec /bin/sh -c "$nx_line" ;;
esac"""


def script(launch: Launch, remote: bool) -> str:
    lines = [f"nx_exports=${{{CARRIER}-}}; unset {CARRIER}"]
    if remote and launch.command_line:
        lines += [DEFINE_LOGIN_ENVIRONMENT, "nx_login_environment"]
    lines += [f"cd {quote_path(launch.directory)} || exit 1", 'eval "$nx_exports"']
    if launch.command:
        lines += [f"nx_line={quote(launch.command)}", _RUN_LINE]
    elif launch.argv:
        lines.append(" ".join(["exec", *map(quote, launch.argv)]))
    else:
        lines.append('exec "${SHELL:-/bin/sh}" -l')
    return _within_limit("\n".join(lines), "command")


def exports(launch: Launch) -> str:
    """The value of the carrier variable."""
    lines = [f"export {name}={quote(value)}" for name, value in launch.environment.items()]
    return _within_limit("\n".join(lines), "environment")


def _within_limit(text: str, what: str) -> str:
    if len(text.encode()) > MAX_BYTES:
        raise Invalid(f"The {what} is longer than {MAX_BYTES:,} bytes once quoted. Put it in a file on the node.")
    return text
