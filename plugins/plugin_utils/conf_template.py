"""The tmux_conf role's template, rendered for a host. The role, `nx nodes ls` and `nx nodes sync` all come here."""

import functools
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import yaml

from ..module_utils.ansible_adapter import Options
from ..module_utils.errors import Invalid
from ..module_utils.mux.registry import NexusServer
from .files import fingerprint
from .node_action import NodeAction, validated
from .transport.ansible_internals import Variable

_FILES = [
    Path(__file__).parents[2] / "roles/tmux_conf" / name
    for name in ("templates/tmux.conf.j2", "defaults/main.yml", "meta/argument_specs.yml")
]


@dataclass(frozen=True)
class _Role:
    template: jinja2.Template
    defaults: dict[str, Any]
    specs: dict[str, Any]


@functools.cache
def _compiled(_version: str) -> _Role:
    template, defaults, specs = (path.read_text(encoding="utf-8") for path in _FILES)
    jinja = jinja2.Environment(trim_blocks=True, keep_trailing_newline=True, undefined=jinja2.StrictUndefined)
    jinja.filters["tmux_word"] = NexusServer.conf_word
    options = yaml.safe_load(specs)["argument_specs"]["main"]["options"]
    return _Role(jinja.from_string(template), yaml.safe_load(defaults), options)


def _role() -> _Role:
    return _compiled(repr([fingerprint(str(path)) for path in _FILES]))


_role()  # on import, so that the warm controller has it before any command


def render(host: str, variable: Variable) -> str:
    role = _role()
    given = {name: value for name in role.defaults if (value := variable(name)) is not None}
    try:
        given = validated({name: role.specs[name] for name in given}, given) if given else {}
    except Invalid as error:
        raise error.about(host) from None
    return role.template.render({**role.defaults, **given}, inventory_hostname=host)


class ConfAction(NodeAction):
    """Gives the module the wanted `content`, and the names of the `fleet`."""

    _supports_async = False

    def task_options(self, options: Options, task_vars: dict[str, Any]) -> Options:
        return {**options, "fleet": frozenset(map(str, task_vars["groups"]["all"]))}

    def host_options(self, host: str, options: Options, variable: Variable) -> Options:
        return {**options, "content": render(host, variable)}
