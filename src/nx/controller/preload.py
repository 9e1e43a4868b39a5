"""What the controller does once, so that no command has to. None of it depends on the fleet."""

import contextlib
import gc
import gettext
import importlib
from collections.abc import Iterator
from typing import Any

import jinja2
from ansible.errors import AnsibleError
from ansible.plugins import loader as plugins

from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.loading import load_agents
from nx.engine.in_process import InProcess
from nx.engine.play import COLLECTION


def _files(plugin_type: str) -> list[str]:
    return [path.stem for path in (COLLECTION / "plugins" / plugin_type).glob("[!_]*.py")]


_PLUGINS = {
    plugins.action_loader: ["ansible.legacy.normal", *(f"nexus.fleet.{name}" for name in _files("action"))],
    plugins.inventory_loader: ("nexus.fleet.fleet", "host_list", "script", "auto", "yaml", "ini", "toml"),
    plugins.connection_loader: ("ssh", "local"),
    plugins.shell_loader: ("sh",),
    plugins.become_loader: ("sudo",),
}
_IMPORTED_LATE = ("ansible.executor.task_executor", "encodings.utf_8_sig", "encodings.idna")


def preload(engine: InProcess) -> None:
    modules = [f"ansible_collections.nexus.fleet.plugins.modules.{name}" for name in _files("modules")]
    for name in (*modules, *_IMPORTED_LATE):
        importlib.import_module(name)
    for loader, names in _PLUGINS.items():
        for name in names:
            loader.get(name, class_only=True)
    _load_playbooks(engine)
    load_agents()
    gettext.dgettext = lambda domain, message: message  # click and argparse search the disk for each of their messages
    gc.collect()
    gc.freeze()  # or a child's collector would touch, and so copy, every page


def _load_playbooks(engine: InProcess) -> None:
    templates: set[str] = set()
    for path in (COLLECTION / "playbooks").glob("*.yml"):
        if "nexus_fan_out" in path.read_text(encoding="utf-8"):  # the others never run here
            source = engine.runner.load(str(path)).get_ds()
            templates.update(_templates([source["hosts"], source["tasks"][0]]))
    _keep_compiled(templates)
    for template in templates:
        with contextlib.suppress(AnsibleError):
            engine.runner.template(template, {})


def _templates(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _templates(each)
    elif isinstance(value, str) and "{{" in value:
        yield value


def _keep_compiled(templates: set[str]) -> None:
    """Ansible compiles a template anew at each use, which would be a fifth of a short command."""
    compile_anew = jinja2.Environment.compile
    kept: dict[tuple[type, str], Any] = {}

    def compile_once(environment: Any, source: Any, *args: Any, **kwargs: Any) -> Any:
        if args or kwargs or not isinstance(source, str) or source not in templates:
            return compile_anew(environment, source, *args, **kwargs)
        key = (type(environment), source)
        if key not in kept:
            kept[key] = compile_anew(environment, source)
        return kept[key]

    jinja2.Environment.compile = compile_once  # type: ignore[method-assign, assignment]
