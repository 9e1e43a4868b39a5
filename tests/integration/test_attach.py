import shlex

import pytest

from tests.support.client import Program
from tests.support.polling import eventually

HERE_AND_REMOTE = pytest.mark.parametrize("node", ["local", "n1"])
DETACH = "\x02d"


@pytest.mark.core
@pytest.mark.both_engines
@HERE_AND_REMOTE
def test_a_bare_terminal_attaches_types_and_detaches(nx, tmux, recorder, terminal, node):
    pane = recorder(f"{node}/api")
    screen = terminal(nx, "attach", f"{node}/api")
    screen.expect("recording")
    screen.type("hello")
    eventually(pane.file.read_bytes, b"hello")
    assert nx.sessions("--on", node)[f"{node}/api"]["attached"]
    tmux(node, "detach-client", "-s", "=api")
    assert screen.finish() == 0
    assert tmux.names(node) == ["api"]


@pytest.fixture
def inside(nx, tmux, fleet, terminal):
    """inside(socket, *args) runs nx in a pane of the attached session `outer` on that local server."""

    def run(socket, *args):
        line = shlex.join(["env", f"NX_WARM={nx.env.get('NX_WARM', 1)}", str(nx.path), *args])
        tmux.start("local/outer", f"echo ready; read go; {line}; echo status $?; sleep 600", socket=socket)
        screen = terminal(Program(fleet.tmux, fleet.env, fleet.home()), "-L", socket, "attach", "-t", "=outer")
        screen.expect("ready")
        screen.type("\n")
        return screen

    return run


def windows_of_outer(tmux, socket):
    return len(tmux("local", "list-windows", "-t", "=outer", socket=socket).splitlines())


@pytest.mark.core
def test_inside_the_nexus_server_a_local_session_is_switched_to(tmux, recorder, inside):
    recorder("local/api")
    inside("nexus", "attach", "local/api").expect("recording")
    assert tmux.clients("local") == ["api"]
    assert windows_of_outer(tmux, "nexus") == 1


@pytest.mark.core
@pytest.mark.parametrize(("socket", "node"), [("nexus", "n1"), ("personal", "n1"), ("personal", "local")])
def test_inside_tmux_any_other_session_opens_in_a_new_window(tmux, recorder, inside, socket, node):
    recorder(f"{node}/api")
    inside(socket, "attach", f"{node}/api").expect("recording")
    assert tmux.clients(node) == ["api"]
    assert windows_of_outer(tmux, socket) == 2


@HERE_AND_REMOTE
def test_read_only_types_nothing(nx, tmux, recorder, terminal, node):
    pane = recorder(f"{node}/api")
    tmux(node, "set", "-g", "assume-paste-time", "0")  # or keys typed this fast are not taken as bindings
    screen = terminal(nx, "a", "--read-only", f"{node}/api")
    screen.expect("recording")
    screen.type(f"hello{DETACH}")
    assert screen.finish() == 0
    assert pane.take() == b""


def test_with_no_name_the_picker_chooses(nx, tmux, recorder, terminal):
    tmux.start("n1/api")
    recorder("n2/db")
    terminal(nx.with_env(FZF_DEFAULT_OPTS="--query n2/db --select-1"), "attach").expect("recording")
    eventually(lambda: tmux.clients("n2"), ["db"])


def test_new_can_attach(nx, tmux, terminal):
    terminal(nx, "new", "--on", "n1", "--attach", "api", "echo $((6 * 7))up; sleep 600").expect("42up")
    assert tmux.clients("n1") == ["api"]


@HERE_AND_REMOTE
@pytest.mark.parametrize(("term", "used"), [("xterm-nosuch", "xterm-256color"), ("vt100", "vt100")])
def test_only_an_unknown_terminal_type_is_replaced(nx, tmux, recorder, terminal, node, term, used):
    recorder(f"{node}/api")
    screen = terminal(nx.with_env(TERM=term), "attach", f"{node}/api")
    screen.expect("recording")
    assert tmux(node, "list-clients", "-F", "#{client_termname}") == used
    assert ("xterm-256color" in screen.output) == (term != used)


def test_host_variables_hold(nx, tmux, fleet, terminal, tmp_path):
    inventory = tmp_path / "hosts.ini"
    inventory.write_text(f"box ansible_host=127.0.0.1 ansible_port={fleet.ports['n2']} nexus_socket=other\n")
    tmux.start("n2/api", "echo on the other socket; sleep 600", socket="other")
    terminal(nx, "attach", "-i", inventory, "box/api").expect("on the other socket")
