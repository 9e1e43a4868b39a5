"""A playbook succeeds only if what it was asked for has happened."""

import ast
import json
import re
from dataclasses import replace

import pytest
import yaml

from tests.support.checkout import ROOT

WORKSPACE = "nodes: n1\nsession_name: w\nwindows: [{panes: [cat]}]\n"
SNAPSHOT = {"version": 1, "sessions": [{"node": "n1", "name": "w"}]}


def said(result):
    return " ".join((result.out + result.err).split())


def published(result, name):
    return json.JSONDecoder().raw_decode(result.out.partition("RUN:")[2].strip())[0][name]


@pytest.mark.parametrize(
    ("name", "limit", "variables", "reason"),
    [
        ("new", "", {"on": "n9"}, "No node or group matches 'n9'"),
        ("kill", "", {"on": "n1,n9"}, "No node or group matches 'n9'"),
        ("kill", "", {"on": "remote:!n11"}, "No node or group matches 'n11'"),
        ("gc", "", {"on": "gpu*"}, "No node matches 'gpu*'"),
        ("wait", "n2", {"on": "n1"}, "No node of 'n1' lies within the limit 'n2'"),
        ("kill", ",", {}, "is not a host pattern"),
        ("kill", " :", {}, "is not a host pattern"),
        ("gc", "", {"on": ","}, "is not a host pattern"),
        ("apply", "n2", {"workspace": WORKSPACE}, "this is for n1"),
        ("restore", "", {"snapshot": SNAPSHOT, "on": "n2"}, "To move sessions, use nexus_to"),
        ("restore", "", {"snapshot": SNAPSHOT, "on": "n1", "to": "n2"}, "this is for n2"),
        ("restore", "", {"snapshot": SNAPSHOT, "sessions": "w,x"}, "has no session 'x'"),
    ],
)
def test_a_playbook_that_would_do_nothing_fails_with_the_reason(playbook, tmux, name, limit, variables, reason):
    tmux.start("n1/api")
    given = {f"nexus_{key}": value for key, value in variables.items()} | {"nexus_name": "api"}
    result = playbook.run(name, *["--limit", limit] * bool(limit), code=None, **given)
    assert (result.code != 0, reason in said(result)) == (True, True), said(result)
    assert (tmux.names("n1"), tmux.names("n2")) == (["api"], [])


def test_restore_brings_back_the_others_and_fails_for_a_node_that_is_unknown(playbook, tmux):
    saved = {"sessions": [*SNAPSHOT["sessions"], {"node": "n9", "name": "x"}]}
    assert "n9: it is not in the inventory" in playbook.run("restore", nexus_snapshot=saved, code=2).out
    assert tmux.names("n1") == ["w"]


def test_wait_fails_with_the_command_unless_that_is_allowed(playbook, tmux):
    tmux.exited("n1/job", 3)
    tmux.exited("n2/job", 0)
    result = playbook("wait", nexus_on="n1,n2", nexus_name="job", code=2)
    assert [(each["failed"], each["sessions"][0]["exit_code"]) for each in result.values()] == [(True, 3), (False, 0)]
    assert playbook("wait", nexus_on="n1", nexus_name="job", nexus_quiet=0.1, code=2)["n1"]["failed"]
    playbook("wait", nexus_on="n1,n2", nexus_name="job", nexus_allow_failure=True)


def test_a_session_that_differs_is_told_of_and_replaced_only_on_request(playbook, nx, tmux):
    def session(name, command="cat", check=False, fails=False, **options):
        options = {"name": name, "command": command, "environment": {"A": "secret"}, **options}
        return {"nexus.fleet.session": options, "check_mode": check, "ignore_errors": fails}

    refused = {"if_different": "replace", "fails": True}
    nx("new", "--env", "A=secret", "n1/api", "cat")
    nx("new", "n1/crashed", "exit 3")
    tmux.await_exit("n1/crashed")
    job = nx.sessions()["n1/api"]["job"]
    left = playbook.tasks(
        "n1",
        session("api", "cat ", directory="~", if_different="replace"),
        session("api", "sleep 600"),
        session("api", directory="/", environment={}, log="/dev/null"),
        session("crashed", "exit 3", environment={}),
        session("api", "sleep 600", directory="/no/such", **refused),
        session("api", "sleep 600", log="/no/such", **refused),
        session("api", "slep 600", **refused),
        session("other", "slep 600", check=True, **refused),
        session("api", "module load gcc && cat", check=True, if_different="replace"),
    )
    assert [each["kept"][0]["differences"] for each in left[:4]] == [
        [],
        ["its command is `cat`"],
        ["it was started in ~", "it has no log", "it has another A"],
        ["it has ended as [EXITED 3]"],
    ]
    assert [each["failed"] for each in left] == [False] * 4 + [True] * 4 + [False]
    assert ("its command is `cat`" in str(left[1]["warnings"]), left[1]["diff"]["after"]) == (
        True,
        "session api: sleep 600\n",
    )
    assert [each["changed"] for each in left] == [False] * 8 + [True]
    assert ("secret" in json.dumps(left), nx.sessions()["n1/api"]["job"]) == (False, job)
    aim = {"nexus_on": "n1", "nexus_name": "api", "nexus_command": "sleep 600"}
    assert "set nexus_replace=true" in playbook.run("new", code=2, **aim).out
    playbook("new", nexus_replace=True, **aim)
    assert nx.sessions()["n1/api"]["command_line"] == "sleep 600"


def test_a_published_snapshot_gets_its_variables_from_the_records_or_is_not_run(playbook, nx, tmux, fleet):
    line = 'echo "rank $NX_RANK of $TOKEN"; cat'
    playbook("new", nexus_on="n1,n2,n3", nexus_name="job", nexus_command=line, nexus_environment={"TOKEN": "hush"})
    saved = published(playbook.run("snapshot"), "nexus_snapshot")
    fleet.kill_tmux_servers()
    (fleet.records("n3")[0] / "environment").unlink()
    moved = playbook.run("restore", "-v", nexus_snapshot=saved, nexus_nodes="n2", nexus_to="n4")
    result = playbook.run("restore", "-v", nexus_snapshot=saved, nexus_nodes="n1, n3", code=2)
    tmux.await_text("n4/job", "rank 1 of hush")
    tmux.await_text("n1/job", "rank 0 of hush")
    assert (tmux.names("n3"), bool(re.search(r"n3: job: It was not run.* TOKEN", result.out))) == ([], True)
    assert "hush" not in json.dumps(saved) + moved.out + result.out


@pytest.mark.parametrize("dump", [json.dumps, yaml.safe_dump], ids=["json", "yaml"])
def test_restore_takes_the_whole_artifacts_and_a_check_says_would(playbook, tmux, dump):
    pasted = f"\n{dump({'nexus_result': {'n1': {'failed': False}}, 'nexus_snapshot': SNAPSHOT})}\n".replace(
        "\n", "\r\n"
    )
    assert "n1/w: would be created" in playbook.run("restore", "--check", nexus_snapshot=pasted).out
    assert tmux.names("n1") == []


def test_a_callback_for_programs_gets_no_stray_lines(playbook, tmux):
    tmux.start("n1/api")
    oneline = replace(playbook, env=playbook.env | {"ANSIBLE_STDOUT_CALLBACK": "minimal"})
    assert re.search(r'^ +"n1/api \[RUNNING\]', oneline.run("list", nexus_on="n1").out, re.MULTILINE)


def test_the_collection_names_nx_commands_and_options_only_as_advice_for_that_door():
    only_for_nx = {"advice.py", "news.py"}
    found = []
    for path in (ROOT / "plugins").rglob("*.py"):
        tree = ast.parse(path.read_text())
        docstrings = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
        texts = [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant) and id(node) not in docstrings]
        messages = [text for text in texts if isinstance(text, str) and "\n" not in text]
        if path.name not in only_for_nx:
            found += [text for text in messages if re.search(r"`nx | --(force|prune|to|on)\b", text)]
    assert found == []


def test_new_tells_of_another_rank_and_never_repeats_a_stray_line_of_the_environment(playbook):
    aim = {"nexus_on": "n1,n2", "nexus_name": "job", "nexus_command": "cat"}
    playbook("new", "--limit", "n2", **aim)
    assert "it has another NX_RANK, NX_COUNT" in playbook("new", code=2, **aim)["n2"]["msg"]
    refusal = said(playbook.run("new", code=2, nexus_environment="KEY=-----BEGIN\nc2Vr+cmV0==", **aim))
    assert ("Line 2 of the environment" in refusal, "c2Vr" in refusal) == (True, False)
