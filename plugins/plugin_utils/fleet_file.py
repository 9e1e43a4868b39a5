"""fleet.toml: the fleet, and the user's settings."""

import codecs
import difflib
import math
import os
import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from ..module_utils.errors import Invalid
from ..module_utils.node import Settings
from .files import config_directory, read_text

LOCAL = "local"
IMPLICIT_GROUP = "nexus_implicit"  # holds `local` when the file does not name it
MAX_BYTES = 4 << 20
RECORD_KEYS = ("record", "records_dir", "job_output_mib", "node_output_mib", "history_days")
HOST_KEYS = {
    "host": "ansible_host",
    "user": "ansible_user",
    "port": "ansible_port",
    "socket": "nexus_socket",
    "tmux": "nexus_tmux",
    "muxes": "nexus_muxes",
    **{key: f"nexus_{key}" for key in RECORD_KEYS},
}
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


def pattern_terms(pattern: str) -> list[str]:
    return re.split(r"[\s,:&]+", pattern)


def names_local(pattern: str, groups: Mapping[str, Collection[str]]) -> bool:
    """What starts or changes something reaches an unnamed `local` only by its name, or by a group that lists it."""
    terms = set(pattern_terms(pattern)) - {"all", "ungrouped"}
    return LOCAL in terms or any(LOCAL in groups.get(term, ()) for term in terms)


def check_node_name(name: str) -> str:
    if not _NODE_NAME.fullmatch(name) or name in ("all", "ungrouped"):
        raise Invalid(f"'{name}' cannot be a node's name. Use a host name or an ssh alias.")
    return name


def check_inventory(path: Path) -> str:
    """Ansible's INI reader would take a byte order mark for a part of the first host's name."""
    if path.is_file() and path.suffix not in (".yml", ".yaml", ".json", ".toml"):
        with path.open("rb") as file:
            if file.read(3) == codecs.BOM_UTF8:
                raise Invalid(f"{path} begins with a byte order mark, which Ansible misreads. Save it without one.")
    return str(path)


def _fleet(data: dict[str, Any], folder: Path) -> FleetFile:
    for key in data:
        _check_key(key, [each.name for each in fields(FleetFile)])
    for key, kind, wording in (
        ("default_node", (str,), "text in quotes"),
        ("default_cmd", (str,), "text in quotes"),
        ("auto_reap_clean_exit", (bool,), "true or false"),
        ("keep_warm", (bool,), "true or false"),
        ("record", (bool,), "true or false"),
        ("records_dir", (str,), "text in quotes"),
        ("max_concurrent_ssh", (int,), "a whole number from 1 to 1024"),
        ("connect_timeout", (int, float), "a number of seconds, above 0 and up to 1024"),
        ("groups", (dict,), "a table"),
        ("hosts", (dict,), "a table for each host"),
    ):
        if key in data and (type(data[key]) not in kind or (int in kind and not 0 < data[key] <= 1024)):
            raise Invalid(f"{key} must be {wording}, not {data[key]!r}.")
    for key in ("job_output_mib", "node_output_mib", "history_days"):
        if type(data.get(key, 0)) is not int:
            raise Invalid(f"{key} must be a whole number, not {data[key]!r}.")
    sources = data.get("inventory", [])
    tidy = {
        "nodes": _node_names(data.get("nodes", []), "nodes"),
        "default_node": data.get("default_node", LOCAL).strip(),
        "inventory": [
            _source(each, folder) for each in _texts([sources] if type(sources) is str else sources, "inventory")
        ],
        "groups": {name: _group(name, members) for name, members in data.get("groups", {}).items()},
        "hosts": {check_node_name(name.strip()): _host(name, table) for name, table in data.get("hosts", {}).items()},
    }
    fleet = FleetFile(**{**data, **tidy})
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
                raise Invalid(f"{where} names '{name}', which is not in nodes.{_suggestion(name, nodes)}")


def _check_key(key: str, known: Collection[str], where: str = "") -> None:
    if key not in known:
        raise Invalid(f"unknown key '{key}'{where}.{_suggestion(key, known)}")


def _suggestion(word: str, known: Collection[str]) -> str:
    near = difflib.get_close_matches(word.strip().lower(), known, 1)
    return f" Did you mean '{near[0]}'?" if near else ""


def _texts(value: Any, key: str) -> list[str]:
    if not isinstance(value, list) or not all(isinstance(each, str) for each in value):
        raise Invalid(f'{key} must be a list of names in quotes, such as ["a", "b"], not {value!r}.')
    return list(dict.fromkeys(each.strip() for each in value))


def _node_names(value: Any, key: str) -> list[str]:
    names = [check_node_name(name) for name in _texts(value, key)]
    for name in names:
        if name != LOCAL and name.lower() == LOCAL:
            raise Invalid(f"{key} names '{name}'. This machine is '{LOCAL}', in lower case.")
    return names


def _group(name: str, members: Any) -> list[str]:
    if name in (each.name for each in fields(FleetFile)):
        raise Invalid(f"{name} stands below [groups], which makes it a group. Move it to the top of the file.")
    if not re.fullmatch(r"[\w-]+", name) or name in ("all", "ungrouped"):
        raise Invalid(f"'{name}' cannot be a group's name. Use letters, digits and underscores.")
    return _node_names(members, f"groups.{name}")


def _host(name: str, table: Any) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise Invalid(f"hosts.{name} must be a table of host variables.")
    for key, value in table.items():
        if isinstance(value, dict) and not key.startswith(("ansible_", "nexus_", "tmux_conf_", "node_")):
            raise Invalid(f'a host name with a dot needs quotes: [hosts."{name}.{key}"].')
        if not key.startswith(("ansible_", "nexus_", "tmux_conf_", "node_")):
            _check_key(key, HOST_KEYS, f" in [hosts.{name}]")
    return {HOST_KEYS.get(key) or key: value for key, value in table.items()}


def _source(text: str, folder: Path) -> str:
    path = folder / os.path.expanduser(os.path.expandvars(text))  # noqa: PTH111 - an unknown ~user must not raise
    if path.exists() and text:
        return check_inventory(path)
    if "," in text:
        return text
    raise Invalid(f"the inventory {path} does not exist.")
