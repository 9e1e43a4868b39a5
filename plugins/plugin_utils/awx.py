"""What is different inside an AWX job."""

import os

from ..module_utils.errors import Invalid
from .transport.ansible_internals import Variable


def refuse_session_in_job(variable: Variable) -> None:
    """For a host on a local connection. A job runs in a container, and a tmux server there would go with it."""
    in_container = os.environ.get("AWX_ISOLATED_DATA_DIR", "").startswith("/runner/")
    in_job = in_container or any(variable(name) for name in ("nexus_in_job", "awx_job_id", "tower_job_id"))
    if in_job:
        raise Invalid("A session on the job's own localhost would die with the job. Aim it at a host of the fleet.")
