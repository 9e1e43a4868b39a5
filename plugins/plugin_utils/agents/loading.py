"""Read and check rules files: the shipped ones, and a user's on top."""

import re
from collections.abc import Callable, Mapping
from dataclasses import MISSING, fields, replace
from functools import cache
from pathlib import Path
from types import MappingProxyType
from typing import Any

from ...module_utils.errors import Invalid
from ..documents.fields import Fields, in_lower_case
from ..documents.load import text_only_yaml
from ..files import read_bytes
from .model import Agent, Agents, Hook, InputBox, LaunchRules, Region, Rule, State

ReadKey = Callable[[Fields, str], Any]
ReadRecord = Callable[[Any, str], Any]  # takes the data, and its place in the file

_MAX_BYTES = 256 << 10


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
    content = read_bytes(path, _MAX_BYTES)
    try:
        top = Fields(text_only_yaml(content) or {}, "", ["agents"], any_case=True)
        own = in_lower_case(top.sections("agents"), "agents")
        agents = {name: _agent(name, data, place, known.get(name)) for name, (data, place) in own.items()}
    except Invalid as error:
        raise error.about(path) from None
    return MappingProxyType(agents | {name: agent for name, agent in known.items() if name not in agents})


def _agent(name: str, data: Any, place: str, shipped: Agent | None) -> Agent:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]*", name):
        raise Invalid(f"{place}: an agent's name has only letters, digits, - and _")
    values = _read(data, place, _AGENT, required=[] if shipped else ["process"])
    if shipped:
        agent = replace(shipped, **values | {"rules": values.get("rules", ()) + shipped.rules})
    else:
        agent = Agent(name, **values)
    for rule in agent.rules:
        if agent.input is None and rule.where in (Region.INPUT, Region.FOOTER):
            raise Invalid(f"{place}: rule {rule.name!r} looks at the {rule.where}, which needs an input section")
    return agent


def _read(data: Any, place: str, readers: Mapping[str, ReadKey], required: list[str]) -> dict[str, Any]:
    given = Fields(data or {}, place, readers, any_case=True)
    given.require(*required)
    return {key: read(given, key) for key, read in readers.items() if key in given}


def _record(kind: Any, **readers: ReadKey) -> ReadRecord:
    required = [field.name for field in fields(kind) if field.default is MISSING]
    return lambda data, place: kind(**_read(data, place, readers, required))


def _section(read: ReadRecord) -> ReadKey:
    return lambda given, key: read(given.data[key], given.at(key))


def _pattern(given: Fields, key: str) -> re.Pattern[str]:
    """A regular expression, or a list of which any may match."""
    sources = given.texts(key) if isinstance(given.data[key], list) else [given.text(key)]
    if not (sources and all(sources)):
        given.refuse(key, "is empty. Put it in quotes if it starts with [, { or #.")
    # Python takes flags only at the very start, so they move into each alternative's group.
    groups = (re.sub(r"\A(?:\(\?([aisx]+)\))?", r"(?\1:", source, count=1) + ")" for source in sources)
    try:
        return re.compile("|".join(groups), re.MULTILINE)
    except (re.error, OverflowError) as error:
        given.refuse(key, f"is no regular expression: {getattr(error, 'msg', error)}.")


def _arguments(slot: str) -> ReadKey:
    def read(given: Fields, key: str) -> tuple[str, ...]:
        words = given.texts(key)
        if not any(slot in word for word in words):
            given.refuse(key, f"must be arguments that contain {slot}." if slot else "is empty.")
        return words

    return read


def _state(given: Fields, key: str) -> State:
    return State(given.choice(key, [state for state in State if state is not State.ABSENT]))


_HOOK = _record(Hook, state=_state, matcher=Fields.text)
_RULE = _record(
    Rule,
    name=Fields.text,
    state=_state,
    match=_pattern,
    where=lambda given, key: Region(given.choice(key, list(Region))),
    within=lambda given, key: given.whole(key, 1, 999),
    unless=_pattern,
    unless_followed_by=_pattern,
    **dict.fromkeys(("ends_turn", "grey", "has_menu", "no_prompt", "just_resumed"), Fields.flag),
)
_LAUNCH = _record(
    LaunchRules,
    command=_arguments(""),
    always=_arguments(""),
    with_hooks=_arguments("{settings}"),
    with_id=_arguments("{id}"),
    resume=_arguments("{id}"),
    resume_latest=_arguments(""),
    with_prompt=_arguments("{prompt}"),
)
_INPUT = _record(
    InputBox,
    **dict.fromkeys(("start", "end", "never_above", "placeholder", "frame", "sidebar", "alters"), _pattern),
    in_pieces=Fields.flag,
    queue_key=lambda given, key: {"enter": "Enter", "tab": "Tab", "none": ""}[
        given.choice(key, ["enter", "tab", "none"])
    ],
)
_AGENT: dict[str, ReadKey] = {
    "process": _pattern,
    "input": _section(_INPUT),
    "rules": lambda given, key: tuple(_RULE(*item) for item in given.items(key)),
    "resets": _pattern,
    "resets_same_day": Fields.flag,
    "buttons": _pattern,
    "hooks": lambda given, key: {event: _HOOK(*section) for event, section in given.sections(key).items()},
    "launch": _section(_LAUNCH),
}
