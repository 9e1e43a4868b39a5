---
argument_specs:
  main:
    short_description: Make a host ready for Nexus's sessions
    description:
      - Installs tmux where it is missing, verifies 3.0 or later, makes the directories and sees to lingering.
      - The host needs no Python, and root only to install tmux.
    options:
      node_install_tmux:
        description: Install tmux where it is missing. Otherwise such a host fails.
        type: bool
        default: true
      node_linger:
        description: Turn lingering on where systemd would end the user's processes at logout. Otherwise only say so.
        type: bool
        default: true
      node_resume_on_boot:
        description: Have cron resume the queue and the jobs with a restart policy at boot. Unset, the crontab is left alone.
        type: bool
