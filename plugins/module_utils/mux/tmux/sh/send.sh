# shellcheck shell=sh disable=SC2154
# Typing into panes.

# BUFFER TEXT COMMAND…: as nx_call, with the text in that buffer first, unless it is empty. It leaves no buffer behind.
nx_call_with_buffer() {
  nx_buffer=$1 nx_text=$2
  shift 2
  [ -n "$nx_text" ] || { nx_call '' "$@"; return; }
  nx_call "$nx_text" load-buffer -b "$nx_buffer" - \; "$@" && return
  set -- $?
  nx_tmux delete-buffer -b "$nx_buffer" 2>/dev/null
  return "$1"
}

# PANE BYTES LINUX-LIMIT BSD-LIMIT COMMAND…: runs it, or prints `canonical LIMIT` if a line of that length would be cut,
# since the pane has no line editor. A shell that is still starting turns its own on in a moment.
nx_if_line_fits() (
  limit=$4 tries=50
  [ "$(uname -s)" != Linux ] || limit=$3
  if [ "$2" -gt "$limit" ]; then
    nx_read has-session -t "$1" \; display-message -p -t "$1" '#{?pane_dead,/dev/null,#{pane_tty}}' || exit
    while (stty -a <"$nx_answer") 2>/dev/null | grep -Eq '(^| )icanon'; do
      [ $((tries -= 1)) -gt 0 ] || { echo "canonical $limit"; exit 0; }
      sleep 0.1
    done
  fi
  shift 4
  "$@"
)

# PANE: prints its terminal's modes, as stty does.
nx_print_modes() {
  { nx_read display-message -p -t "$1" '#{pane_tty}' && stty -a <"$nx_answer"; } 2>/dev/null
  return 0
}

# PANE ROWS COMMAND…: runs it if the pane shows those lines, in that order. Otherwise prints `changed`.
nx_if_shown() (
  nx_read has-session -t "$1" \; capture-pane -p -J -S -25 -t "$1" || exit
  set -f
  IFS='
'
  for row in $2; do
    case $nx_answer in *"$row"*) nx_answer=${nx_answer#*"$row"} ;; *) echo changed && exit ;; esac
  done
  unset IFS
  shift 2
  "$@"
)
