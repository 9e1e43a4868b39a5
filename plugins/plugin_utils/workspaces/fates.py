"""The fates that release 0.1 kept on the client. The nodes keep them now, and this file is only read."""

import json
import os
from pathlib import Path

from ...module_utils.errors import Invalid
from ...module_utils.jobs.fates import Fate


def path() -> Path:
    base = os.environ.get("XDG_STATE_HOME", "")
    return Path(base if base.startswith("/") else Path.home() / ".local/state", "nexus/fates.json")


def load() -> list[Fate]:
    """Oldest first."""
    try:
        return [Fate(*row) for row in json.loads(path().read_bytes() or "[]")]
    except FileNotFoundError:
        return []
    except (ValueError, TypeError) as error:
        raise Invalid(f"{path()} is damaged ({error}). Remove it.") from None
