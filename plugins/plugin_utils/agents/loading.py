"""Read and check rules files: the shipped ones, and a user's on top."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import MISSING, fields, replace
from functools import cache
from pathlib import Path
from types import MappingProxyType
from typing import Any, TypeVar

import yaml

from .model import Agent, Agents, Hook, InputBox, Launch, Region, Rule, RulesError, State

T = TypeVar("T")
# Takes a value and its place in the file, for errors.
Reader = Callable[[Any, str], T]

_MAX_BYTES = 256 * 1024


def load_agents(user_file: Path | None = None) -> Agents:
    """The shipped agents, which are compiled once, with those of `user_file` ahead of them."""
    return _extend(_shipped(), user_file) if user_file else _shipped()


@cache
def _shipped() -> Agents:
    agents: Agents = {}
    for path in sorted(Path(__file__).with_name("rules").glob("*.yml"), reverse=True):
        agents = _extend(agents, path)
    return agents


def _extend(known: Agents, path: Path) -> Agents:
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise RulesError(f"larger than {_MAX_BYTES // 1024} KiB")
        with path.open("rb") as stream:
            document = yaml.load(stream, _Loader) or {}
        sections = _read_keys(document, "the file", {"agents": _mapping})
        own = {name.lower(): section for name, section in sections.get("agents", {}).items()}
        agents = {name: _agent(name, section, known.get(name)) for name, section in own.items()}
    except OSError as error:
        raise RulesError(f"{path}: {error.strerror}") from error
    except (RulesError, yaml.YAMLError, RecursionError) as error:
        raise RulesError(f"{path}: {error}") from error
    return MappingProxyType(agents | {name: agent for name, agent in known.items() if name not in agents})


class _Loader(yaml.BaseLoader):
    """Leaves every scalar as text (`match: Yes` is no boolean), and refuses a key that would replace another."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            word = str(key.value).strip().lower()
            if word in seen:
                raise RulesError(f"line {key.start_mark.line + 1}: {key.value!r} appears twice")
            seen.add(word)
        return super().construct_mapping(node, deep)


def _agent(name: str, section: Any, shipped: Agent | None) -> Agent:
    place = f"agents.{name}"
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]*", name):
        raise RulesError(f"{place}: an agent's name has only letters, digits, - and _")
    values = _read_keys(section, place, _AGENT, required=() if shipped else ("process",))
    if shipped:
        agent = replace(shipped, **values | {"rules": values.get("rules", ()) + shipped.rules})
    else:
        agent = Agent(name, **values)
    for rule in agent.rules:
        if agent.input is None and rule.where in (Region.INPUT, Region.FOOTER):
            raise RulesError(f"{place}: rule {rule.name!r} looks at the {rule.where}, which needs an input section")
    return agent


def _read_keys(
    value: Any, place: str, readers: Mapping[str, Reader[Any]], required: Collection[str] = ()
) -> dict[str, Any]:
    given = {key.lower(): item for key, item in _mapping(value, place).items()}
    for key in given:
        if key not in readers:
            raise RulesError(f"{place}: unknown key {key!r}; the keys are {', '.join(readers)}")
    for key in required:
        if key not in given:
            raise RulesError(f"{place}: {key!r} is missing")
    return {key: readers[key](item, f"{place}.{key}".removeprefix("the file.")) for key, item in given.items()}


def _record(kind: Any, **readers: Reader[Any]) -> Reader[Any]:
    required = [field.name for field in fields(kind) if field.default is MISSING]
    return lambda value, place: kind(**_read_keys(value, place, readers, required))


def _mapping(value: Any, place: str) -> dict[str, Any]:
    if value != "" and not isinstance(value, dict):
        raise RulesError(f"{place}: expected keys with values")
    return {key.strip(): item for key, item in (value or {}).items()}


def _list_of(read: Reader[T]) -> Reader[tuple[T, ...]]:
    def read_list(value: Any, place: str) -> tuple[T, ...]:
        if value != "" and not isinstance(value, list):
            raise RulesError(f"{place}: expected a list")
        return tuple(read(item, f"{place}[{number}]") for number, item in enumerate(value, 1))

    return read_list


def _text(value: Any, place: str) -> str:
    if not isinstance(value, str) or not value:
        raise RulesError(f"{place}: expected text; quote it if it starts with [, {{ or #")
    return value


def _one_of(choices: Mapping[str, T]) -> Reader[T]:
    def read_choice(value: Any, place: str) -> T:
        word = _text(value, place).strip().lower()
        if word not in choices:
            raise RulesError(f"{place}: {value!r} is not one of {', '.join(choices)}")
        return choices[word]

    return read_choice


def _row_count(value: Any, place: str) -> int:
    if not re.fullmatch(r"[1-9][0-9]{0,2}", _text(value, place).strip()):
        raise RulesError(f"{place}: {value!r} is not a number of rows from 1 to 999")
    return int(value)


def _pattern(value: Any, place: str) -> re.Pattern[str]:
    """A regular expression, or a list of which any may match."""
    sources = _list_of(_text)(value, place) if isinstance(value, list) and value else (_text(value, place),)
    # Python takes flags only at the very start, so they move into each alternative's group.
    groups = (re.sub(r"\A(?:\(\?([aisx]+)\))?", r"(?\1:", source, count=1) + ")" for source in sources)
    try:
        return re.compile("|".join(groups), re.MULTILINE)
    except (re.error, OverflowError) as error:
        raise RulesError(f"{place}: {value!r} is no regular expression: {getattr(error, 'msg', error)}") from error


def _arguments(slot: str) -> Reader[tuple[str, ...]]:
    def read_arguments(value: Any, place: str) -> tuple[str, ...]:
        words = _list_of(_text)(value, place)
        if not any(slot in word for word in words):
            raise RulesError(f"{place}: expected arguments" + (slot and f" that contain {slot}"))
        return words

    return read_arguments


def _hooks(value: Any, place: str) -> dict[str, Hook]:
    return {event: _HOOK(entry, f"{place}.{event}") for event, entry in _mapping(value, place).items()}


_STATE = _one_of({state.value: state for state in State if state is not State.ABSENT})
_HOOK = _record(Hook, state=_STATE, matcher=_text)
_RULE = _record(
    Rule,
    name=_text,
    state=_STATE,
    match=_pattern,
    where=_one_of({region.value: region for region in Region}),
    within=_row_count,
    unless=_pattern,
    unless_followed_by=_pattern,
    ends_turn=_one_of({"true": True, "false": False, "yes": True, "no": False}),
)
_AGENT: dict[str, Reader[Any]] = {
    "process": _pattern,
    "input": _record(InputBox, start=_pattern, end=_pattern, never_above=_pattern, placeholder=_pattern),
    "rules": _list_of(_RULE),
    "resets": _pattern,
    "hooks": _hooks,
    "launch": _record(
        Launch,
        command=_arguments(""),
        with_hooks=_arguments("{settings}"),
        with_id=_arguments("{id}"),
        resume=_arguments("{id}"),
        resume_latest=_arguments(""),
        with_prompt=_arguments("{prompt}"),
    ),
}
