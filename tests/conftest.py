"""Fixtures for every test. Each pytest worker has a fleet of its own: `local`, the lived-in n1, the BusyBox n2,
and the bare n3 and n4."""

import contextlib
import dataclasses
import itertools
import json
import os
import socket
import subprocess

import pytest

from tests.support.agents import install_standin, states
from tests.support.client import Nx, Playbooks
from tests.support.fleet import CLOSED_PORT, SCRIPTS, Node, mixed, running
from tests.support.panes import Recorder, Tmux
from tests.support.polling import eventually
from tests.support.streams import Gate, Stream
from tests.support.terminal import Terminal

ENGINES = ("warm", "runner")
serial = itertools.count(1)


def pytest_addoption(parser):
    parser.addoption("--engine", choices=ENGINES, default="warm", help="the engine that nx uses in the tests")


def pytest_configure(config):
    config.addinivalue_line("markers", "both_engines: runs on the warm controller and on ansible-runner")
    config.addinivalue_line("markers", "core: the short subset for other versions of tmux and ansible-core")
    config.addinivalue_line("markers", "thorough: left out in CI, which has 25 minutes")
    config.addinivalue_line("markers", "tooling: needs the tools of the development environment")


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("both_engines"):
        slow = [] if metafunc.definition.get_closest_marker("core") else [pytest.mark.thorough]
        metafunc.parametrize("engine", ["warm", pytest.param("runner", marks=slow)])


@pytest.fixture
def engine(request):
    return request.config.getoption("--engine")


@pytest.fixture(scope="session")
def shared_fleet():
    with running(mixed()) as fleet:
        yield fleet


@pytest.fixture
def fleet(shared_fleet):
    """The fleet with no sessions. Its configuration files are put back after the test."""
    files = (shared_fleet.config, shared_fleet.ssh_config, shared_fleet.inventory)
    saved = {path: path.read_bytes() for path in files}
    yield shared_fleet
    shared_fleet.kill_tmux_servers()
    shared_fleet.forget_jobs()
    shared_fleet.config.with_name("snapshot.json").unlink(missing_ok=True)
    for path, content in saved.items():
        if not path.exists() or path.read_bytes() != content:
            path.write_bytes(content)


@pytest.fixture
def nx(fleet, engine):
    """nx("list", code=0, stdin="") gives a Result."""
    return Nx(SCRIPTS / "nx", fleet.env | ({"NX_WARM": "0"} if engine == "runner" else {}), fleet.home())


@pytest.fixture
def playbook(fleet, tmp_path):
    """playbook("list", nexus_on="n1") gives the module's result for each host."""
    return Playbooks(fleet.env, fleet.inventory, tmp_path)


@pytest.fixture
def tmux(fleet):
    """tmux("n1", "list-sessions") gives the output of plain tmux on that node's nexus server."""
    return Tmux(fleet)


@pytest.fixture
def recorder(tmux, tmp_path):
    """recorder("n1/x") starts a Recorder."""
    return lambda address, **options: Recorder(tmux, address, tmp_path, **options)


@pytest.fixture
def terminal():
    """terminal(nx, "attach", "api") gives a Terminal."""
    with contextlib.ExitStack() as stack:
        yield lambda *args, **options: stack.enter_context(contextlib.closing(Terminal(*args, **options)))


@pytest.fixture
def stream(nx):
    """stream("logs", "-f", "api") gives a Stream."""
    with contextlib.ExitStack() as stack:
        yield lambda *args, **options: stack.enter_context(contextlib.closing(Stream(nx, *args, **options)))


@pytest.fixture
def gate(tmp_path):
    """gate() gives a new Gate."""
    return lambda: Gate(tmp_path / f"gate{next(serial)}")


@pytest.fixture
def odd_node(fleet):
    """odd_node(shell="fish") starts a node with those settings of Node, and gives its name.

    The configured fleet becomes `local` and the odd nodes of this test.
    """
    names = []

    def start(max_startups="200", **settings):
        if (settings.get("sh") or settings.get("dropbear")) and os.getuid():
            pytest.skip("another /bin/sh or ssh server needs root")
        node = dataclasses.replace(Node(f"odd{next(serial)}"), **settings)
        fleet.add(node, max_startups=max_startups)
        names.append(node.name)
        fleet.configure(["local", *names])
        return node.name

    return start


@pytest.fixture
def small_disk(tmp_path):
    """An empty file system of 1 MiB."""
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "none", disk], capture_output=True).returncode:
        pytest.skip("mounting a file system needs root")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.fixture
def refusing_node(fleet):
    """The name of a node that refuses connections. The configured fleet becomes local, n1 and that."""
    fleet.alias("down", CLOSED_PORT)
    fleet.configure(["local", "n1", "down"])
    return "down"


@pytest.fixture
def silent_node(fleet):
    """The listening socket of the node `silent`, which takes connections and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(20)
        fleet.alias("silent", listener.getsockname()[1])
        yield listener


@pytest.fixture
def agent(nx, fleet, tmp_path):
    """agent("n1/a") starts one and gives a function that returns the prompts it has taken."""

    def start(address, *options, state="idle"):
        install_standin(fleet, address.split("/")[0])
        log = tmp_path / address.replace("/", "-")
        log.touch()
        nx("new", "--agent", "claude", "--env", f"STANDIN_LOG={log}", "--env", "STANDIN_TURN=0.05", *options, address)
        eventually(lambda: states(nx).get(address), state)
        return lambda: [json.loads(line)["prompt"] for line in log.read_text().splitlines()]

    return start
