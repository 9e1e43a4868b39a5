"""A host's variables concern that host alone, whichever way its task is run."""

import json
import os
import pwd

import pytest

from tests.support.client import Playbooks
from tests.support.polling import eventually
from tests.support.programs import write_script

ME = pwd.getpwuid(os.getuid()).pw_name


@pytest.fixture(params=["nx", "nx on the runner", "playbook", "playbook, fanned out"])
def start(request, nx, playbook, fleet):
    """start({"n1": {…}}) starts `api` on those hosts with those variables, and gives what was printed."""

    def run(hosts, command="", fails=False):
        inventory = playbook.scratch / "hosts.yml"
        inventory.write_text(json.dumps({"all": {"hosts": hosts}}))
        if request.param.startswith("nx"):
            client = nx.with_env(NX_WARM=int(request.param == "nx"))
            result = client("-i", inventory, "new", "--on", "all", "api", *[command] * bool(command), code=None)
        else:
            given = {"nexus_command": command} if command else {}
            given |= {"nexus_on": "all", "nexus_name": "api", "nexus_fan_out": "fanned" in request.param}
            result = Playbooks(fleet.env, inventory, playbook.scratch).run("new", code=None, **given)
        assert bool(result.code) == fails, result
        return result.out + result.err

    return run


@pytest.mark.core
def test_each_host_has_its_own_directory_and_default_command(start, tmux, fleet):
    first = {"nexus_directory": "/usr", "nexus_default_command": "echo first in $PWD; cat"}
    start({"n1": first, "n2": {"nexus_default_command": "echo second in $PWD; cat"}, "n3": {}})
    tmux.await_text("n1/api", "first in /usr")
    tmux.await_text("n2/api", f"second in {fleet.home('n2')}")
    eventually(lambda: tmux.show("n3/api", "#{pane_current_command} #{pane_current_path}"), f"bash {fleet.home('n3')}")


@pytest.mark.both_engines
@pytest.mark.parametrize("variable", ["nexus_directory", "nexus_socket", "ansible_user", "ansible_port"])
@pytest.mark.parametrize("broken", ["n1", "n2"])
def test_an_undefined_variable_fails_its_host_alone(nx, tmux, fleet, variable, broken):
    fleet.inventory.write_text(f'n1\nn2\n{broken} {variable}="{{{{ nowhere }}}}"')
    assert "nowhere" in nx("-i", fleet.inventory, "new", "--on", "n1,n2", "api", "cat", code=2).err
    assert {node: tmux.names(node) for node in ("n1", "n2")} == {"n1": ["api"], "n2": ["api"], broken: []}


def test_no_host_variable_fills_in_an_argument_of_nx(nx, tmux, fleet):
    fleet.configure(["n1", "n2"], '[hosts.n1]\nnexus_status = "exited"\nnexus_name = "other"\nnexus_force = true')
    tmux.start("n1/api")
    tmux.start("n2/api")
    assert list(nx.sessions()) == ["n1/api", "n2/api"]
    nx("restart", "n1/api", code=1)


def test_becoming_the_login_user_needs_no_sudo(start, tmux):
    become = {"ansible_become": True, "ansible_become_user": ME, "ansible_become_exe": "/no/sudo"}
    start({"n1": {**become, "ansible_user": ME}, "local": {**become, "ansible_connection": "local"}}, "cat")
    assert tmux.names("n1") == tmux.names("local") == ["api"]


@pytest.mark.skipif(os.getuid() != 0, reason="only root can become another user without a password")
def test_become_holds_for_its_host_alone(start, nx, tmux, fleet, odd_node):
    node = odd_node()
    fleet.tmux_tmpdir(node).chmod(0o1777)
    become = {"ansible_become": True, "ansible_become_user": "nobody", "ansible_become_method": "su"}
    become |= {"ansible_become_flags": "-m", "nexus_tmux": str(fleet.tmux), "nexus_directory": "/"}
    start({node: become, "n1": {}}, "cat")
    owners = [path.parent.name for path in fleet.tmux_tmpdir(node).glob("tmux-*/nexus")]
    assert (owners, tmux.names("n1")) == ([f"tmux-{pwd.getpwnam('nobody').pw_uid}"], ["api"])


def test_a_become_password_works_on_this_machine(start, tmux, tmp_path):
    # Real sudo asks only a user who has a password on this system.
    ask = 'while [ "$1" != -p ]; do shift; done; printf %s "$2" >&2; read -r word; [ "$word" = right ] || exit 1'
    sudo = write_script(tmp_path / "sudo", f'{ask}\nshift 4; exec "$@"')
    become = {"ansible_become": True, "ansible_become_user": "other", "ansible_become_exe": str(sudo)}
    start({"local": {**become, "ansible_become_password": "right", "ansible_connection": "local"}}, "cat")
    assert tmux.names("local") == ["api"]


def test_a_connection_with_no_stdin_is_named_as_the_cause(start, playbook, fleet):
    plugin = fleet.home() / ".ansible/plugins/connection/no_stdin.py"
    plugin.parent.mkdir(parents=True, exist_ok=True)
    plugin.write_text(
        "from ansible.plugins.connection import ConnectionBase\n"
        "class Connection(ConnectionBase):\n"
        "    transport = 'no_stdin'\n"
        "    _connect = put_file = fetch_file = close = exec_command = lambda *_, **__: None\n"
    )
    assert "cannot give a command its stdin" in start({"n1": {"ansible_connection": "no_stdin"}}, "cat", fails=True)


@pytest.mark.core
@pytest.mark.parametrize("fan_out", [False, True])
def test_the_environment_keyword_reaches_the_node(playbook, fleet, tmux, tmp_path, fan_out):
    task = {"nexus.fleet.session": {"name": "api", "command": "cat"}, "run_once": fan_out}
    task["environment"] = {"MINE": "it's {{ inventory_hostname }}"}
    play = {"hosts": "n1,n2", "gather_facts": False, "environment": {"MINE": "no", "PLAYS": "$x"}, "tasks": [task]}
    (tmp_path / "play.yml").write_text(json.dumps([play]))
    playbook.run(tmp_path / "play.yml", nexus_fan_out=fan_out)
    for node in ("n1", "n2"):
        assert {f"MINE=it's {node}", "PLAYS=$x"} <= set(tmux(node, "show-environment", "-g").splitlines())


@pytest.mark.parametrize("is_named", [False, True])
@pytest.mark.parametrize(
    "words",
    [["kill", "*o"], ["kill", "*/*o"], ["kill", "--on", "all", "*o"], ["gc"], ["gc", "--on", "all"], ["gc", "*o"]],
    ids=" ".join,
)
def test_a_pattern_reaches_this_machine_only_if_the_configuration_names_it(nx, tmux, fleet, words, is_named):
    fleet.configure(["n1", "local"] if is_named else ["n1"])
    for node in ("local", "n1"):
        tmux.exited(f"{node}/foo")
    nx(words[0], "-y", *words[1:])
    assert (tmux.names("n1"), tmux.names("local")) == ([], [] if is_named else ["foo"])
