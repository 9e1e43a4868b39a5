# shellcheck shell=sh disable=SC2154
# Typing into panes.

# PANE BUFFER TEXT BRACKETED KEYS: pastes the text, and then presses the keys, which are words of tmux.conf. Either may
# be empty. If the pane takes no input, prints `dead` or `off`.
nx_type() (
  pane=$1 buffer=$2 text=$3 bracketed=$4 keys=$5 typing='' refusing=''
  if [ -n "$text" ]; then
    typing="paste-buffer -d -r ${bracketed:+-p} -b $buffer -t $pane"
    refusing="delete-buffer -b $buffer ;"
  fi
  if [ -n "$keys" ]; then
    # With synchronize-panes, keys go to every pane. The option is the window's, or since 3.2 also the pane's.
    typing="${typing:+$typing ;} if-shell -F -t $pane '#{pane_synchronized}' \
      'set-option -p -t $pane @nx_synchronized 1 ; set-option -p -t $pane synchronize-panes off' ; \
      send-keys -t $pane -- $keys ; \
      if-shell -F -t $pane '#{@nx_synchronized}' 'set-option -pu -t $pane synchronize-panes' ; \
      if-shell -F -t $pane '#{?pane_synchronized,,#{@nx_synchronized}}' 'set-option -p -t $pane synchronize-panes on' ; \
      set-option -pqu -t $pane @nx_synchronized"
  fi
  # Keys for a pane in copy mode would go to that mode. A paste into a dead pane crashes the server, so tmux decides.
  set -- has-session -t "$pane" \; \
    if-shell -F -t "$pane" '#{pane_in_mode}' "copy-mode -q -t $pane" \; \
    if-shell -F -t "$pane" '#{||:#{pane_dead},#{pane_input_off}}' \
    "$refusing display-message -p -t $pane '#{?pane_dead,dead,off}'" "$typing"
  [ -z "$text" ] || set -- load-buffer -b "$buffer" - \; "$@"
  nx_call "$text" "$@" && exit
  status=$?
  [ -z "$text" ] || nx_tmux delete-buffer -b "$buffer" 2>/dev/null
  exit "$status"
)

# PANE BUFFER TEXT BRACKETED KEYS: as nx_type, for a line that only a line editor takes whole. Prints `canonical` if the
# pane has none. A shell that is still starting turns its own on in a moment.
nx_type_long_line() (
  nx_read has-session -t "$1" \; display-message -p -t "$1" '#{?pane_dead,/dev/null,#{pane_tty}}' || exit
  tries=50
  while (stty -a <"$nx_answer") 2>/dev/null | grep -Eq '(^| )icanon'; do
    [ $((tries -= 1)) -gt 0 ] || { echo canonical; exit 0; }
    sleep 0.1
  done
  nx_type "$@"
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
