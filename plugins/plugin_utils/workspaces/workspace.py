"""The workspace format: tmuxp's, with `name`, `nodes` and `sessions` added."""

import hashlib
import shlex
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from ...module_utils.blueprint import MAX_PANES, Line, PanePlan, SessionPlan, WindowPlan
from ...module_utils.differences import own_name
from ...module_utils.errors import Invalid
from ...module_utils.model import Launch
from ...module_utils.mux.tmux import layouts
from ...module_utils.mux.tmux.text import check_name
from .document import from_yaml_or_json
from .fields import Fields, text_of
from .surroundings import Surroundings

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
    needs: Surroundings

    @property
    def owner(self) -> str:
        return self.name and f"workspace {self.name}"

    def plans(self, sessions: list[Declared], surroundings: Surroundings) -> list[SessionPlan]:
        """The sessions of one node."""
        try:
            plans = [_session(each.given, self.owner, surroundings, final=True) for each in sessions]
            for name, count in Counter(plan.name for plan in plans).items():
                if count > 1:
                    raise Invalid(f"the session_name '{name}' appears twice for one node.")
        except Invalid as error:
            raise Invalid(f"{self.source}: {error}") from None
        return plans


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
        raise Invalid("this is a snapshot. `nx restore` reads those.")
    several = "sessions" in keys
    top = Fields(data, "", ("name", "nodes", "sessions", "description") if several else ("name", *_SESSION))
    given = [Fields(each, place, _SESSION) for each, place in top.items("sessions")] if several else [top]
    name, needs = top.text("name").strip(), Surroundings()
    if sum(len(_session(each, "", needs, final=False).panes) for each in given) > MAX_ALL_PANES:
        raise Invalid(f"it has more than {MAX_ALL_PANES:,} panes.")
    return Workspace(source, name, _nodes(top), tuple(Declared(_nodes(each) * several, each) for each in given), needs)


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


def _session(given: Fields, owner: str, around: Surroundings, final: bool) -> SessionPlan:
    name = around.expand(given.text("session_name", required=True))
    directory = around.directory(given.text("start_directory"), "")
    try:
        if final or "$" not in name:
            check_name(name)
    except Invalid as error:
        given.refuse("session_name", f"cannot be used: {error}" + " Is its variable set on the node?" * ("$" in name))
    try:
        script = shlex.split(given.text("before_script"))
    except ValueError as error:
        given.refuse("before_script", f"cannot be read: {error}.")
    windows: list[WindowPlan] = []
    seen = Counter[str]()
    for data, place in given.items("windows", least=1):
        window = _window(Fields(data or {}, place, (*_WINDOW, "options_after")), given, directory, around)
        seen[window.name] += 1
        repeat = f"#{seen[window.name]}" if seen[window.name] > 1 or not window.name else ""
        if window.index is not None and window.index in [each.index for each in windows]:
            raise Invalid(f"{place}.window_index {window.index} appears twice.")
        windows.append(replace(window, key=window.name + repeat))
    return SessionPlan(
        name=name,
        windows=tuple(windows),
        start_directory=directory or around.start,
        environment=_environment(given, around),
        options=_options(given, "options", around),
        global_options=_options(given, "global_options", around),
        before_script=(around.value(script[0]), *map(around.expand, script[1:])) if script else (),
        owner=owner or own_name(name),
    )


def _window(given: Fields, session: Fields, parent: str, around: Surroundings) -> WindowPlan:
    directory = around.directory(given.text("start_directory"), parent, plain_from=parent) or parent
    panes = []
    for data, place in given.items("panes", most=MAX_PANES) or [(None, given.at("panes"))]:
        own = Fields(data if isinstance(data, dict) else {"shell_command": data}, place, _PANE)
        panes.append(_pane(own, given, session, directory, around))
    layout = given.text("layout").strip().lower()
    if layout and not (layouts.NAMED.fullmatch(layout) or layouts.size(layout)):
        given.refuse("layout", f"must be one such as tiled or main-vertical, or a layout string, not '{layout:.60}'.")
    window = WindowPlan(
        panes=tuple(panes),
        name=around.expand(given.text("window_name")),
        index=given.whole("window_index"),
        layout=layout,
        focus=given.flag("focus"),
        options=_options(given, "options", around),
        options_after=_options(given, "options_after", around),
    )
    return replace(window, digest=_digest(window.index, layout, window.options, window.options_after))


def _pane(given: Fields, window: Fields, session: Fields, parent: str, around: Surroundings) -> PanePlan:
    directory = around.directory(given.text("start_directory"), parent) or parent
    hidden = given.flag("suppress_history", window.flag("suppress_history", session.flag("suppress_history", True)))
    commands = [each for level in (session, window, given) for each in _commands(level, "shell_command_before")]
    lines, line = [], _timed(Line(""), given)
    for command in (*commands, *_commands(given, "shell_command")):
        line = replace(_timed(line, command), text=" " * hidden + command.text("cmd"))  # tmuxp keeps the settings
        lines.append(line)
    declared = {**_environment(session, around), **_environment(given if "environment" in given else window, around)}
    default = {**session.table("global_options"), **session.table("options")}.get("default-command", "")
    shell = given.text("shell") or window.text("window_shell") or default
    passed = around.needed_by(" ".join([shell, *(line.text for line in lines)]))
    try:
        launch = Launch(shell, directory=directory or around.start, environment={**passed, **declared})
    except Invalid as error:
        raise Invalid(f"{given.place}: {error}") from None
    digest = _digest(shell, directory, declared, [(line.text.strip(), line.enter) for line in lines])
    return PanePlan(launch, tuple(lines), focus=given.flag("focus"), digest=digest)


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


def _environment(given: Fields, around: Surroundings) -> dict[str, str]:
    return {name: around.value(value) for name, value in given.table("environment").items()}


def _options(given: Fields, key: str, around: Surroundings) -> dict[str, str]:
    switches = {"true": "on", "false": "off", "on": "on", "off": "off", "yes": "on", "no": "off"}
    return {name: switches.get(value.lower()) or around.value(value) for name, value in given.table(key).items()}


def _digest(*parts: object) -> str:
    tidy = [sorted(part.items()) if isinstance(part, dict) else part for part in parts]
    return hashlib.sha256(ascii(tidy).encode()).hexdigest()[:16]
