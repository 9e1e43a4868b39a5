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

# MARK SECONDS: for each pane whose option @nx_typing begins with the mark, calls the function of that name with the
# pane's id, as soon as its shell is ready. Prints `NAME untyped` if that fails or says anything.
nx_type_when_ready() (
  typed=' ' deadline=$(($(date +%s) + $2)) pause=0.01
  # sh and dash have no line editor.
  plain='#{||:#{m:sh,#{pane_current_command}},#{m:dash,#{pane_current_command}}}'
  fields="#{@nx_typing}#,#{pane_id}#,#{pane_tty}#,#{cursor_x}#,#{pane_dead}#,$plain"
  format="#{?#{m:${1}_*,#{@nx_typing}},$fields,}"
  while :; do
    waiting='' late=''
    [ "$(date +%s)" -lt "$deadline" ] || late=yes
    for row in $(nx_tmux list-panes -a -F "$format" 2>/dev/null); do
      IFS=,
      # shellcheck disable=SC2086
      set -- $row
      unset IFS
      case $typed in *" $1 "*) continue ;; esac
      # One that never seems ready gets its lines all the same, typed ahead.
      if [ -z "$late" ] && [ "$5" = 0 ] && ! nx_is_at_prompt "$3" "$4" "$6"; then
        waiting=yes
        continue
      fi
      typed="$typed$1 "
      { said=$("$1" "$2" 2>&1) && [ -z "$said" ] || echo "$1 untyped"; } &
    done
    [ -n "$waiting" ] || break
    sleep "$pause"
    pause=0.05
  done
  wait
)

# TERMINAL COLUMN PLAIN: returns whether a shell has printed a prompt and, unless PLAIN is 1, turned its line editor on.
nx_is_at_prompt() {
  [ "$2" != 0 ] || return 1
  [ "$3" != 1 ] || return 0
  case $(stty -a <"$1" 2>&1) in
    *-icanon*) ;;
    *) return 1 ;;
  esac
}

# PANE OPTION: succeeds only for the first who claims the pane's commands. From then on no signal stops the typing.
nx_claim_typing() {
  trap '' HUP INT TERM
  nx_tmux set-option -po -t "$1" "$2" 1 \; set-option -pu -t "$1" @nx_pending 2>/dev/null
}
