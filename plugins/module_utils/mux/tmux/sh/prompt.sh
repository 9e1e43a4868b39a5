# shellcheck shell=sh disable=SC2154
# New shells: waiting for their own prompts, and typing there.

# MARK SECONDS LATER DEFINITIONS: for each pane whose option @nx_typing begins with the mark, calls the defined function of
# that name with the pane's id, as soon as its shell is at its prompt. Prints `NAME untyped` if that fails or says anything,
# and `NAME unready LINE` for a shell that asks something or is late. Those are seen to in the background, for LATER seconds.
# Needs $nx_program and $nx_socket.
nx_type_when_ready() (
  eval "$4"
  nx_attend_shells "$1" "$2" ' ' ''
  [ -n "$nx_unready" ] || exit 0
  trap '' HUP
  # Only a new shell is rid of all the descriptors that keep the ssh session open.
  # shellcheck disable=SC2016
  printf '%s\n' "$4" 'nx_program=$1 nx_socket=$2; shift 2; nx_attend_shells "$@" patiently </dev/null' |
    exec /bin/sh -s "$nx_program" "$nx_socket" "$1" "$3" "$nx_served" >/dev/null 2>&1 &
)

# MARK SECONDS " SERVED… " PATIENTLY: one turn of nx_type_when_ready. Sets $nx_served and $nx_unready to names.
nx_attend_shells() {
  nx_typing=$1 nx_seconds=$2 nx_served=$3 nx_patiently=$4 nx_unready='' nx_pause=0.01 nx_begun=$(date +%s) nx_age=0
  while :; do
    nx_waiting=''
    for nx_shell_row in $(nx_list_shells "#{?#{m:${nx_typing}_*,#{@nx_typing}},#{@nx_typing},}" -a); do
      nx_name=${nx_shell_row%%,*}
      case "$nx_served$nx_unready " in *" $nx_name "*) continue ;; esac
      nx_check_prompt "$nx_shell_row" "$nx_age" "$nx_seconds"
      case $?$nx_patiently in
        0*)
          nx_served="$nx_served$nx_name " nx_shell_row=${nx_shell_row#*,}
          { nx_said=$("$nx_name" "${nx_shell_row%%,*}" 2>&1) && [ -z "$nx_said" ] || echo "$nx_name untyped"; } &
          ;;
        2) nx_unready="$nx_unready $nx_name" && printf '%s\n' "$nx_name unready $nx_line" ;;
        *) nx_waiting=yes ;;
      esac
    done
    if [ -z "$nx_waiting" ] || [ "$nx_age" -ge "$nx_seconds" ]; then break; fi
    sleep "$nx_pause"
    nx_pause=0.05 nx_age=$(($(date +%s) - nx_begun))
    [ -z "$nx_patiently" ] || nx_pause=0.5
  done
  wait
}

# SESSION SECONDS: waits until its shell is at its prompt. Prints `unready LINE` if that asks something or is late.
nx_await_prompt() (
  begun=$(date +%s) age=0 pause=0.003
  while row=$(nx_list_shells shell -t "$1") && [ -n "$row" ]; do
    nx_check_prompt "$row" "$age" "$2"
    case $? in
      0) break ;;
      2) printf '%s\n' "unready $nx_line" && break ;;
    esac
    sleep "$pause"
    age=$(($(date +%s) - begun))
    [ "$age" = 0 ] || pause=0.05
  done
)

# NAME-FORMAT OPTION…: prints a word for nx_check_prompt of each of those panes that the format gives a name.
nx_list_shells() (
  kind='#{?#{m/r:^(da|k)?sh$,#{pane_current_command}},plain,#{?#{m/r:(sh|^nu)$,#{pane_current_command}},shell,other}}'
  fields="$1#,#{pane_id}#,#{pane_tty}#,#{pane_pid}#,#{cursor_x}#,#{?pane_dead,dead,$kind}"
  named="#{!=:$1,}"
  shift
  nx_tmux list-panes "$@" -F "#{?$named,$fields,}" 2>/dev/null
)

# NAME,PANE,TERMINAL,PID,COLUMN,KIND AGE SECONDS: returns 0 if the pane is at its shell's prompt or dead, 2 if it asks
# something or the seconds are over, and otherwise 1. With 2 it sets $nx_line to the last that the pane shows.
nx_check_prompt() {
  nx_late='' nx_settled='' nx_editing=''
  [ "$2" -lt "$3" ] || nx_late=yes
  [ "$2" -lt 3 ] || nx_settled=yes
  IFS=,
  # shellcheck disable=SC2086
  set -- $1
  unset IFS
  [ "$6" != dead ] || return 0
  [ "$5$nx_settled" != 0 ] || return 1
  nx_modes=$(stty -a <"$3" 2>&1)
  ! nx_has_line_editor "$nx_modes" || nx_editing=yes
  [ -n "$nx_editing$nx_settled" ] || [ "$6" = plain ] || return 1
  nx_line=$(nx_tmux capture-pane -p -t "$2" 2>/dev/null)
  nx_line=${nx_line##*"
"}
  if [ -n "$nx_editing" ] && [ "$6" != other ] && ! nx_awaits_child "$4" && ! nx_wants_input "$nx_line"; then
    [ "$5$nx_late" = 0 ] || return 0
  elif [ "$5" != 0 ] && nx_ends_like_prompt "$nx_line"; then
    # sh has no line editor, and a wrapper such as `script` hides the shell's.
    case $6:$nx_editing$nx_settled:$nx_late in plain:* | *:yesyes:* | other:*:yes) return 0 ;; esac
  elif [ -n "$nx_settled" ] && { nx_wants_input "$nx_line" || nx_reads_keys "$nx_modes"; }; then
    return 2
  fi
  [ -z "$nx_late" ] || return 2
  return 1
}

# PANE OPTION: succeeds only for the first who claims the pane's commands. From then on no signal stops the typing.
nx_claim_typing() {
  trap '' HUP INT TERM
  nx_tmux set-option -po -t "$1" "$2" 1 \; set-option -pu -t "$1" @nx_pending 2>/dev/null
}
