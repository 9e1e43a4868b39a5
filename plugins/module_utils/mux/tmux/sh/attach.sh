# shellcheck shell=sh disable=SC2154
# Putting a session on a terminal.

# NAME NAME-AS-3.4-PRINTS-IT WINDOW.PANE KNOWN: sets $nx_target and $nx_pane, or exits with a message on stderr.
nx_find_for_terminal() {
  # With a terminal on stdin, tmux fails every command under a TERM that it does not know.
  nx_find_session "$@" </dev/null >/dev/null || nx_exit_unless_found 3
  nx_target=$nx_session
  [ -z "$3" ] || nx_target=$nx_pane
}

# NAME NAME-AS-3.4-PRINTS-IT WINDOW.PANE KNOWN: becomes a client. Needs $nx_program and $nx_socket.
nx_attach() {
  nx_find_for_terminal "$@"
  unset TMUX TMUX_PANE
  nx_follow_agent false
  nx_use_known_terminal
  exec "$nx_program" -u -L "$nx_socket" attach-session -t "$nx_target"
}

# NAME NAME-AS-3.4-PRINTS-IT '' '': runs a client that passes no key on, until it leaves.
nx_attach_read_only() {
  nx_find_for_terminal "$@"
  unset TMUX TMUX_PANE
  nx_follow_agent true
  nx_use_known_terminal
  # A client that is alone would resize the session for good. `-r` implies ignore-size only among others.
  nx_tmux set-option -w -t "$nx_pane" window-size manual \; attach-session -r -t "$nx_target"
  nx_tmux set-option -wu -t "$nx_pane" window-size 2>/dev/null
}

# NAME NAME-AS-3.4-PRINTS-IT WINDOW.PANE KNOWN: from inside this very server, moves the caller's client there, and
# exits. From any other it returns.
nx_switch_client() {
  nx_find_for_terminal "$@"
  [ "$(nx_tmux display-message -p '#{socket_path}')" = "${TMUX%,*,*}" ] || return 0
  nx_tmux switch-client -t "$nx_target"
  exit
}

# KEY: from inside any server, selects the window of the caller's session that nx has opened for that, and exits.
nx_go_to_window() {
  # shellcheck disable=SC2046
  set -- $(tmux list-windows -F "#{?#{==:#{@nx_attached},$1},#{window_id},}")
  [ $# = 0 ] || exec tmux select-window -t ":$1"
}
