"""The action of the node_info module."""

from ..module_utils.ansible_adapter import Options
from ..plugin_utils.conf_template import ConfAction
from ..plugin_utils.transport.ansible_internals import Variable


class ActionModule(ConfAction):
    def host_options(self, host: str, options: Options, variable: Variable) -> Options:
        if "conf" in options["gather"]:
            options = super().host_options(host, options, variable)
        return {**options, "source": str(variable("inventory_file") or "")}
