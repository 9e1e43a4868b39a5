"""YAML and JSON as plain data, within limits."""

import json
import re
from typing import Any

import yaml

from ...module_utils.errors import Invalid

MAX_DEPTH, MAX_VALUES, MAX_CHARACTERS = 32, 100_000, 16 << 20  # with every alias written out
_TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep."


def from_json(text: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise Invalid(f"line {error.lineno}, column {error.colno}: {error.msg.removesuffix(' at')}.") from None
    except ValueError as error:
        raise Invalid(str(error)) from None
    except RecursionError:
        raise Invalid(_TOO_DEEP) from None


def from_yaml_or_json(text: str) -> Any:
    # Not all JSON is YAML: it may be indented with tabs.
    if re.match(r'\s*\{\s*"', text):
        return from_json(text)
    return _from_yaml(text, _LoaderWithNull)


def text_only_yaml(content: bytes) -> Any:
    """Even `null` is text, and a key without a value has an empty one."""
    return _from_yaml(content, _TextLoader)


def _from_yaml(content: str | bytes, loader: type[yaml.SafeLoader]) -> Any:
    try:
        return yaml.load(content, loader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        where = f"line {mark.line + 1}, column {mark.column + 1}: " if mark else ""
        raise Invalid(f"{where}{', '.join(filter(None, (error.context, error.problem)))}.") from None
    except yaml.YAMLError as error:
        raise Invalid(" ".join(str(error).split())) from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key, value in pairs:
        if key in mapping:
            raise Invalid(f"the key '{key}' appears twice.")
        mapping[key] = value
    return mapping


class _TextLoader(yaml.SafeLoader):
    """Scalars stay as they were written: `yes` is a command, `010` a name and `~` a directory."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012 - PyYAML's own table
    yaml_constructors = {  # noqa: RUF012
        tag: construct
        for tag, construct in yaml.SafeLoader.yaml_constructors.items()
        if tag is None or tag.endswith((":null", ":str", ":seq", ":map"))
    }

    def __init__(self, content: str | bytes) -> None:
        super().__init__(content)
        self._depth = self._values = self._characters = 0
        self._sizes: dict[yaml.Node | None, tuple[int, int]] = {}

    def compose_node(self, parent: yaml.Node | None, index: Any) -> yaml.Node:
        alias, values, characters = self.check_event(yaml.AliasEvent), self._values, self._characters
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise Invalid(_TOO_DEEP)
        node = super().compose_node(parent, index)
        self._depth -= 1
        if alias and node not in self._sizes:
            raise Invalid("an alias refers to the value that holds it.")
        own = self._sizes[node] if alias else (1, len(node.value) if isinstance(node, yaml.ScalarNode) else 0)
        self._values, self._characters = self._values + own[0], self._characters + own[1]
        self._sizes[node] = (self._values - values, self._characters - characters)
        if self._values > MAX_VALUES or self._characters > MAX_CHARACTERS:
            raise Invalid(f"with its aliases written out it is over {MAX_VALUES:,} values or 16 MiB.")
        if isinstance(node, yaml.MappingNode) and not alias:
            _check_keys(node)
        return node


class _LoaderWithNull(_TextLoader):
    """It also knows `<<`."""


def _check_keys(mapping: yaml.MappingNode) -> None:
    seen = set()
    for key, _ in mapping.value:
        if not key.tag.endswith((":str", ":merge")) or not isinstance(key.value, str):
            raise Invalid(
                f"line {key.start_mark.line + 1}: a key must be text. Put a value that begins with {{ in quotes."
            )
        if key.value in seen:
            raise Invalid(f"line {key.start_mark.line + 1}: the key '{key.value}' appears twice.")
        seen.add(key.value)


for _tag, _pattern, _first in (("null", "(null|Null|NULL)?$", ["n", "N", ""]), ("merge", "<<$", ["<"])):
    _LoaderWithNull.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(_pattern), _first)
