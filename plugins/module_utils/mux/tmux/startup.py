"""Running a file of tmux commands, on a server that is started if need be."""

from __future__ import annotations

from collections.abc import Sequence

from ...shell import quote

# The server reads Nexus's configuration or none, never the user's ~/.tmux.conf. It must not hold a directory open.
# Commands go on stdin, which has no size limit and does not show in `ps`. tmux 3.0 can read them only from a file.
_SOURCE = r"""nx_source() (
  cd /
  nx_conf=$HOME/.config/nexus/tmux.conf
  [ -r "$nx_conf" ] || nx_conf=/dev/null
  case $("$nx_tmux" -V) in
    'tmux '[12].*) echo "tmux 3.0 or later is needed, and this is $("$nx_tmux" -V)"; exit 1 ;;
    'tmux 3.0'*)
      nx_file=$(mktemp) || exit
      trap 'rm -f "$nx_file"' EXIT
      cat >"$nx_file" ;;
    *) nx_file=- ;;
  esac
  nx_tmux -f "$nx_conf" start-server \; source-file "$nx_file"
)"""


def source(lines: Sequence[str]) -> str:
    """Shell that runs lines of tmux.conf. A failed command ends its own line, and the next line still runs."""
    return f"{_SOURCE}\nprintf '%s\\n' {' '.join(map(quote, lines))} | nx_source"
