"""The main job from each kind of install, outside the checkout. These need the package index."""

import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from tests.support.checkout import ROOT, copy_checkout
from tests.support.client import Playbooks, Program
from tests.support.fleet import SCRIPTS

pytestmark = pytest.mark.tooling
# Compiling every file of Ansible would take most of an install's time.
INSTALLER = os.environ | {"PIP_NO_COMPILE": "0", "PIP_CONSTRAINT": str(ROOT / "requirements-dev.txt")}


def run(*argv, cwd, **env):
    return Program(Path(argv[0]), INSTALLER | {key: str(value) for key, value in env.items()}, cwd)(
        *argv[1:], timeout=170
    )


@pytest.fixture
def clone(tmp_path):
    return copy_checkout(tmp_path / "a clone")


@pytest.fixture
def main_job(nx, tmux, fleet):
    """main_job(path) uses the nx at that path, with the development environment off the PATH."""
    used = []

    def check(path):
        used.append(replace(nx, path=path).with_env(PATH=nx.env["PATH"].replace(f"{SCRIPTS}:", "")))
        installed = used[-1]
        installed("new", "--on", "n1", "api", "read word; echo got $word")
        installed("send", "api", "hello")
        tmux.await_exit("n1/api")
        assert "got hello" in installed.with_env(NX_WARM=0)("peek", "n1/api").out
        assert installed("gc").out == "Reaped n1/api\n"
        return installed

    yield check
    for installed in used:
        installed("controller", "stop")


@pytest.mark.thorough
def test_a_wheel_runs_under_a_path_with_a_space_and_an_upgrade_takes_effect_at_once(clone, main_job, tmp_path):
    venv = tmp_path / "my venv"
    run(sys.executable, "-m", "venv", "--without-pip", venv, cwd=tmp_path)
    # The dependencies are borrowed from this environment. Its .pth files, and so the checkout, are not.
    [packages] = venv.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(str(Path(pytest.__file__).parents[1]))
    (tmp_path / "link").symlink_to(venv)
    for tool in SCRIPTS.glob("ansible*"):
        (venv / "bin" / tool.name).write_text(f"#!{tmp_path}/link/bin/python\n{tool.read_text()}")
        (venv / "bin" / tool.name).chmod(0o755)

    def install():
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", tmp_path, clone, cwd=tmp_path)
        [wheel] = tmp_path.glob("*.whl")
        pip = [sys.executable, "-m", "pip", "--python", venv / "bin/python"]
        run(*pip, "install", "--no-deps", "--force-reinstall", wheel, cwd=tmp_path)

    install()
    installed = main_job(venv / "bin/nx")
    for source in (clone / "src").rglob("*.py"):
        source.write_text(source.read_text().replace("No active sessions", "Upgraded"))
    install()
    assert "Upgraded" in installed("list").out


def test_pipx_installs_from_git(clone, main_job, tmp_path):
    source = clone.rename(tmp_path / "repository")
    places = {"PIPX_HOME": tmp_path / "pipx", "PIPX_BIN_DIR": tmp_path / "bin", "PIPX_MAN_DIR": tmp_path / "man"}
    run(SCRIPTS / "pipx", "install", f"git+file://{source}", cwd=tmp_path, **places)
    shutil.rmtree(source)
    main_job(tmp_path / "bin/nx")


@pytest.mark.thorough
def test_the_launcher_installs_once_even_when_two_start_together(clone, main_job, tmp_path):
    (clone / ".venv/bin").mkdir(parents=True)  # what an install that was cut short leaves
    link = tmp_path / "nx"
    link.symlink_to(clone / "nx")
    launcher = Program(link, INSTALLER | {"NX_WARM": "0"}, tmp_path)
    outputs = [process.communicate() for process in [launcher.start("--version") for _ in range(2)]]
    assert outputs[0][0] == outputs[1][0] == launcher("--version").out.encode()
    assert sum(err.count(b"Installing") for _, err in outputs) == 1
    assert main_job(link)("list").err == ""


def test_the_collection_tarball_runs_playbooks_without_the_python_package(clone, fleet, tmux, tmp_path):
    env = {"ANSIBLE_COLLECTIONS_PATH": str(tmp_path / "collections"), "ANSIBLE_COLLECTIONS_SCAN_SYS_PATH": "false"}
    galaxy = Program(SCRIPTS / "ansible-galaxy", fleet.env | env, tmp_path)
    galaxy("collection", "build", clone)
    galaxy("collection", "install", "--offline", "--force", *tmp_path.glob("*.tar.gz"))
    (tmp_path / "nx.py").write_text("raise ImportError('the collection must not need nx')\n")
    playbook = Playbooks(fleet.env | env | {"PYTHONPATH": str(tmp_path)}, fleet.inventory, tmp_path)
    started = playbook.run("new", "-vv", nexus_on="n1", nexus_name="api", nexus_command="echo hello")
    assert f"{tmp_path}/collections/" in started.out
    tmux.await_exit("n1/api")
    assert "hello" in playbook("capture", nexus_on="n1", nexus_name="api")["n1"]["sessions"][0]["text"]
