"""Reading a screen window.

`hardcopy` keeps only the low byte of each character, so that other scripts come out as wrong letters. Copy mode is
exact and joins wrapped lines, but needs a client.
"""

from __future__ import annotations

from ..visitor import visit

# The visitor's terminal gets the size of the window, which would otherwise take the terminal's.
_MEASURE = r"""nx_measure() {
  nx_size=$(nx_screen -p "$nx_window" -Q info) || { printf '%s\n' "$nx_size"; return 1; }
  nx_size=${nx_size#*/(}; nx_size=${nx_size%%)*}
}
nx_window=$(nx_screen -Q number) || { printf '%s\n' "$nx_window"; return 1; }
export nx_window="${nx_window%% *}"
nx_measure || return
nx_columns=${nx_size%,*}; nx_rows=${nx_size#*,}"""

# A command goes to the display whose terminal it comes from. No key is pressed before copy mode has shown itself,
# because it would reach the program. The user's paste buffer is put back.
_COPY = r"""nx_await nx_shows '\[[HJ]' || { cat "$nx_scratch/drawn"; return 1; }
read -r nx_tty <"$nx_scratch/tty"
nx_here() { nx_screen -X "$@" <"$nx_tty"; }
nx_here eval 'register \376 ""' 'readreg \376' copy
nx_await nx_shows 'Copy mode - Column [0-9]* Line' || { echo 'its copy mode did not start'; return 1; }
nx_left=$(LC_ALL=C sed -n 's/.*Copy mode - Column [^)]*) ([0-9]*,\([0-9]*\)).*/\1/p' "$nx_scratch/drawn" | tail -n 1)
printf 'g0 G$ ' >&7
nx_await nx_shows 'Copied [0-9]* characters into' || { echo 'its copy mode did not finish'; return 1; }
nx_here writebuf "$nx_scratch/dump"
nx_here eval 'register . ""' 'paste \376 .' 'register \376 ""'"""

# The user's status lines have taken rows from the window, and it gets them back.
_LEAVE = r"""if [ "${nx_left:-$nx_rows}" -lt "$nx_rows" ]; then
  stty rows $((2 * nx_rows - nx_left)) <"$nx_tty"
  nx_restored() { nx_measure && [ "${nx_size#*,}" -ge "$nx_rows" ]; }
  nx_await nx_restored
fi
nx_here detach
wait $nx_visitor"""

DUMP = "\n".join([_MEASURE, visit('"$nx_program" -U -p "$nx_window" -x "$nx_session"'), _COPY, _LEAVE])
