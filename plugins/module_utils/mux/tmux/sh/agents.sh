# shellcheck shell=sh disable=SC2154
# In a coding agent's pane: noting its events and its conversation.

# EVENT: an agent's hook, with its JSON on stdin. Marks the pane. It never fails, which an agent may take for a refusal.
nx_mark_pane() (
  said=$(cat)
  id=$(printf %s "$said" | tr '{' ',' | tr ',' '\n' | sed -n 's/^ *"session_id" *: *"\([A-Za-z0-9_-]*\)".*/\1/p' | sed -n 1p)
  if [ "$1" = UserPromptSubmit ] && [ -n "$id" ]; then
    nx_note_conversation "$id $(printf %s "$said" | sed -n 's/.*"transcript_path" *: *"\([^"]*\)".*/\1/p')"
  fi
  nx_pane_tmux set-option -p -t "$TMUX_PANE" @nx_mark "$1 $(date +%s) $id" || true
)

# "ID FILE": keeps that in the job's record, if it has one.
nx_note_conversation() (
  exec 2>/dev/null
  umask 077
  [ -n "${NX_RECORD-}" ] && cd "$NX_RECORD" && printf '%s\n' "$1" >conversation.new && mv conversation.new conversation
)

# RECORD AGENT ID: for an agent without hooks. Notes its conversation in the background, for as long as this shell, or
# what it becomes, runs. Prints nothing.
# shellcheck disable=SC2046
nx_keep_conversation() (
  export NX_RECORD="$1"
  noted='' pause=1
  while sleep "$pause" && kill -0 $$; do
    found=$(nx_find_conversation "$2" "$3" $(nx_print_family $$)) || continue
    pause=5
    [ "$found" != "$noted" ] || continue
    noted=$found
    nx_note_conversation "$found"
    nx_pane_tmux set-option -p -t "$TMUX_PANE" @nx_mark "Conversation $(date +%s) ${found%% *}"
  done </dev/null >/dev/null 2>&1 &
)

# PID: prints it and the first of its descendants, parents first.
nx_print_family() (
  nx_print_trees '' "$1" | LC_ALL=C awk -v root="$1" '
    $1 == "children" { for (n = 3; n <= NF; n++) below[$2] = below[$2] " " $n }
    $1 == "ps" { below[$3] = below[$3] " " $2 }
    END { for (left = root; split(left, next_ones) && ++count <= 6; sub(/^ *[0-9]+/, "", left)) {
      print next_ones[1]; left = left below[next_ones[1]] } }'
)
