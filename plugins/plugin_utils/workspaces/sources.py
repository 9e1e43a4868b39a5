"""Where a task finds a workspace or a snapshot. None of it passes through Jinja."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...module_utils.errors import Invalid
from ...module_utils.shell import check_text


def path_of(given: str) -> Path:
    return Path(os.path.expanduser(check_text(given, "The path"))).absolute()  # noqa: PTH111 - ~nobody must not raise


def plain(value: Any, name: str) -> Any:
    """Text or data without Ansible's own types."""
    try:
        return json.loads(json.dumps(value, default=str))
    except (ValueError, TypeError, RecursionError) as error:
        raise Invalid(f"{name} cannot be read: {error}") from None


def untemplated(task_vars: Mapping[str, Any], name: str) -> Any:
    """A variable as it was given. Naming it in a template would run the `{{ … }}` inside it."""
    return plain(task_vars.get(name), name) if name else None
