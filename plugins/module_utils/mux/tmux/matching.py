"""awk programs that turn a control client's stream into plain lines, on the node."""

from __future__ import annotations

from ...model import RESTART_NOTICE

# One line for each piece of output.
ACTIVITY = '$1 == "%output" && $2 == pane { print "."; fflush() }'

# The stream is still escaped here: a control character or a backslash is a backslash and three octal digits.
#
# Prints the scrollback since the last restart, and then each new line, each redraw of one, and a prompt that has no
# newline yet. With NX_TYPED, one line of typed
# text to a line, it leaves out their echo: a line's first appearance, and any other while a line editor is on.
# zsh and fish repaint a line in pieces, so with NX_REPAINTS all is left out until their editor is done.
LINES = r"""
function plain(text) {
  gsub(/\\033\[[0-?]*[ -\/]*[@-~]/, "", text)
  gsub(/\\033\]([^\\]|\\134)*(\\007|\\033\\134)/, "", text)
  gsub(/\\033([ -\/]*[0-~]|$)/, "", text)
  gsub(/[^\\]\\010/, "", text)
  gsub(/\\011/, "\t", text)
  gsub(/\\0[0-3][0-7]/, "", text)
  gsub(/\\134/, "\\", text)
  sub(/ +$/, "", text)
  return text
}
function squeezed(text) { gsub(/[ \t]/, "", text); return text }
function is_echo(text, whole,    at, size) {
  if (!typed || (!editing && next_echo > typed)) return 0
  text = squeezed(plain(text))
  for (at = editing ? 1 : next_echo; at <= typed; at++) {
    if (index(text, sent[at])) { if (whole && at >= next_echo) next_echo = at + 1; return 1 }
    for (size = 1; !whole && size < length(sent[at]) && size <= length(text); size++)
      if ((size > 2 || size == length(text)) && substr(text, length(text) - size + 1) == substr(sent[at], 1, size))
        return 1
    if (!editing) break
  }
  return 0
}
function emit(text, whole,    count, at, redraws) {
  if (repainting) {
    if (!match(text, /\\033\[\?2004l/)) return 0
    text = substr(text, RSTART); repainting = 0; next_echo = typed + 1
    if (!whole) pending = text
  }
  if (match(text, /.*\\033\[\?2004[hl]/)) editing = substr(text, RLENGTH, 1) == "h"
  if (is_echo(text, whole)) return 0
  count = split(text, redraws, /\\015/)
  for (at = 1; at <= count; at++) if ((text = plain(redraws[at])) != "") print text
  if (!whole && count > 1) pending = redraws[count]
}
BEGIN {
  count = split(ENVIRON["NX_TYPED"], lines, "\n")
  for (at = 1; at <= count; at++) if (squeezed(lines[at]) != "") sent[++typed] = squeezed(lines[at])
  next_echo = 1; repainting = typed && ENVIRON["NX_REPAINTS"]
}
guard != "" {
  if ($0 != "%end" guard && $0 != "%error" guard) {
    sub(/ +$/, "")
    if ($0 == "NOTICE") kept = 0; else if ($0 != "" && $0 !~ /^Pane is dead/) history[++kept] = $0
    next
  }
  for (at = 1; at <= kept; at++) print history[at]
  guard = ""; kept = 0; fflush(); next
}
$1 == "%begin" { guard = substr($0, 7) }
$1 == "%output" && $2 == pane {
  data = substr($0, length(pane) + 10)
  count = split(pending data, parts, /\\012/)
  for (at = 1; at < count; at++) emit(parts[at], 1)
  pending = parts[count]
  if (length(data) < 1000 || length(pending) > 65536) emit(pending, 0)
  if (length(pending) > 65536) pending = substr(pending, 32768)
  fflush()
}
""".replace("NOTICE", RESTART_NOTICE)
