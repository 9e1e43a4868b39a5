"""Scenes for the tests of workspaces and snapshots."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.polling import eventually


@pytest.fixture(autouse=True)
def no_snapshots(fleet):
    """The fleet outlives a test, and its snapshots must not."""
    yield
    for path in fleet.config.parent.glob("*snapshot.json*"):
        path.unlink()
    shutil.rmtree(fleet.home() / ".local/state/nexus", ignore_errors=True)


@pytest.fixture
def workspace(tmp_path):
    """workspace(session_name="api", windows=[...]) writes the file, and gives its path."""

    def write(**content) -> Path:
        path = tmp_path / "workspace.json"
        path.write_text(json.dumps(content))
        return path

    return write


@pytest.fixture
def saved(nx, fleet):
    """saved() takes a snapshot, and gives its sessions by address, without times and ids."""

    def take(*options):
        nx("snapshot", *options)
        return sessions_in(fleet.config.with_name("snapshot.json"))

    return take


def sessions_in(path: Path) -> dict[str, dict]:
    def without_ids(data):
        return {key: value for key, value in data.items() if key not in ("timestamp", "server_id", "job")}

    sessions = json.loads(path.read_text(), object_hook=without_ids)["sessions"]
    return {f"{each['node']}/{each['name']}": each for each in sessions}


def await_content(path: Path, text: str) -> None:
    eventually(lambda: path.exists() and path.read_text(), text)


def one_pane(name: str, pane: object = None, **more: object) -> dict:
    return {"session_name": name, "windows": [{"panes": [pane]}], **more}
