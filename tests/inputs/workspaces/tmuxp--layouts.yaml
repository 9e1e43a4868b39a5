session_name: layouts
windows:
  - window_name: wide
    layout: main-horizontal
    options:
      main-pane-height: ${MAIN_PANE_HEIGHT}
    panes: [echo one, echo two, echo three]
  - window_name: tall
    layout: main-vertical
    focus: true
    panes:
      - echo left
      - shell_command: [echo upper, echo right]
        focus: true
      - null
  - window_name: grid
    layout: tiled
    panes: [pane, blank, "", echo four, echo five]
  - window_name: halves
    panes: [echo top, echo bottom]
