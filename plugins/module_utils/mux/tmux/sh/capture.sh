# shellcheck shell=sh disable=SC2154
# Reading panes. FLAGS are those of capture-pane, as one argument. None of this changes anything.

# PANE FORMAT FLAGS: prints the format's line, and then the pane.
nx_capture() {
  # shellcheck disable=SC2086
  nx_call '' has-session -t "$1" \; display-message -p -t "$1" "$2" \; capture-pane -p -J $3 -t "$1"
}

# PANE FORMAT FLAGS ROWS MARK: as nx_capture with so many rows, or all. Then prints the mark, and what a full-screen
# program covers.
nx_capture_both_screens() {
  # shellcheck disable=SC2086
  nx_tmux has-session -t "$1" \; display-message -p -t "$1" "$2" \; capture-pane -p -J $3 -S "-$4" -t "$1" \; \
    display-message -p "$5" \; capture-pane -p -J $3 -a -q -t "$1"
}

# MARK FORMAT: prints a row for each pane. Sets $nx_panes to their ids, and $nx_pids to the processes of the live ones.
nx_list_panes() {
  nx_with_statuses nx_read list-panes -a -F '#{pane_id} #{?pane_dead,,#{pane_pid}}' \; \
    display-message -p "$1" \; list-panes -a -F "$2" || return
  printf '%s\n' "$nx_answer"
  nx_panes='' nx_pids=''
  for nx_listed in ${nx_answer%%"$1"*}; do
    case $nx_listed in
      %*) nx_panes="$nx_panes $nx_listed" ;;
      *) nx_pids="$nx_pids $nx_listed" ;;
    esac
  done
}

# MARK FLAGS "PANE…": prints each under the heading `MARK NUMBER`. One call of tmux reads up to 50.
nx_capture_panes() (
  batch='' count=0
  for pane in $3; do
    batch="$batch $pane"
    [ $((count += 1)) = 50 ] || continue
    nx_capture_batch "$1" "$2" "$batch"
    batch='' count=0
  done
  [ -z "$batch" ] || nx_capture_batch "$1" "$2" "$batch"
  exit 0
)

# MARK FLAGS "PANE…": prints them as nx_capture_panes does. If one has just gone, the rest are read one by one.
nx_capture_batch() (
  mark=$1 flags=$2 panes=$3
  set --
  for pane in $panes; do
    # shellcheck disable=SC2086
    set -- "$@" display-message -p "$mark ${pane#%}" \; capture-pane -p -J $flags -t "$pane" \;
  done
  nx_tmux "$@" 2>/dev/null || [ "$panes" = "$pane" ] || for pane in $panes; do
    nx_capture_batch "$mark" "$flags" "$pane"
  done
)

# MARK FORMAT FLAGS: prints the panes' rows, what runs in them, their screens, and the node's time.
nx_observe() (
  nx_list_panes "$1" "$2" || exit
  echo "$1-trees"
  # shellcheck disable=SC2086
  nx_print_trees '' $nx_pids
  nx_print_own_statuses
  nx_capture_with_time "$1" "$nx_panes" "$3"
)

# MARK "PANE…" [FLAGS]: prints them as nx_capture_panes does, and the node's time under the heading `MARK now`.
nx_capture_with_time() {
  nx_capture_panes "$1" "${3--S -3}" "$2"
  printf '\n%s ' "$1"
  date '+now%n%s %z'
}

# PANE MARK FORMAT FLAGS WHOLE: prints the same of that pane, with one call of tmux. With WHOLE, a session that has more
# panes is left to nx_observe.
nx_observe_pane() (
  # shellcheck disable=SC2086
  nx_with_statuses nx_read has-session -t "$1" \; \
    display-message -p -t "$1" '#{session_windows}#{window_panes} #{pane_id} #{?pane_dead,,#{pane_pid}} %s_%z' \; \
    display-message -p -t "$1" "$3$2-screen" \; capture-pane -p -J $4 -t "$1" || exit
  mark=$2 heading=${nx_answer%%nx*}
  case $5:$heading in
    :* | *':11 '*) ;;
    *) nx_observe "$2" "$3" "$4"; exit ;;
  esac
  # shellcheck disable=SC2086
  set -- $heading
  printf '%s\n' "${nx_answer%%"$mark-screen"*}" "$mark-trees"
  [ $# = 3 ] || { nx_print_trees '' "$3" && set -- "$1" "$2" "$4"; }
  nx_print_own_statuses
  printf '\n%s %s%s\n%s now\n%s\n' "$mark" "${2#%}" "${nx_answer#*"$mark-screen"}" "$mark" "${3%_*} ${3#*_}"
)

# MARK FORMAT SCROLLBACK: prints the home, the panes' rows, what runs in them, and their scrollback. Without that, only
# the screens at whose prompt nx has typed something.
nx_describe_panes() (
  printf '%s\n' "$HOME"
  nx_list_panes "$1" "$2" || exit
  echo "$1-trees"
  # shellcheck disable=SC2086
  nx_print_trees whole $nx_pids
  if [ -n "$3" ]; then
    nx_capture_panes "$1" '-S -' "$nx_panes"
  else
    nx_capture_panes "$1" '' "$(nx_tmux list-panes -a -F '#{?@nx_typing,#{pane_id},}')"
  fi
)

# MARK FORMAT PATTERN GREP-FLAGS: prints the panes' rows, and their matching lines under headings. Returns 7, with
# grep's words, for a pattern that is none.
# shellcheck disable=SC2086
nx_grep_panes() (
  complaint=$(LC_ALL=C.UTF-8 grep -a -E $4 -e "$3" /dev/null 2>&1)
  [ $? -lt 2 ] || { printf '%s\n' "$complaint"; exit 7; }
  nx_list_panes "$1" "$2" || exit
  nx_capture_panes "$1" '-S -' "$nx_panes" | LC_ALL=C sed '/ $/s/ *$//' |
    LC_ALL=C.UTF-8 grep -a -E $4 -e "$3" -e "^$1 "
  exit 0
)
