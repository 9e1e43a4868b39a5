"""A client that attaches for a moment, for what a multiplexer does only while somebody is attached."""

from __future__ import annotations

from ..shell import quote
from .program import REFUSED


def visit(client: str) -> str:
    """Shell, for a plan with a budget, that runs `client` on a terminal of $nx_rows by $nx_columns until the plan ends.

    The client sees $nx_program and $nx_session. Descriptor 7 is its keyboard, $nx_scratch/tty names its terminal, and
    `nx_shows TEXT` tells whether it has drawn that.
    """
    command = f'stty rows "$nx_rows" cols "$nx_columns"; tty >"$nx_scratch/tty"; exec {client}'
    return f"""case $(script --version 2>/dev/null) in *util-linux*) ;; *)
  echo "${{nx_program##*/}} does this only for a client, and to be one nx needs util-linux's script on the node"
  return {REFUSED} ;;
esac
mkfifo "$nx_scratch/keyboard" || return 1
exec 7<>"$nx_scratch/keyboard"
export nx_program nx_session nx_scratch nx_rows nx_columns
: >"$nx_scratch/drawn"
SHELL=/bin/sh TERM=xterm script -qfc {quote(command)} /dev/null <&7 >"$nx_scratch/drawn" 2>&1 &
nx_visitor=$!
trap 'nx_leaving=$?; {{ nx_end $nx_visitor; wait $nx_visitor; }} 2>/dev/null; exit $nx_leaving' EXIT
nx_shows() {{ LC_ALL=C grep -aq -e "$1" "$nx_scratch/drawn"; }}"""
