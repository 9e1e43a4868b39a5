"""What is different inside an AWX job."""

import os

from ...module_utils import advice
from ...module_utils.errors import Invalid
from ..runtime import CALLER_ENVIRONMENT
from ..transport.ansible_internals import Variable


def door(variable: Variable) -> str:
    if CALLER_ENVIRONMENT in os.environ:
        return advice.NX
    return advice.AWX if is_job(variable) else advice.PLAYBOOK


def is_job(variable: Variable) -> bool:
    in_container = os.environ.get("AWX_ISOLATED_DATA_DIR", "").startswith("/runner/")
    return in_container or bool(_about_job(variable, "job_id"))


def is_slice(variable: Variable) -> bool:
    """AWX tells a job nothing of slices. But it runs them as a workflow that has their template's name."""
    workflow = _about_job(variable, "workflow_job_name")
    return bool(workflow) and workflow == _about_job(variable, "job_template_name")


def refuse_session_in_job(variable: Variable) -> None:
    """For a host on a local connection. A job runs in a container, and a tmux server there would go with it."""
    if is_job(variable):
        raise Invalid("A session on the job's own localhost would die with the job. Aim it at a host of the fleet.")


def _about_job(variable: Variable, name: str) -> object:
    return variable(f"awx_{name}") or variable(f"tower_{name}")
