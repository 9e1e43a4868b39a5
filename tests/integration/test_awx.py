"""The job templates, run as AWX runs them."""

import contextlib
import json
import re
import subprocess

import pytest

from tests.support.awx import TEMPLATES, Launcher
from tests.support.awx_api import Api
from tests.support.checkout import ROOT, commit, copy_checkout, stock_environment
from tests.support.client import Program

pytestmark = pytest.mark.tooling

ODD = "{{ 7 * 7 }} $(id) '; #{pid} é"
# What nx or the inventory sets, and what needs a disk that lasts. No survey asks for these.
NOT_ASKED = {"fan_out", "outcome", "result", "found", "saved", "implicit", "targets", "also", "node_environment"}
NOT_ASKED |= {"argv", "default_command", "auto_reap", "stdin", "spool", "resume", "cursor", "prune_only"}
NOT_ASKED_OF = {
    "list": {"activity"},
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


@pytest.mark.thorough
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
    waited = launch("wait", on="n1", name="123")
    assert (waited.succeeded, "n1/123 exited: 130" in waited.output) == (False, True)
    assert launch("gc", succeeded="true", older_than="1m").succeeded
    assert "Would reap n1/123" in launch("gc", "--check").output
    assert tmux.names("n1") == ["123"]
    assert "Killed session n1/123" in launch("kill", on="n1", name="123", grace="2").output
    assert tmux.names("n1") == []


def test_a_sweep_is_queued_from_a_survey_with_its_policy(launch, nx):
    answers = {"name": "j{n}", "command": "echo {n} {v}; exit {n}", "each": f"n=0,3\r\nv={ODD}", "retries": "1"}
    assert "Queued n2/j3" in launch("submit", on="n1,n2", **answers).output
    nx("wait", "j*", code=3)
    assert (nx("logs", "j0").out, nx.sessions()["n2/j3"]["restarts"]) == (f"0 {ODD}\n", 1)
    assert "n2/j3" in launch("restart", on="n1,n2", only="failed,lost").output


@pytest.mark.parametrize("name", TEMPLATES)
@pytest.mark.thorough
def test_the_defaults_alone_read_or_tidy_but_never_start_type_or_kill(launch, tmux, fleet, name):
    tmux.start("n1/api")
    job = launch(name, *["--check"] * (name in ("bootstrap", "drift")))
    assert job.succeeded == (name in ("list", "gc", "agents", "snapshot", "bootstrap", "drift")), job.output
    assert job.succeeded or re.search(
        "Name the nodes|regular expression|No session is named|No (workspace|snapshot) was given", job.output
    )
    assert (tmux.names("n1"), tmux.names("n2"), tmux.screen("n1/api").strip()) == (["api"], [], "")


def test_what_must_be_refused_is(launch, tmux):
    tmux.start("n1/api")
    assert "No session is named" in launch("kill", on="n1").output
    assert "lines" in launch("capture", name="api", lines="many").artifacts["nexus_result"]["n1"]["msg"]
    doomed = launch("new", on="localhost", name="x", hosts="localhost ansible_connection=local\n")
    assert (doomed.succeeded, "would die with the job" in doomed.output) == (False, True)
    assert (tmux.names("n1"), tmux.names("local")) == (["api"], [])


@pytest.mark.parametrize("name", ["list", "bootstrap"])
def test_hosts_that_fail_or_are_unreachable_are_marked_and_published(launch, refusing_node, name):
    job = launch(name, "--check", hosts="n1\nn2 nexus_tmux=/no/such node_install_tmux=false\ndown\n")
    assert (job.succeeded, list(job.stats["dark"]), list(job.stats["failures"])) == (False, ["down"], ["n2"])
    assert [each["failed"] for _, each in sorted(job.artifacts["nexus_result"].items())] == [True, False, True]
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
    checked = launch("drift", "--check", on=node, hosts=node).output
    assert ("-set -g mouse off" in checked, "would be mended" in checked) == (True, True)
    assert conf.read_text() == "set -g mouse off\n"
    assert launch("drift", hosts=node).succeeded
    assert "mouse on" in conf.read_text()


def test_the_output_tab_shows_every_line_as_it_was_printed(launch, tmux, tmp_path):
    lines = [f'{number} "é" \\ {"x" * 60}' for number in range(60)] + ["y" * 190] * 12
    (tmp_path / "lines").write_text("\n".join([*lines, "end"]))
    tmux.start("n1/api", f"cat {tmp_path}/lines -")
    tmux.await_text("n1/api", "end")
    assert "\n".join(["==> n1/api <==", *lines]) in launch("capture", name="api", lines="0").output


def test_with_a_node_down_a_job_is_red_only_if_it_has_failed(launch, tmux, refusing_node):
    tmux.start("n1/api")
    for name, answers, is_green in (
        ("capture", {"name": "api"}, True),
        ("capture", {"name": "other"}, False),
        ("snapshot", {}, True),
        ("snapshot", {"on": "down"}, False),
        ("bootstrap", {}, False),
        ("drift", {}, False),
    ):
        job = launch(name, *["--check"] * (name in ("bootstrap", "drift")), hosts="n1\ndown\n", **answers)
        down = job.artifacts["nexus_result"]["down"]
        assert (job.succeeded, down["failed"], down["unreachable"]) == (is_green, True, True), job.output
        assert "down: connection refused" in job.output


@pytest.mark.thorough
def test_a_slice_that_lacks_the_node_is_no_error_and_what_cannot_be_sliced_is_refused(launch, tmux, fleet):
    def colours(name, /, **answers):
        return [job.succeeded for job in launch.sliced(name, **answers)]

    assert colours("apply", workspace="nodes: n2\nsession_name: w\nwindows: [{panes: [cat]}]") == [True, True]
    assert colours("capture", name="w") == [True, True]
    saved = json.dumps(launch("snapshot").artifacts)
    fleet.kill_tmux_servers()
    assert colours("restore", snapshot=saved, to="n1") == [True, True]
    assert colours("new", on="n2", name="one") == [True, True]
    for name, answers in (("snapshot", {}), ("new", {"on": "gpu", "name": "ranked"})):
        job = launch(name, workflow=name, hosts="[gpu]\nn1\n", **answers)
        assert (job.succeeded, "cannot be sliced" in job.output) == (False, True)
    assert not launch("kill", workflow="nightly", on="n9", name="w").succeeded
    assert (tmux.names("n1"), tmux.names("n2")) == (["w"], ["one"])


def test_advice_fits_the_door(launch, playbook, nx, tmux):
    tmux.start("n1/api")
    assert "answer Force with true" in launch("restart", on="n1", name="api").output
    assert "set nexus_force=true" in playbook.run("restart", nexus_on="n1", nexus_name="api", code=2).out
    assert "add --force" in nx("restart", "n1/api", code=1).err
    assert "the template `bootstrap`" in launch("list", hosts="n2 nexus_tmux=/no/such\n").output


def test_the_guide_names_the_images_and_the_roles_that_a_team_needs():
    guide = (ROOT / "docs/awx.md").read_text()
    oldest = re.search(r'requires_ansible: ">=(\d+\.\d+)', (ROOT / "meta/runtime.yml").read_text())[1]
    assert f"image needs ansible-core {oldest} or later" in guide
    assert all(f"| {role} |" in guide for role in ("Execute", "Approve"))
    assert [name for name in TEMPLATES if f"`{name}`" not in guide] == []


def test_the_role_sets_up_and_upgrades_through_the_real_awx_modules(tmp_path):
    project = copy_checkout(tmp_path / "project")
    with contextlib.closing(Api()) as api:
        for name in ("Other", "Default"):
            own = {"organization": api.add("organizations", name=name)["id"]}
            inventory, key = api.add("inventories", name="Fleet", **own), api.add("credentials", name="Key", **own)
        env = {"HOME": str(tmp_path), "LANG": "C.UTF-8", "PATH": "/usr/bin:/bin"}
        env |= {"CONTROLLER_HOST": api.url, "CONTROLLER_OAUTH_TOKEN": "test"}

        def role(**given):
            variables = json.dumps({"awx_inventory": "Fleet", **given})
            program = Program(stock_environment() / "ansible-playbook", env, project)
            return program("playbooks/awx.yml", "-e", variables, timeout=150).out

        role(awx_scm_url=f"file://{project}", awx_credentials=["Key"], awx_job_slices=3)
        commit(project)
        assert "changed=1 " in role()  # the project's revision, and nothing else
    head = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=project, text=True).strip()
    assert [each["scm_revision"] for each in api.find("projects")] == [head]
    for made, template in zip(api.find("job_templates"), TEMPLATES.values(), strict=True):
        assert (made["playbook"], api.surveys[made["id"]]["spec"]) == (template["playbook"], template["survey"])
        assert (made["inventory"], api.links[made["id"], "credentials"]) == (inventory["id"], [key["id"]])
        assert made.get("job_slice_count") == (3 if template.get("slices") else None)
    steps = {each["identifier"]: each for each in api.find("workflow_job_template_nodes")}
    assert (steps["check"]["job_type"], steps["mend"]["job_type"]) == ("check", "run")
    for step, link, following in (("check", "always_nodes", "approve"), ("approve", "success_nodes", "mend")):
        assert api.links[steps[step]["id"], link] == [steps[following]["id"]]
