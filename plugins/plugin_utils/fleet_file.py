"""fleet.toml: the fleet, and the user's settings."""

import codecs
import math
import os
import re
import tomllib
from collections.abc import Collection
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from ..module_utils.errors import Invalid
from ..module_utils.node import MOST_OF_A_LIMIT, Settings
from .documents.fields import Fields, suggestion
from .files import config_directory, read_text
from .host_patterns import LOCAL

MAX_BYTES = 4 << 20
RECORD_KEYS = ("record", "records_dir", "job_output_mib", "node_output_mib", "history_days")
HOST_KEYS = {
    "host": "ansible_host",
    "user": "ansible_user",
    "port": "ansible_port",
    "socket": "nexus_socket",
    "tmux": "nexus_tmux",
    "muxes": "nexus_muxes",
    "slots": "nexus_slots",
    "gpus": "nexus_gpus",
    **{key: f"nexus_{key}" for key in RECORD_KEYS},
}
_VARIABLE_PREFIXES = ("ansible_", "nexus_", "tmux_conf_", "node_")
_NODE_NAME = re.compile(r"\w[\w.@%:-]*")


@dataclass(frozen=True)
class FleetFile:
    nodes: list[str] = field(default_factory=list)
    inventory: list[str] = field(default_factory=list)
    default_node: str = LOCAL
    default_cmd: str = "$SHELL"
    max_concurrent_ssh: int = 16
    auto_reap_clean_exit: bool = False
    connect_timeout: float = 2
    keep_warm: bool = True
    record: bool | None = None
    records_dir: str | None = None
    job_output_mib: int | None = None
    node_output_mib: int | None = None
    history_days: int | None = None
    groups: dict[str, list[str]] = field(default_factory=dict)
    hosts: dict[str, dict[str, Any]] = field(default_factory=dict)

    @property
    def variables(self) -> dict[str, Any]:
        """The settings, as the playbooks know them."""
        return {
            "nexus_default_command": "" if self.default_cmd in ("$SHELL", "${SHELL}") else self.default_cmd,
            "nexus_auto_reap": self.auto_reap_clean_exit,
            "nexus_max_concurrent": self.max_concurrent_ssh,
            "nexus_connect_timeout": math.ceil(self.connect_timeout),
            "nexus_defaults": self.record_settings,
        }

    @property
    def record_settings(self) -> dict[str, Any]:
        """Those that the file gives. A host's own come first."""
        return {key: value for key in RECORD_KEYS if (value := getattr(self, key)) is not None}


def default_path() -> Path:
    return config_directory() / "fleet.toml"


def load(path: Path) -> FleetFile:
    """No file means no configuration: `local` is the fleet."""
    return parse(read_text(path, MAX_BYTES), path) if os.path.lexists(path) else FleetFile()


def parse(text: str, path: Path) -> FleetFile:
    try:
        return _fleet(tomllib.loads(text), path.parent)
    except (tomllib.TOMLDecodeError, Invalid) as error:
        raise Invalid(f"{path}: {error}") from None
    except RecursionError:
        raise Invalid(f"{path}: its values are nested too deeply.") from None


def check_node_name(name: str) -> str:
    if not _NODE_NAME.fullmatch(name) or name in ("all", "ungrouped"):
        raise Invalid(f"'{name}' cannot be a node's name. Use a host name or an ssh alias.")
    return name


def check_group_name(name: str) -> str:
    if name in ("all", "ungrouped", *(each.name for each in fields(FleetFile))):
        raise Invalid(f"'{name}' cannot be a group's name, since it has a meaning of its own.")
    if not re.fullmatch(r"[\w-]+", name):
        raise Invalid(f"'{name}' cannot be a group's name. Use letters, digits and underscores.")
    return name


def check_inventory(path: Path) -> str:
    """Ansible's INI reader would take a byte order mark for a part of the first host's name."""
    if path.is_file() and path.suffix not in (".yml", ".yaml", ".json", ".toml"):
        with path.open("rb") as file:
            if file.read(3) == codecs.BOM_UTF8:
                raise Invalid(f"{path} begins with a byte order mark, which Ansible misreads. Save it without one.")
    return str(path)


def _fleet(data: dict[str, Any], folder: Path) -> FleetFile:
    given, usual = Fields(data, "", [each.name for each in fields(FleetFile)]), FleetFile()
    several_sources = isinstance(data.get("inventory", []), list)
    sources = given.texts("inventory") if several_sources else [given.text("inventory")]
    fleet = FleetFile(
        nodes=_node_names(given, "nodes"),
        inventory=[_source(source, folder) for source in dict.fromkeys(map(str.strip, sources))],
        default_node=given.text("default_node").strip() if "default_node" in given else LOCAL,
        default_cmd=given.text("default_cmd") if "default_cmd" in given else usual.default_cmd,
        max_concurrent_ssh=given.whole("max_concurrent_ssh", 1, 1024) or usual.max_concurrent_ssh,
        auto_reap_clean_exit=given.flag("auto_reap_clean_exit"),
        connect_timeout=given.seconds("connect_timeout", usual.connect_timeout, 1024),
        keep_warm=given.flag("keep_warm", True),
        record=given.flag("record") if "record" in given else None,
        records_dir=given.text("records_dir") if "records_dir" in given else None,
        job_output_mib=given.whole("job_output_mib", 1, MOST_OF_A_LIMIT),
        node_output_mib=given.whole("node_output_mib", 1, MOST_OF_A_LIMIT),
        history_days=given.whole("history_days", 0, MOST_OF_A_LIMIT),
        groups={name: _group(name, members) for name, (members, _) in given.sections("groups").items()},
        hosts={check_node_name(name): _host(name, table) for name, (table, _) in given.sections("hosts").items()},
    )
    if not fleet.connect_timeout:
        given.refuse("connect_timeout", "must be above 0.")
    Settings(**fleet.record_settings)  # this checks them
    if not fleet.inventory:
        check_references(fleet, [LOCAL, *fleet.nodes])
    return fleet


def check_references(fleet: FleetFile, known: Collection[str]) -> None:
    named = {"default_node": [fleet.default_node], "hosts": list(fleet.hosts)}
    named.update({f"groups.{name}": members for name, members in fleet.groups.items()})
    nodes = set(known)
    for where, names in named.items():
        for name in names:
            if name not in nodes:
                raise Invalid(f"{where} names '{name}', which is not in nodes.{suggestion(name, nodes)}")


def _node_names(given: Fields, key: str) -> list[str]:
    names = list(dict.fromkeys(check_node_name(name.strip()) for name in given.texts(key)))
    for name in names:
        if name != LOCAL and name.lower() == LOCAL:
            given.refuse(key, f"names '{name}'. This machine is '{LOCAL}', in lower case.")
    return names


def _group(name: str, members: Any) -> list[str]:
    if name in (each.name for each in fields(FleetFile)):
        raise Invalid(f"{name} stands below [groups], which makes it a group. Move it to the top of the file.")
    check_group_name(name)
    return _node_names(Fields({name: members}, "groups", [name]), name)


def _host(name: str, table: Any) -> dict[str, Any]:
    variables = [key for key in table if key.startswith(_VARIABLE_PREFIXES)] if isinstance(table, dict) else []
    for key, value in table.items() if isinstance(table, dict) else ():
        if isinstance(value, dict) and key not in variables:
            raise Invalid(f'a host name with a dot needs quotes: [hosts."{name}.{key}"].')
    table = Fields(table, f"hosts.{name}", [*HOST_KEYS, *variables]).data
    return {HOST_KEYS.get(key) or key: value for key, value in table.items()}


def _source(text: str, folder: Path) -> str:
    path = folder / os.path.expanduser(os.path.expandvars(text))  # noqa: PTH111 - an unknown ~user must not raise
    if path.exists() and text:
        return check_inventory(path)
    if "," in text:
        return text
    raise Invalid(f"the inventory {path} does not exist.")
