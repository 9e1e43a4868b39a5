"""The examples of the README and the docs."""

import re
import shlex
import shutil
import sys
import tomllib
from collections import Counter
from pathlib import Path

import click
import pytest
import yaml

from ansible_collections.nexus.fleet.plugins.plugin_utils import fleet_file
from nx.cli import COMMANDS, nx
from nx.fleet import Fleet
from nx.ui.terminal import Terminal
from tests.support.agents import install_standin
from tests.support.client import Program
from tests.support.polling import eventually
from tests.support.processes import channels
from tests.support.programs import program, write_script

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("roles/*/README.md"))]


def blocks(page, language):
    return [body for _, body in re.findall(rf"(?ms)^( *)```{language}\n(.*?)^\1```", page.read_text())]


def pages_with(language):
    return [pytest.param(page, id=str(page.relative_to(ROOT))) for page in PAGES if blocks(page, language)]


@pytest.fixture
def home(fleet, tmp_path):
    """The fleet of the examples, and a directory with its inventory."""
    for name, node in {"dev-server": "n1", "gpu1": "n2", "gpu2": "n3"}.items():
        fleet.alias(name, fleet.ports[node])
    fleet.configure(["local", "dev-server", "gpu1", "gpu2"], '[groups]\ngpu = ["gpu1", "gpu2"]')
    (tmp_path / "hosts.ini").write_text("dev-server\n[gpu]\ngpu1\ngpu2\n")
    install_standin(fleet, "n1")
    python = write_script(fleet.home("n1") / ".local/bin/python3", f'exec {sys.executable} "$@"')
    yield tmp_path
    python.unlink()


def test_the_readmes_day_of_work_needs_no_client_after_the_submit(nx, fleet, tmp_path):
    nodes = ["n1", "n2", "n3"]
    fleet.configure(nodes, f"[groups]\ngpu = {nodes}\n" + "".join(f"[hosts.{node}]\ngpus = [0, 1]\n" for node in nodes))
    for node in nodes:
        shutil.rmtree(fleet.home(node) / "project", ignore_errors=True)
    waiting = f"until [ -e {tmp_path}/gone ]; do sleep 0.1; done; echo >>{tmp_path}/runs"
    saving = 'mkdir -p results; echo "$CUDA_VISIBLE_DEVICES" >"results/$1-$2"'
    write_script(tmp_path / "code/train", f'{waiting}\n[ "$1 $2 $BATCH" != "0.01 3 " ] || exit 1\n{saving}')
    shell, day = (
        Program(Path(program("bash")), nx.env, tmp_path / "code"),
        blocks(ROOT / "README.md", "sh")[0].split("\n"),
    )
    shell("-e", "-c", "\n".join(day[:2]))
    nx("controller", "stop")
    fleet.close_ssh_masters()
    eventually(lambda: not channels(fleet.home()))
    (tmp_path / "gone").touch()
    eventually(lambda: (tmp_path / "runs").exists() and (tmp_path / "runs").read_text(), "\n" * 12)
    shell("-e", "-c", "\n".join(day[2:]))
    results = list((tmp_path / "code/results").glob("*/*"))
    assert Counter(path.parent.name for path in results) == dict.fromkeys(nodes, 4)
    assert {path.read_text() for path in results} == {"0\n", "1\n"}


@pytest.mark.parametrize("page", pages_with("sh")[1:])
def test_the_shell_examples_run(nx, home, page):
    shell = Program(Path(program("bash")), nx.env, home)
    assert shell("-e", "-c", "\n".join(blocks(page, "sh")), timeout=120).out


@pytest.mark.parametrize("page", pages_with("toml"))
def test_the_toml_examples_are_configurations(page):
    for text in blocks(page, "toml"):
        data = tomllib.loads(text)
        nodes = "" if "nodes" in data else f"nodes = {list(data.get('hosts', ()))}\n"
        assert fleet_file.parse(nodes + text, page).nodes


@pytest.mark.parametrize("page", pages_with("yaml"))
def test_the_yaml_examples_load(page):
    assert all(yaml.safe_load(text) for text in blocks(page, "yaml"))


def test_the_example_workspace_is_applied(nx, fleet, home):
    (home / "training.yml").write_text(blocks(ROOT / "docs/workspaces.md", "yaml")[0])
    for node in ("n2", "n3"):
        (fleet.home(node) / "model").mkdir(exist_ok=True)
    nx("apply", "--prune", home / "training.yml")
    assert set(nx.sessions()) == {"gpu1/train", "gpu2/train", "dev-server/board"}


def test_the_example_rules_are_read(nx, tmp_path):
    (tmp_path / "nexus").mkdir()
    (tmp_path / "nexus/agents.yml").write_text(blocks(ROOT / "docs/agent-signals.md", "yaml")[0])
    assert nx.with_env(XDG_CONFIG_HOME=tmp_path)("agents").out == "No agents\n"


def test_the_example_play_runs(playbook, home):
    (home / "play.yml").write_text(blocks(ROOT / "docs/ansible.md", "yaml")[0])
    assert "changed=1" in playbook.run(home / "play.yml", "-i", home / "hosts.ini").out


def test_every_nx_line_of_the_docs_and_the_help_is_understood(tmp_path, monkeypatch):
    (tmp_path / "code").mkdir()
    monkeypatch.chdir(tmp_path)
    texts = [text for page in PAGES for text in blocks(page, "(?:sh|console)")]
    texts += [nx.get_command(None, name).help for name in COMMANDS]
    lines = [line for text in texts for line in re.findall(r"(?m)^[ $]*(?:\./)?nx (.*)", text)]
    assert len(lines) > 50
    for line in lines:
        words = shlex.split(re.split(r" [|>]+ ", line)[0], comments=True)
        command, context = nx, None
        while isinstance(command, click.Group):
            context = command.make_context("nx", list(words), parent=context, obj=Fleet(None, Terminal()))
            _, command, words = command.resolve_command(context, [*context._protected_args, *context.args])
        command.make_context("nx", words, parent=context)


def test_every_link_leads_to_a_file():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!https:|#)([^)#]+)", page.read_text())]
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
