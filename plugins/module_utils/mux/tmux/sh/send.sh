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

# PANE ROWS claim|release|'' COMMAND…: runs it if the pane shows those lines, in that order. Otherwise prints `changed`.
# A paste takes a moment to show, so for 10 s after a claim, or until its release, another prints `claimed`.
nx_if_shown() (
  pane=$1 rows=$2 claim=$3
  shift 3
  case $claim in
    claim) step="display-message -p -t '$pane' '%s 0#{@nx_claim} ' ; set-option -p -t '$pane' @nx_claim '%s'"
      step="$step ; set-option -pF -t '$pane' @nx_claim '#{T:@nx_claim}'" ;;
    release) step="set-option -pqu -t '$pane' @nx_claim" ;;
    *) step='' ;;
  esac
  nx_read has-session -t "$pane" \; if-shell -F 1 "$step" \; capture-pane -p -J -S -25 -t "$pane" || exit
  if [ "$claim" = claim ]; then
    before=${nx_answer#* 0} && before=${before%% *}
    [ $((${nx_answer%% *} - ${before:-0})) -ge 10 ] || { echo claimed && exit; }
  fi
  nx_holds_in_order "$nx_answer" "$rows" && { "$@"; exit; }
  [ "$claim" != claim ] || nx_tmux set-option -pqu -t "$pane" @nx_claim
  echo changed
)

# TEXT LINES: returns whether it has them in that order. One pattern does it, since cutting a long text is slow in dash.
# shellcheck disable=SC2016,SC2034,SC2086
nx_holds_in_order() (
  text=$1 pattern='*' number=0
  set -f
  IFS='
'
  set -- $2
  for _; do pattern=$pattern'"${'$((number += 1))'}"*'; done
  eval "case \$text in $pattern) ;; *) false ;; esac"
)
