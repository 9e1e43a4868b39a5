"""Host patterns, and the rule that keeps them from this machine."""

import re
from collections.abc import Collection, Mapping

from ..module_utils.errors import Invalid

LOCAL = "local"
IMPLICIT_GROUP = "nexus_implicit"  # holds `local` when fleet.toml does not name it


def pattern_terms(pattern: str) -> list[str]:
    return [term for term in re.split(r"[\s,:&]+", pattern) if term]


def check_host_pattern(pattern: str) -> str:
    """Ansible drops what it cannot read in a pattern, and takes a pattern with nothing left in it for `all`."""
    terms = [term for term in re.split(r"[\s,:]+", pattern) if term]
    if not terms or any(not term.strip("!&~") for term in terms) or re.search(r"\[[^]]*$|^[^[]*\]", pattern):
        raise Invalid(f"'{pattern}' is not a host pattern. Write one such as gpu1,gpu2 or 'gpu*' or all.")
    return pattern


def patterns_to_change(pattern: str, groups: Mapping[str, Collection[str]]) -> list[str]:
    """What starts or changes something reaches an unnamed `local` only by its name, or by a group that lists it."""
    terms = set(pattern_terms(pattern)) - {"all", "ungrouped"}
    is_named = LOCAL in terms or any(LOCAL in groups.get(term, ()) for term in terms)
    return [pattern] if is_named or IMPLICIT_GROUP not in groups else [pattern, f"!{IMPLICIT_GROUP}"]
