"""Adding a node to the text of fleet.toml and taking one out, leaving the rest as the user wrote it."""

import contextlib
import tomllib
from collections.abc import Sequence
from typing import Any

import tomlkit

from nx.nodes.host import NewHost


def with_node(text: str, host: NewHost) -> str:
    document: Any = tomlkit.parse(text)
    if "nodes" not in document:
        document["nodes"] = [host.name]
    elif not _places(document["nodes"], host.name):
        document["nodes"].append(host.name)
    text = tomlkit.dumps(document)
    if not host.settings or _places(document.get("hosts", ()), host.name):
        return text
    # As text, because tomlkit would put the table between another one and the comment above it.
    appended = text.rstrip("\n") + "\n\n" + tomlkit.dumps({"hosts": {host.name: host.settings}})
    with contextlib.suppress(tomllib.TOMLDecodeError):  # `hosts` may be an inline table
        tomllib.loads(appended)
        return appended
    table = tomlkit.inline_table()
    table.update(host.settings)
    document["hosts"][host.name] = table
    return tomlkit.dumps(document)


def with_groups(text: str, name: str, groups: Sequence[str]) -> str:
    document: Any = tomlkit.parse(text)
    for group in groups:
        if group not in document.setdefault("groups", {}):
            document["groups"][group] = [name]
        elif not _places(document["groups"][group], name):
            document["groups"][group].append(name)
    return tomlkit.dumps(document)


def without_node(text: str, name: str) -> str:
    document: Any = tomlkit.parse(text)
    for members in (document.get("nodes", []), *document.get("groups", {}).values()):
        for place in reversed(_places(members, name)):
            del members[place]
    if document.get("default_node", "").strip() == name:
        del document["default_node"]
    keys = [key for key in document.get("hosts", ()) if key.strip() == name]
    # tomlkit would take the comments below a table with it, so empty the table and drop its heading as text.
    for key in keys:
        for variable in list(document["hosts"][key]):
            del document["hosts"][key][variable]
    lines = tomlkit.dumps(document).split("\n")
    document = tomlkit.parse("\n".join(line for line in lines if not any(_is_heading(line, key) for key in keys)))
    for key in keys:
        if key in document.get("hosts", ()):
            del document["hosts"][key]
    return tomlkit.dumps(document).rstrip("\n") + "\n"


def _places(names: Any, name: str) -> list[int]:
    return [place for place, each in enumerate(names) if each.strip() == name]


def _is_heading(line: str, key: str) -> bool:
    try:
        return line.lstrip().startswith("[") and tomllib.loads(line) == {"hosts": {key: {}}}
    except tomllib.TOMLDecodeError:
        return False
