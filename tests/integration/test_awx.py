"""The job templates, run as AWX runs them."""

import contextlib
import json
import re

import pytest

from tests.support.awx import DATA, TEMPLATES, Api, Launcher
from tests.support.checkout import ROOT, copy_checkout, stock_environment
from tests.support.client import Program

pytestmark = pytest.mark.tooling

ODD = "{{ 7 * 7 }} $(id) '; #{pid} é"
# What nx or the inventory sets, and what needs a disk that lasts. No survey asks for these.
NOT_ASKED = {"fan_out", "outcome", "result", "found", "saved", "implicit", "targets", "also", "node_environment"}
NOT_ASKED |= {"argv", "default_command", "auto_reap", "stdin", "spool", "resume", "cursor", "prune_only"}
NOT_ASKED_OF = {
    "apply": {"rows", "columns", "label", "directory", "default_node"},
    "snapshot": {"file", "scrollback", "show_secrets"},
    "restore": {"file", "progress"},
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return copy_checkout(tmp_path_factory.mktemp("project"))


@pytest.fixture
def launch(fleet, project, tmp_path):
    return Launcher(fleet, stock_environment(), project, tmp_path)


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_survey_asks_for_what_its_playbook_accepts(name):
    text = (ROOT / TEMPLATES[name]["playbook"]).read_text()
    text += "".join((ROOT / "playbooks" / path).read_text() for path in re.findall(r"tasks/\w+\.yml", text))
    accepted = set(re.findall(r"\bnexus_(\w+)", text)) - NOT_ASKED - NOT_ASKED_OF.get(name, set())
    assert {question["variable"].removeprefix("nexus_") for question in TEMPLATES[name]["survey"]} == accepted


def test_the_environment_is_the_stock_one(tmp_path):
    python = Program(stock_environment() / "python", {}, tmp_path)
    probe = "import ansible.release, importlib.util; print(ansible.release.__version__, importlib.util.find_spec('nx'))"
    assert re.fullmatch(r"2\.18\.\d+ None\n", python("-c", probe).out)


def test_a_sessions_life_with_typed_answers(launch, tmux):
    command = 'printf "%s\\n" "$A"; read -r line; printf "got %s\\n" "$line"; cat'
    made = launch("new", on="n1", name="123", command=command, directory="/tmp", environment=f"A={ODD}\r\nB=hush\n\n")
    assert "Created session n1/123" in made.output
    assert "hush" not in made.output + json.dumps(made.artifacts)
    assert launch("send", "--limit", "n1", name="123", text=ODD, enter="true").succeeded
    assert "matched: got " in launch("wait", on="n1", name="123", pattern="^got", timeout="20").output
    read = launch("capture", name="123", lines="3", color="false")
    assert (read.succeeded, read.artifacts["nexus_result"]["n1"]["sessions"][0]["text"]) == (
        True,
        f"{ODD}\n{ODD}\ngot {ODD}\n",
    )
    assert "n1/123 [RUNNING] /tmp" in launch("list", status="running").output
    assert launch("send", on="n1", name="123", keys="C-u C-c").succeeded
    assert "n1/123 exited: 130" in launch("wait", on="n1", name="123").output
    assert launch("gc", succeeded="true", older_than="1m").succeeded
    assert "Reaped n1/123" in launch("gc", "--check").output
    assert tmux.names("n1") == ["123"]
    assert "Killed session n1/123" in launch("kill", on="n1", name="123", grace="2").output
    assert tmux.names("n1") == []


@pytest.mark.parametrize("name", TEMPLATES)
def test_the_defaults_alone_read_or_tidy_but_never_start_type_or_kill(launch, tmux, fleet, name):
    tmux.start("n1/api")
    job = launch(name, *["--check"] * (name in ("bootstrap", "drift")))
    assert job.succeeded == (name in ("list", "gc", "snapshot", "bootstrap", "drift")), job.output
    assert job.succeeded or re.search(
        "Name the nodes|No session is named|No (workspace|snapshot) was given", job.output
    )
    assert (tmux.names("n1"), tmux.names("n2"), tmux.screen("n1/api").strip()) == (["api"], [], "")


def test_what_must_be_refused_is(launch, tmux):
    tmux.start("n1/api")
    assert "No session is named" in launch("kill", on="n1").output
    assert "Name the nodes" in launch("kill", name="api").output
    assert "lines" in launch("capture", name="api", lines="many").artifacts["nexus_result"]["n1"]["msg"]
    doomed = launch("new", on="localhost", name="x", hosts="localhost ansible_connection=local\n")
    assert (doomed.succeeded, "would die with the job" in doomed.output) == (False, True)
    assert (tmux.names("n1"), tmux.names("local")) == (["api"], [])


@pytest.mark.parametrize("name", ["list", "snapshot"])
def test_hosts_that_fail_or_are_unreachable_are_marked_and_published(launch, refusing_node, name):
    job = launch(name, hosts="n1\nn2 nexus_tmux=/no/such\ndown\n")
    assert (job.succeeded, list(job.stats["dark"]), list(job.stats["failures"])) == (
        False,
        ["down"],
        ["n2"] * (name == "list"),
    )
    assert "connection refused" in json.dumps(job.artifacts["nexus_result"])


def test_a_workspace_and_a_snapshot_travel_as_text(launch, tmux, fleet):
    workspace = "session_name: w\nenvironment: {TOKEN: hush}\nwindows: [{panes: ['echo {{ 7 * 7 }}']}]\n"
    assert "n2/w: created" in launch("apply", on="n2", workspace=workspace, prune="false").output
    tmux.await_text("n2/w", "\n{{ 7 * 7 }}")
    artifacts = launch("snapshot", on="n2").artifacts
    assert "hush" not in json.dumps(artifacts)
    fleet.kill_tmux_servers()
    carried = launch("snapshot", snapshot=json.dumps(artifacts["nexus_snapshot"])).artifacts["nexus_snapshot"]
    assert launch("restore", snapshot=json.dumps(carried), sessions="w", to="n1").succeeded
    assert (tmux.names("n1"), tmux.names("n2")) == (["w"], [])


def test_bootstrap_then_drift_is_checked_and_mended(launch, fleet, odd_node):
    node = odd_node()
    assert f"on {node}" in launch("bootstrap", on=node, hosts=node).output
    conf = fleet.home(node) / ".config/nexus/tmux.conf"
    conf.write_text("set -g mouse off\n")
    assert "-set -g mouse off" in launch("drift", "--check", on=node, hosts=node).output
    assert conf.read_text() == "set -g mouse off\n"
    assert launch("drift", hosts=node).succeeded
    assert "mouse on" in conf.read_text()


def test_the_real_awx_modules_accept_the_role(project, tmp_path):
    with contextlib.closing(Api(organizations="Default", inventories="Fleet", credentials="Key")) as api:
        env = {"HOME": str(tmp_path), "LANG": "C.UTF-8", "PATH": "/usr/bin:/bin"}
        env |= {"CONTROLLER_HOST": api.url, "CONTROLLER_OAUTH_TOKEN": "test"}
        given = {"awx_scm_url": f"file://{project}", "awx_inventory": "Fleet", "awx_credentials": ["Key"]}
        Program(stock_environment() / "ansible-playbook", env, project)(
            "playbooks/awx.yml", "-e", json.dumps(given), timeout=150
        )
    made = api.objects["job_templates"]
    assert [each["playbook"] for each in made] == [each["playbook"] for each in DATA["awx_templates"]]
    surveys = [api.objects[f"job_templates/{each['id']}/survey_spec"][0]["spec"] for each in made]
    assert surveys == [each["survey"] for each in DATA["awx_templates"]]
    steps = {each["identifier"]: each for each in api.objects["workflow_job_template_nodes"]}
    assert (steps["check"]["job_type"], steps["mend"]["job_type"]) == ("check", "run")
    for step, link, following in (("check", "always_nodes", "approve"), ("approve", "success_nodes", "mend")):
        assert api.objects[f"workflow_job_template_nodes/{steps[step]['id']}/{link}"][0]["id"] == steps[following]["id"]
