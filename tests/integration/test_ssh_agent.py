"""A forwarded SSH agent inside a session."""

import subprocess

import pytest

from tests.support.polling import eventually


@pytest.fixture
def with_agent(nx, fleet):
    """nx, with an agent that holds one key, whose comment is `the-key`."""
    socket, key = fleet.root / "agent", fleet.root / "agent-key"
    for path in (socket, key):
        path.unlink(missing_ok=True)
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "the-key", "-f", key], check=True)
    with subprocess.Popen(["ssh-agent", "-D", "-a", socket], stdout=subprocess.DEVNULL) as agent:
        try:
            eventually(socket.exists)
            client = nx.with_env(SSH_AUTH_SOCK=socket)
            subprocess.run(["ssh-add", "-q", key], env=client.env, check=True)
            yield client
        finally:
            agent.terminate()


def keys(nx, tmux, address):
    nx("send", address, "ssh-add -l; echo status=$?.")
    eventually(lambda: any(f"status={code}." in tmux.screen(address) for code in range(3)))
    return tmux.screen(address)


@pytest.mark.core
@pytest.mark.parametrize("long_home", [False, True])
def test_an_old_pane_reaches_the_agent_of_a_later_attach(with_agent, fleet, odd_node, tmux, terminal, long_home):
    nx, rc = with_agent, f'export HOME="$HOME/{"h" * 80}"; mkdir -p "$HOME"' * long_home
    node = odd_node(ssh_options="ForwardAgent yes", rc=rc)
    nx("new", f"{node}/shell", "sh")
    fleet.close_ssh_masters()
    nx("list")
    terminal(nx, "attach", f"{node}/shell")
    eventually(lambda: tmux.clients(node), ["shell"])
    assert "the-key" in keys(nx, tmux, f"{node}/shell")


def test_nx_never_turns_forwarding_on(with_agent, tmux, terminal):
    with_agent("new", "n1/shell", "sh")
    terminal(with_agent, "attach", "n1/shell")
    eventually(lambda: tmux.clients("n1"), ["shell"])
    assert "status=2." in keys(with_agent, tmux, "n1/shell")
