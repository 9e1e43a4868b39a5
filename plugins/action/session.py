"""The action of the session module."""

from ansible.module_utils.parsing.convert_bool import boolean

from ..module_utils.ansible_adapter import Options
from ..plugin_utils.node_action import NodeAction
from ..plugin_utils.transport.ansible_internals import Variable


class ActionModule(NodeAction):
    def starts_sessions(self, options: Options) -> bool:
        return bool(options["state"] == "present")

    def host_options(self, host: str, options: Options, variable: Variable) -> Options:
        """Where nx has left something open, the host's variables decide."""
        if not (self.request and self.starts_sessions(options)):
            return options
        own = dict(options)
        if not (options["command"] or options["argv"]):
            own["command"] = str(variable("nexus_default_command") or "")
        if not options["directory"]:
            own["directory"] = str(variable("nexus_directory") or "")
        if "auto_reap" not in self.request.arguments:
            own["auto_reap"] = boolean(variable("nexus_auto_reap"), strict=False)
        return own
