"""The collection through plain ansible-playbook."""

import subprocess
import sys
from dataclasses import replace

import pytest

from tests.support.client import unsafe
from tests.support.polling import eventually

EVERY_NODE = ["local", "n1", "n2", "n3", "n4"]


def names(result):
    return {host: [session["name"] for session in answer["sessions"]] for host, answer in result.items()}


@pytest.mark.core
def test_the_main_job_runs_on_nodes_without_python(playbook, tmux):
    everywhere = {node: ["api"] for node in EVERY_NODE}
    aim = {"nexus_on": "all", "nexus_name": "api"}
    job = "command -v python3 || echo no python; read word; echo got $word"
    assert names(playbook("new", **aim, nexus_command=job)) == everywhere
    assert names(playbook("list")) == everywhere
    playbook("send", **aim, nexus_text=unsafe("{{ 1 }};"))
    for node in EVERY_NODE:
        tmux.await_exit(f"{node}/api")
    captured = playbook("capture", nexus_name="api", nexus_lines=0)
    assert all("got {{ 1 }};" in captured[node]["sessions"][0]["text"] for node in EVERY_NODE)
    assert "no python" in captured["n1"]["sessions"][0]["text"]
    playbook("kill", nexus_on="n1", nexus_name="api")
    assert names(playbook("gc")) == everywhere | {"n1": []}
    assert [tmux.names(node) for node in EVERY_NODE] == [[]] * 5


@pytest.mark.parametrize("name", ["new", "send", "kill"])
def test_a_playbook_that_changes_something_needs_its_hosts_named(playbook, tmux, name):
    tmux.start("n1/api")
    result = playbook.run(name, nexus_name="api", nexus_text="x", code=None)
    assert result.code != 0
    assert "nexus_on" in result.out + result.err
    assert (tmux.names("local"), tmux.names("n1")) == ([], ["api"])


def test_argv_directory_and_environment_stay_text(playbook, tmux, tmp_path):
    text = "{{ 7 * 7 }} $HOME #{pid};"
    (tmp_path / text).mkdir()
    argv = ["sh", "-c", 'echo "$1|$VALUE|${PWD##*/}"', "sh", unsafe(text)]
    place = {"nexus_directory": unsafe(str(tmp_path / text)), "nexus_environment": {"VALUE": unsafe(text)}}
    playbook("new", nexus_on="n1", nexus_name="api", nexus_argv=argv, **place)
    tmux.await_text("n1/api", f"{text}|{text}|{text}")


@pytest.mark.core
@pytest.mark.parametrize(
    ("name", "variables"), [("list", {"nexus_activity": False}), ("capture", {"nexus_name": "job"})]
)
def test_the_fan_out_answers_as_the_hosts_do(playbook, tmux, name, variables):
    for node in ("local", "n1", "n2"):
        tmux.exited(f"{node}/job", 1)
    one_by_one, fanned = (
        playbook(name, nexus_on="local,n1,n2", nexus_fan_out=fan_out, **variables) for fan_out in (False, True)
    )
    assert names(fanned) == {"local": ["job"], "n1": ["job"], "n2": ["job"]}
    for key in ("sessions", "changed"):
        assert {host: fanned[host][key] for host in fanned} == {host: one_by_one[host][key] for host in one_by_one}


def test_fleet_toml_is_an_inventory(playbook, tmux, fleet, tmp_path):
    fleet.configure(["n1", "n2"], '[groups]\ngpu = ["n2"]')
    tmux.start("n2/api")
    (tmp_path / "nexus.yml").write_text("plugin: nexus.fleet.fleet\n")
    by_yaml = replace(playbook, inventory=tmp_path / "nexus.yml")
    direct = replace(
        playbook, inventory=fleet.config, env=fleet.env | {"ANSIBLE_INVENTORY_ENABLED": "nexus.fleet.fleet"}
    )
    assert names(by_yaml("list")) == {"local": [], "n1": [], "n2": ["api"]}
    assert names(direct("list", nexus_on="gpu")) == {"n2": ["api"]}


def module(kind, check=False, **options):
    return {f"nexus.fleet.{kind}": options, "check_mode": check}


@pytest.mark.core
def test_changed_is_honest_and_a_name_is_exact(playbook, tmux):
    tmux.start("n1/build-10")
    present = module("session", name="build-1", command="sleep 600")
    absent = module("session", name="build-1", state="absent")
    steps = [absent, present, present, module("session_info"), module("session_capture", name="build-1")]
    results = playbook.tasks("n1", *steps, module("session_reap"), absent, absent)
    assert [result["changed"] for result in results] == [False, True, False, False, False, False, True, False]
    assert [session["name"] for session in results[3]["sessions"]] == ["build-1", "build-10"]
    assert tmux.names("n1") == ["build-10"]


@pytest.mark.core
def test_check_mode_reports_a_change_and_makes_none(playbook, tmux, recorder):
    tmux.exited("n1/done")
    pane = recorder("n1/api")
    results = playbook.tasks(
        "n1",
        module("session", check=True, name="fresh"),
        module("session", check=True, name="api", state="absent"),
        module("session_send", check=True, name="api", text="hello"),
        module("session_reap", check=True),
        module("session", check=True, name="api"),
    )
    assert [result["changed"] for result in results] == [True, True, True, True, False]
    assert (tmux.names("n1"), pane.take()) == (["api", "done"], b"")


@pytest.mark.core
def test_under_async_the_module_runs_on_the_node(playbook, tmux, fleet, recorder, tmp_path):
    pane = recorder("n1/api")
    later = {"async": 30, "poll": 1}
    results = playbook.tasks(
        "n1",
        module("session", name="job", command="echo started") | later,
        module("session_send", name="api", text=unsafe("$HOME ~;")) | later,
        ansible_python_interpreter=sys.executable,
        ansible_remote_tmp=str(tmp_path / "remote"),
        ansible_async_dir=str(tmp_path / "async"),
    )
    assert all(result["changed"] and result["ansible_job_id"] for result in results)
    tmux.await_text("n1/job", "started")
    assert pane.take() == b"$HOME ~;\r"


def test_text_stays_out_of_syslog(playbook, recorder, tmp_path):
    log = tmp_path / "syslog"
    (tmp_path / "syslog.py").write_text(
        "LOG_USER = LOG_INFO = LOG_NOTICE = LOG_PID = 0\nopenlog = lambda *_: None\n"
        f"def syslog(*args):\n    print(args, file=open({str(log)!r}, 'a'))\n"
    )
    (tmp_path / "sitecustomize.py").write_text(
        f"import runpy, sys, types\nsys.modules['syslog'] = types.SimpleNamespace(**runpy.run_path('{log}.py'))\n"
    )
    pane, on_the_node = recorder("local/api"), {"async": 30, "poll": 1}
    replace(playbook, env=playbook.env | {"PYTHONPATH": str(tmp_path)}).tasks(
        "local",
        {"ansible.builtin.ping": {"data": "an ordinary module"}, **on_the_node},
        module("session_send", name="api", text="secret") | on_the_node,
        module("session", name="job", command="echo secret") | on_the_node,
        ansible_python_interpreter=sys.executable,
        ansible_remote_tmp=str(tmp_path / "remote"),
        ansible_async_dir=str(tmp_path / "async"),
    )
    eventually(pane.file.read_bytes, b"secret\r")
    assert "an ordinary module" in log.read_text()
    assert "secret" not in log.read_text()


@pytest.mark.both_engines
@pytest.mark.parametrize("value", [1, None])
def test_a_misspelt_argument_from_nx_is_an_error(nx, tmux, value):
    tmux.start("n1/api")
    code = f"""from nx import fleet, resolve
from nx.sessions.kill import kill
from nx.ui.terminal import Terminal
kill(fleet.Fleet(None, Terminal()), resolve.Names(["n1/api"]), graze={value})"""
    done = subprocess.run([sys.executable, "-c", code], env=nx.env, capture_output=True, text=True)
    assert ("Invalid: Unsupported parameters: graze." in done.stderr, tmux.names("n1")) == (True, ["api"])


@pytest.mark.parametrize(
    ("name", "variables", "meant"),
    [
        ("gc", {"nexus_on": "n1", "nexus_succeded": True}, "nexus_succeeded"),
        ("gc", {"nexus_onn": "n2"}, "nexus_on"),
        ("new", {"nexus_on": "n1", "nexus_name": "typo", "nexus_comand": "true"}, "nexus_command"),
    ],
)
def test_a_misspelt_variable_is_an_error(playbook, tmux, name, variables, meant):
    tmux.exited("n1/failed", 4)
    assert f"Did you mean {meant}?" in playbook.run(name, code=2, **variables).out
    assert tmux.names("n1") == ["failed"]


def test_other_variables_with_the_prefix_are_left_alone(playbook, tmux):
    tmux.exited("n1/failed", 4)
    playbook("gc", nexus_on="n1", nexus_version="3.1", nexus_muxes=["tmux"], nexus_tmux="tmux", nexus_command="true")
    assert tmux.names("n1") == []
