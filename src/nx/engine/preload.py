"""What the controller does once, so that no command has to."""

import gc
import importlib
import pkgutil

from ansible.plugins import loader as plugins

import nx.commands
from nx.engine.in_process import InProcess
from nx.engine.play import COLLECTION

_PLUGINS = {
    plugins.inventory_loader: ("host_list", "script", "auto", "yaml", "ini", "toml", "nexus.fleet.fleet"),
    plugins.action_loader: ("nexus.fleet.on_node",),
    plugins.strategy_loader: ("linear",),
    plugins.cache_loader: ("memory",),
}


def preload(engine: InProcess) -> None:
    for module in pkgutil.iter_modules(nx.commands.__path__):
        importlib.import_module(f"nx.commands.{module.name}")
    for path in (COLLECTION / "plugins/modules").glob("[!_]*.py"):
        importlib.import_module(f"ansible_collections.nexus.fleet.plugins.modules.{path.stem}")
    for loader in (plugins.connection_loader, plugins.shell_loader, plugins.become_loader):
        list(loader.all(class_only=True))
    for loader, names in _PLUGINS.items():
        for name in names:
            loader.get(name, class_only=True)
    gc.collect()
    gc.freeze()  # or a child's collector would touch, and so copy, every page
