"""Where nx has left something open, the host's variables decide."""

from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean

from ..module_utils.ansible_adapter import Options
from .request import Request
from .transport.ansible_internals import Variable


def with_launch_defaults(options: Options, request: Request, variable: Variable) -> dict[str, Any]:
    own = dict(options)
    if not (options["command"] or options["argv"]):
        own["command"] = str(variable("nexus_default_command") or "")
    if not (options["directory"] or options["copy"]):
        own["directory"] = str(variable("nexus_directory") or "")
    if "auto_reap" not in request.arguments:
        own["auto_reap"] = boolean(variable("nexus_auto_reap"), strict=False)
    return own
