session_name: places of ${USER}
start_directory: /usr
shell_command_before: [echo every pane]
windows:
  - window_name: inherited
    panes: [pwd]
  - window_name: below
    start_directory: share
    panes: [pwd]
  - window_name: home
    start_directory: "~"
    layout: even-horizontal
    panes:
      - pwd
      - {shell_command: pwd, start_directory: /etc}
  - window_name: beside the file
    start_directory: ./
    panes: [pwd]
