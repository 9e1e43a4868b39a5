"""A registered result, by host."""

import json
from collections.abc import Mapping
from typing import Any

from ...module_utils.errors import from_data

_ANSIBLES_OWN = ("exception", "failed_when_", "invocation", "warnings", "deprecations", "skip_reason")


def by_host(registered: Mapping[str, Any], host: str) -> dict[str, dict[str, Any]]:
    """Whether or not the task fanned out, and whether or not its failure was put off until the report."""
    results = json.loads(registered["nodes"]) if "nodes" in registered else {str(host): registered}
    return {name: _tidy(result) for name, result in results.items()}


def _tidy(result: Mapping[str, Any]) -> dict[str, Any]:
    kept = {key: value for key, value in result.items() if not key.startswith(_ANSIBLES_OWN)}
    if "msg" in kept:  # only a failure has one, and a failure of Ansible's own has no `error`
        kept.setdefault("error", from_data(kept).kind)
    return {**kept, "failed": "error" in kept}
