"""The workspace format: tmuxp's, with `name`, `nodes` and `sessions` added."""

import hashlib
import shlex
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from ...module_utils import advice
from ...module_utils.errors import Invalid
from ...module_utils.model import Launch
from ...module_utils.mux.registry import NexusServer
from ...module_utils.workspace.diff import own_name
from ...module_utils.workspace.spec import MAX_PANES, Line, PaneSpec, SessionSpec, WindowSpec
from ..documents.fields import Fields, text_of
from ..documents.load import from_yaml_or_json
from .expansion import Expansion

MAX_BYTES = 1 << 20
MAX_ALL_PANES = 5000
_INHERITED = ("start_directory", "environment", "shell_command_before", "suppress_history", "description")
_SESSION = (*_INHERITED, "session_name", "windows", "nodes", "options", "global_options", "before_script")
_WINDOW = (*_INHERITED, "window_name", "window_index", "window_shell", "panes", "layout", "focus", "options")
_TYPING = ("enter", "sleep_before", "sleep_after")
_PANE = (*_INHERITED, *_TYPING, "shell_command", "shell", "focus")
_BLANK = (None, "blank", "pane", "~")


@dataclass(frozen=True)
class Declared:
    """One session of the file."""

    nodes: str  # a host pattern, or empty
    given: Fields


@dataclass(frozen=True)
class Workspace:
    source: str
    name: str
    nodes: str
    sessions: tuple[Declared, ...]
    needs: Expansion

    @property
    def owner(self) -> str:
        return self.name and f"workspace {self.name}"

    def specs(self, sessions: list[Declared], expansion: Expansion) -> list[SessionSpec]:
        """The sessions of one node."""
        try:
            specs = [_session(each.given, self.owner, expansion, final=True) for each in sessions]
            for name, count in Counter(spec.name for spec in specs).items():
                if count > 1:
                    raise Invalid(f"the session_name '{name}' appears twice for one node.")
        except Invalid as error:
            raise Invalid(f"{self.source}: {error}") from None
        return specs


def parse(content: Any, source: str) -> Workspace:
    """From YAML or JSON text, or from the data that it stands for."""
    try:
        if isinstance(content, str) and len(content) > MAX_BYTES:
            raise Invalid(f"it is larger than {MAX_BYTES >> 20} MiB.")
        return _workspace(from_yaml_or_json(content) if isinstance(content, str) else content, source)
    except Invalid as error:
        raise Invalid(f"{source}: {error}") from None


def _workspace(data: Any, source: str) -> Workspace:
    if not data:
        raise Invalid("it is empty.")
    keys = set(data) if isinstance(data, dict) else set()
    if "session_name" not in keys and keys & {"name", "project_name"} and _has_tmuxinator_windows(data):
        raise Invalid("this is a tmuxinator file. Convert it with `tmuxp import tmuxinator FILE`.")
    if {"version", "sessions"} <= keys:
        raise Invalid(f"this is a snapshot, which {advice.RESTORE} reads.")
    several = "sessions" in keys
    top = Fields(data, "", ("name", "nodes", "sessions", "description") if several else ("name", *_SESSION))
    given = [Fields(each, place, _SESSION) for each, place in top.items("sessions")] if several else [top]
    name, needs = top.text("name").strip(), Expansion()
    if sum(len(_session(each, "", needs, final=False).panes) for each in given) > MAX_ALL_PANES:
        raise Invalid(f"it has more than {MAX_ALL_PANES:,} panes.")
    sessions = tuple(Declared(_nodes(each) if several else "", each) for each in given)
    return Workspace(source, name, _nodes(top), sessions, needs)


def _has_tmuxinator_windows(data: dict[str, Any]) -> bool:
    windows = data.get("windows")
    named_by_key = isinstance(windows, list) and any(
        isinstance(each, dict) and set(each) - {*_WINDOW} for each in windows
    )
    return named_by_key or bool({"tabs", "root", "project_root"} & set(data))


def _nodes(given: Fields) -> str:
    words = given.texts("nodes") if isinstance(given.data.get("nodes"), list) else [given.text("nodes")]
    pattern = ",".join(word.strip() for word in words if word.strip())
    if "nodes" in given and not pattern:
        given.refuse("nodes", "is empty.")
    return pattern


def _session(given: Fields, owner: str, expansion: Expansion, final: bool) -> SessionSpec:
    name = expansion.expand(given.text("session_name", required=True))
    directory = expansion.directory(given.text("start_directory"), "")
    try:
        if final or "$" not in name:
            NexusServer.check_name(name)
    except Invalid as error:
        hint = " Is its variable set on the node?" if "$" in name else ""
        given.refuse("session_name", f"cannot be used: {error}{hint}")
    try:
        script = shlex.split(given.text("before_script"))
    except ValueError as error:
        given.refuse("before_script", f"cannot be read: {error}.")
    windows: list[WindowSpec] = []
    seen = Counter[str]()
    for data, place in given.items("windows", least=1):
        window = _window(Fields(data or {}, place, (*_WINDOW, "options_after")), given, directory, expansion)
        seen[window.name] += 1
        repeat = f"#{seen[window.name]}" if seen[window.name] > 1 or not window.name else ""
        if window.index is not None and window.index in [each.index for each in windows]:
            raise Invalid(f"{place}.window_index {window.index} appears twice.")
        windows.append(replace(window, key=window.name + repeat))
    return SessionSpec(
        name=name,
        windows=tuple(windows),
        start_directory=directory or expansion.start,
        environment=_environment(given, expansion),
        options=_options(given, "options", expansion),
        global_options=_options(given, "global_options", expansion),
        before_script=(expansion.value(script[0]), *map(expansion.expand, script[1:])) if script else (),
        owner=owner or own_name(name),
    )


def _window(given: Fields, session: Fields, parent: str, expansion: Expansion) -> WindowSpec:
    directory = expansion.directory(given.text("start_directory"), parent, plain_from=parent) or parent
    panes = []
    for data, place in given.items("panes", most=MAX_PANES) or [(None, given.at("panes"))]:
        own = Fields(data if isinstance(data, dict) else {"shell_command": data}, place, _PANE)
        panes.append(_pane(own, given, session, directory, expansion))
    layout = given.text("layout").strip().lower()
    if layout and not NexusServer.is_layout(layout):
        given.refuse("layout", f"must be one such as tiled or main-vertical, or a layout string, not '{layout:.60}'.")
    window = WindowSpec(
        panes=tuple(panes),
        name=expansion.expand(given.text("window_name")),
        index=given.whole("window_index"),
        layout=layout,
        focus=given.flag("focus"),
        options=_options(given, "options", expansion),
        options_after=_options(given, "options_after", expansion),
    )
    return replace(window, digest=_digest(window.index, layout, window.options, window.options_after))


def _pane(given: Fields, window: Fields, session: Fields, parent: str, expansion: Expansion) -> PaneSpec:
    directory = expansion.directory(given.text("start_directory"), parent) or parent
    hidden = given.flag("suppress_history", window.flag("suppress_history", session.flag("suppress_history", True)))
    indent = " " if hidden else ""
    commands = [each for level in (session, window, given) for each in _commands(level, "shell_command_before")]
    lines, line = [], _timed(Line(""), given)
    for command in (*commands, *_commands(given, "shell_command")):
        line = replace(_timed(line, command), text=indent + command.text("cmd"))  # tmuxp keeps the settings
        lines.append(line)
    declared = {
        **_environment(session, expansion),
        **_environment(given if "environment" in given else window, expansion),
    }
    default = {**session.table("global_options"), **session.table("options")}.get("default-command", "")
    shell = given.text("shell") or window.text("window_shell") or default
    passed = expansion.needed_by(" ".join([shell, *(line.text for line in lines)]))
    try:
        launch = Launch(shell, directory=directory or expansion.start, environment={**passed, **declared})
    except Invalid as error:
        raise Invalid(f"{given.place}: {error}") from None
    digest = _digest(shell, directory, declared, [(line.text.strip(), line.enter) for line in lines])
    return PaneSpec(launch, tuple(lines), focus=given.flag("focus"), digest=digest)


def _commands(given: Fields, key: str) -> list[Fields]:
    value = given.data.get(key)
    if isinstance(value, dict) and "shell_command" in value:
        return _commands(Fields(value, given.at(key), ("shell_command",)), "shell_command")
    items = given.items(key) if isinstance(value, list) else [(value, given.at(key))]
    if len(items) == 1 and items[0][0] in _BLANK:
        return []
    return [
        Fields(
            each if isinstance(each, dict) and "cmd" in each else {"cmd": text_of(each, place)},
            place,
            ("cmd", *_TYPING),
        )
        for each, place in items
        if each is not None
    ]


def _timed(line: Line, given: Fields) -> Line:
    before, after = given.seconds("sleep_before", line.sleep_before), given.seconds("sleep_after", line.sleep_after)
    return Line(line.text, given.flag("enter", line.enter), before, after)


def _environment(given: Fields, expansion: Expansion) -> dict[str, str]:
    return {name: expansion.value(value) for name, value in given.table("environment").items()}


def _options(given: Fields, key: str, expansion: Expansion) -> dict[str, str]:
    switches = {"true": "on", "false": "off", "on": "on", "off": "off", "yes": "on", "no": "off"}
    return {name: switches.get(value.lower()) or expansion.value(value) for name, value in given.table(key).items()}


def _digest(*parts: object) -> str:
    tidy = [sorted(part.items()) if isinstance(part, dict) else part for part in parts]
    return hashlib.sha256(ascii(tidy).encode()).hexdigest()[:16]
