"""The snapshot's format."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ...module_utils.errors import Invalid
from ...module_utils.jobs.record import JOB_ID
from ...module_utils.model import Launch
from ...module_utils.processes import is_shell
from ...module_utils.workspace.spec import Line, PaneSpec, SessionSpec, WindowSpec, as_data
from .. import files
from ..documents.fields import Fields
from ..documents.load import from_yaml_or_json

VERSION = 1
ARTIFACT = "nexus_snapshot"
MAX_BYTES = 512 << 20
_ENTRY_KEYS = ("node", "directory", "command", "timestamp", "server_id", "carried")
_SESSION_KEYS = (*_ENTRY_KEYS, "name", "windows", "start_directory", "environment", "options", "owner")
_WINDOW_KEYS = tuple(each.name for each in fields(WindowSpec))
_PANE_KEYS = tuple({each.name for each in (*fields(Launch), *fields(PaneSpec))} - {"launch", "lines"})


@dataclass(frozen=True)
class Entry:
    node: str
    session: SessionSpec
    directory: str
    command: str
    timestamp: str  # when it was last seen
    server_id: str = ""
    carried: str = ""  # why it was taken over from an earlier snapshot

    @property
    def name(self) -> str:
        return self.session.name

    @property
    def address(self) -> str:
        return f"{self.node}/{self.name}"

    def as_data(self) -> dict[str, Any]:
        own = {key: getattr(self, key) for key in _ENTRY_KEYS if key != "carried" or self.carried}
        return {"node": self.node, "name": self.name, **own, **as_data(self.session)}


@dataclass(frozen=True)
class Snapshot:
    timestamp: str = ""
    entries: Sequence[Entry] = ()

    def as_data(self) -> dict[str, Any]:
        return {"version": VERSION, "timestamp": self.timestamp, "sessions": [each.as_data() for each in self.entries]}

    def as_text(self) -> str:
        return json.dumps(self.as_data(), indent=1, ensure_ascii=False) + "\n"

    def without_secrets(self) -> "Snapshot":
        """With no environment values and no scrollback."""
        return replace(self, entries=[replace(each, session=each.session.without_secrets()) for each in self.entries])


def default_path() -> Path:
    return files.config_directory() / "snapshot.json"


def load(path: Path) -> Snapshot:
    return parse(files.read_text(path, MAX_BYTES), str(path))


def parse(content: Any, source: str) -> Snapshot:
    """From text or data. AWX shows all of a job's artifacts in one box, as JSON or YAML, and people paste that."""
    try:
        data = from_yaml_or_json(content.removeprefix("\ufeff")) if isinstance(content, str) else content
        if isinstance(data, dict) and ARTIFACT in data:
            data = data[ARTIFACT]
        elif isinstance(data, dict) and "nexus_result" in data:
            raise Invalid(f"these artifacts have no {ARTIFACT}. Take those of a job of `snapshot`.")
        if isinstance(data, dict) and str(data.get("version", VERSION)) not in (str(VERSION), f"{VERSION}.0"):
            raise Invalid(f"its version is {data['version']!r:.20}, and this nx reads version {VERSION}.")
        top = Fields(data, "", ("version", "timestamp", "sessions"))
        if "sessions" not in top:
            top.refuse("sessions", "is missing.")
        taken = _time(top)
        return Snapshot(taken, [entry(each, place, taken) for each, place in top.items("sessions")])
    except Invalid as error:
        raise Invalid(f"{source}: {error}") from None


def entry(data: Any, place: str, taken: str) -> Entry:
    given = Fields(data, place, _SESSION_KEYS)
    directory, command = given.text("directory"), given.text("command")
    # With no windows, the command is a bare process name.
    bare = PaneSpec(Launch(directory=directory or "~"), typed="" if is_shell(command.split()) else command)
    session = SessionSpec(
        name=given.text("name", required=True),
        windows=tuple(_window(*each) for each in given.items("windows")) or (WindowSpec((bare,)),),
        start_directory=given.text("start_directory"),
        environment=given.table("environment"),
        options=given.table("options"),
        owner=given.text("owner"),
    )
    node, seen = given.text("node", required=True).strip(), _time(given) or taken
    return Entry(node, session, directory, command, seen, given.text("server_id"), given.text("carried"))


def _time(given: Fields) -> str:
    if not (text := given.text("timestamp").strip()):
        return ""
    try:
        return datetime.fromisoformat(text).astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
    except (ValueError, OverflowError):
        given.refuse("timestamp", f"must be a time such as 2027-01-02T03:04:05Z, not '{text:.60}'.")


def _window(data: Any, place: str) -> WindowSpec:
    given = Fields(data, place, _WINDOW_KEYS)
    return WindowSpec(
        panes=tuple(_pane(*each) for each in given.items("panes", least=1)),
        name=given.text("name"),
        index=given.whole("index"),
        layout=given.text("layout"),
        focus=given.flag("focus"),
        zoomed=given.flag("zoomed"),
        options=given.table("options"),
        options_after=given.table("options_after"),
        key=given.text("key"),
        digest=given.text("digest"),
    )


def _pane(data: Any, place: str) -> PaneSpec:
    given = Fields(data, place, _PANE_KEYS)
    launch = Launch(
        command=given.text("command"),
        argv=given.texts("argv"),
        directory=given.text("directory") or "~",
        environment=given.table("environment"),
        log=given.text("log"),
        auto_reap=given.flag("auto_reap"),
        no_record=given.flag("no_record"),
        resume=given.texts("resume"),
        agent=given.text("agent"),
        has_first_prompt=given.flag("has_first_prompt"),
        branch=given.text("branch"),
        needs_slot=given.flag("needs_slot"),
        restart=given.text("restart"),
        retries=given.whole("retries"),
        copy=given.text("copy"),
    )
    if given.text("job") and not JOB_ID.fullmatch(given.text("job")):
        given.refuse("job", "must be 16 hexadecimal digits.")
    return PaneSpec(
        launch,
        commands=tuple(_line(*each) for each in given.items("commands")),
        pending=given.flag("pending"),
        job=given.text("job"),
        typed=given.text("typed"),
        unread=given.text("unread"),
        conversation=given.text("conversation"),
        exit_code=given.whole("exit_code"),
        focus=given.flag("focus"),
        digest=given.text("digest"),
        withheld=given.texts("withheld"),
        scrollback=given.text("scrollback"),
    )


def _line(data: Any, place: str) -> Line:
    given = Fields(data, place, [each.name for each in fields(Line)])
    return Line(
        given.text("text"), given.flag("enter"), given.seconds("sleep_before", 0), given.seconds("sleep_after", 0)
    )
