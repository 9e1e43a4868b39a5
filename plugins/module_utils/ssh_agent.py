"""A forwarded SSH agent's socket goes with its connection, so sessions get a link that follows the latest one."""

from __future__ import annotations

STATE_DIRECTORY = ".local/state/nexus"

# The link is named by host, for a home that several share. Its argument is a command: while that succeeds and the link
# works, the link stays where it is.
DEFINE_FOLLOW_AGENT = rf"""nx_follow_agent() {{
  [ -n "${{SSH_CONNECTION-}}" ] && [ -S "${{SSH_AUTH_SOCK-}}" ] || return 0
  nx_link=$HOME/{STATE_DIRECTORY}/agent-$(uname -n)
  [ "${{#nx_link}}" -lt 104 ] || nx_link=/tmp/nexus-$(id -u)/agent-$(printf %s "$HOME" | cksum | tr -d ' ')
  (umask 077; mkdir -p "${{nx_link%/*}}") 2>/dev/null
  [ -O "${{nx_link%/*}}" ] && [ ! -h "${{nx_link%/*}}" ] || return 0
  [ "$SSH_AUTH_SOCK" -ef "$nx_link" ] || {{ [ -S "$nx_link" ] && "$1"; }} ||
    ln -sfn "$SSH_AUTH_SOCK" "$nx_link" 2>/dev/null || return 0
  export SSH_AUTH_SOCK="$nx_link"
}}"""
