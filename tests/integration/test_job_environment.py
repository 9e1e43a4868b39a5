"""What a job starts with."""

import json
import os
from pathlib import Path

import pytest

from tests.support.client import Program
from tests.support.programs import program
from tests.support.workspaces import await_content

SHOW = 'echo "${TOKEN-none} $GPU $(umask) ${GIVEN-none}"'


@pytest.fixture
def second(nx, tmux, tmp_path):
    """A shell with other settings than the one that started the server of `local`."""
    shell = Program(Path(program("bash")), nx.env, tmp_path)
    first = shell.with_env(TOKEN="s3cret", GPU=3, GIVEN="first")
    first("-c", f"umask 077; nx new --env GIVEN local/one '{SHOW} | tee one'")
    await_content(tmp_path / "one", "s3cret 3 0077 first\n")
    tmux.await_exit("local/one")
    return lambda line: shell.with_env(GPU=1)("-c", f"umask 027; {line}")


@pytest.mark.core
@pytest.mark.both_engines
def test_on_local_run_has_its_own_callers_variables_and_umask(second):
    assert second(f"nx run -n --on local -- '{SHOW}'").out == "none 1 0027 none\n"


def test_on_local_a_restart_has_its_callers_and_the_given_variables(second, tmp_path):
    second("nx restart local/one")
    await_content(tmp_path / "one", "none 1 0027 first\n")


def test_on_local_a_workspace_has_its_callers_variables(second, tmp_path):
    workspace = {"session_name": "two", "windows": [{"panes": [f"{SHOW} >{tmp_path}/two"]}]}
    (tmp_path / "two.json").write_text(json.dumps(workspace))
    second("nx apply --on local two.json")
    await_content(tmp_path / "two", "none 1 0027 none\n")


def test_on_local_a_playbook_has_its_callers_variables_and_the_tasks(second, playbook, tmp_path):
    session = {"name": "two", "command": f"{SHOW} | cut -d ' ' -f 1,2 >{tmp_path}/two"}
    playbook.tasks("local", {"nexus.fleet.session": session, "environment": {"GPU": "2"}})
    await_content(tmp_path / "two", "none 2\n")


@pytest.mark.both_engines
def test_the_callers_variables_arrive_whole_and_are_stored_nowhere(nx, tmux, fleet, tmp_path):
    tmux.start("local/first")
    value = b"s3cret %s \\n 'a' \"b\" $c #{d}\n  # \x1b[0m \xc3\xa9 \xff\n"
    caller = nx.with_env(VALUE=os.fsdecode(value), TMUX_PANE="%999", COLUMNS=7).within(tmp_path)
    caller("new", "local/job", 'printf %s "$VALUE" >value; echo "$TMUX_PANE ${COLUMNS-none}" >pane; cat')
    await_content(tmp_path / "pane", f"{tmux.show('local/job', '#{pane_id}')} none\n")
    assert (tmp_path / "value").read_bytes() == value
    caller("snapshot")
    stored = [*fleet.home().glob(".local/state/nexus/**/*"), fleet.config.with_name("snapshot.json")]
    assert not [path for path in stored if path.is_file() and b"s3cret" in path.read_bytes()]
    assert "s3cret" not in tmux("local", "show-environment", "-g")
