"""grep on the node, as a filter on what sessions have printed."""

from __future__ import annotations

from .jobs.patterns import check_size, not_a_pattern
from .shell import Reply, quote

BAD_PATTERN = 7


def define_grep(pattern: str, ignore_case: bool = False) -> str:
    """Shell that defines `nx_grep` for a POSIX extended expression, and returns BAD_PATTERN if it is none."""
    options = "-a -E -i" if ignore_case else "-a -E"
    return f"""nx_grep() {{ LC_ALL=C.UTF-8 grep {options} -e {quote(check_size(pattern))} "$@"; }}
nx_complaint=$(nx_grep /dev/null 2>&1)
[ $? -lt 2 ] || {{ printf '%s\\n' "$nx_complaint"; return {BAD_PATTERN}; }}"""


def check_pattern(reply: Reply) -> Reply:
    if reply.status == BAD_PATTERN:
        raise not_a_pattern(reply.text)
    return reply
