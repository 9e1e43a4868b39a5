"""awk and grep on the node, as filters on what sessions print."""

from __future__ import annotations

from .errors import Invalid
from .shell import Reply, quote

BAD_PATTERN = 7
MAX_PATTERN = 10_000

# mawk fills its buffer before it reads a line, unless it is told otherwise.
DEFINE_AWK = """nx_awk() {
  if [ "$(echo | awk -W interactive '{ print "ok" }' 2>/dev/null)" = ok ]; then set -- -W interactive "$@"; fi
  LC_ALL=C awk "$@" 2>/dev/null
}"""


def define_grep(pattern: str, ignore_case: bool = False) -> str:
    """Shell that defines `nx_grep` for a POSIX extended expression, and returns BAD_PATTERN if it is none."""
    if not pattern or "\n" in pattern or len(pattern) > MAX_PATTERN:
        raise Invalid(f"A regular expression is one line of 1 to {MAX_PATTERN:,} characters.")
    return f"""nx_grep() {{ LC_ALL=C.UTF-8 grep -a -E {"-i " * ignore_case}-e {quote(pattern)} "$@"; }}
nx_complaint=$(nx_grep /dev/null 2>&1)
[ $? -lt 2 ] || {{ printf '%s\\n' "${{nx_complaint#grep: }}"; return {BAD_PATTERN}; }}"""


def check_pattern(reply: Reply) -> Reply:
    if reply.status == BAD_PATTERN:
        raise Invalid(f"That is not a POSIX extended regular expression: {reply.text.strip()}")
    return reply
