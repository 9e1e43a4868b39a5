import pytest

from tests.support.client import Program
from tests.support.fleet import SCRIPTS
from tests.support.polling import eventually


@pytest.fixture
def inventory(tmp_path):
    path = tmp_path / "hosts.yml"
    path.write_text("gpu:\n  hosts:\n    box:\n      ansible_host: n2\n")
    return path


@pytest.mark.both_engines
def test_with_no_configuration_local_is_the_fleet(nx, tmux, fleet):
    fleet.config.unlink()
    tmux.start("n1/unseen")
    nx("new", "hello", "sleep 600")
    assert list(nx.sessions()) == ["local/hello"]


def test_an_inventory_option_or_variable_replaces_the_fleet(nx, tmux, inventory):
    tmux.start("local/api")
    tmux.start("n2/api")
    assert list(nx.sessions("-i", inventory)) == ["box/api"]
    assert list(nx.with_env(NX_INVENTORY=inventory).sessions()) == ["box/api"]


@pytest.mark.both_engines
def test_a_missing_inventory_is_an_error(nx):
    assert "/no/such.yml" in nx("list", "-i", "/no/such.yml", code=2).err


def test_a_configured_inventory_joins_the_fleet(nx, tmux, fleet, inventory):
    fleet.configure(["n1"], 'inventory = "$OPS/hosts.yml"')
    for node in ("local", "n1", "n2"):
        tmux.start(f"{node}/api")
    client = nx.with_env(OPS=inventory.parent)
    assert set(client.sessions()) == {"local/api", "n1/api", "box/api"}
    assert list(client.sessions("--on", "gpu")) == ["box/api"]


def test_groups_are_patterns(nx, tmux, fleet):
    fleet.configure(["n1", "n2", "n3"], '[groups]\ngpu = ["n1", "n3"]')
    nx("new", "--on", "gpu", "api", "sleep 600")
    assert [tmux.names(node) for node in ("n1", "n2", "n3")] == [["api"], [], ["api"]]


def test_a_pattern_that_matches_nothing_is_an_error(nx):
    result = nx("list", "--on", "gpus", code=None)
    assert result.code in (2, 3)
    assert "gpus" in result.err


def test_default_node_and_command_hold_and_variables_expand_on_the_node(nx, tmux, fleet):
    fleet.configure(["n2"], 'default_node = "n2"\ndefault_cmd = "echo $HOME"')
    assert nx("new", "api").out == "Created session n2/api\n"
    tmux.await_text("n2/api", str(fleet.home("n2")))


@pytest.mark.core
def test_auto_reap_removes_a_clean_exit_alone(nx, tmux, fleet):
    fleet.configure(["n1"], "auto_reap_clean_exit = true")
    nx("new", "--on", "n1", "bad", "exit 1")
    made = nx("new", "--on", "n1", "good", "exit 0")
    assert (made.out + made.err) != "Created session n1/good\n"
    tmux.await_exit("n1/bad")
    eventually(lambda: tmux.names("n1"), ["bad"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('default_nod = "local"', "default_node"),
        ('nodes = ["n1"', "fleet.toml"),
        ("nodes = 3", "nodes"),
        ("max_concurrent_ssh = 0", "max_concurrent_ssh"),
        ('connect_timeout = "soon"', "connect_timeout"),
    ],
)
def test_a_bad_configuration_names_the_cause(nx, fleet, content, cause):
    fleet.config.write_text(content)
    assert cause in nx("list", code=2).err


def test_a_file_saved_on_windows_is_read_from_xdg_config_home(nx, tmux, tmp_path):
    (tmp_path / "nexus").mkdir()
    (tmp_path / "nexus/fleet.toml").write_bytes(b'\xef\xbb\xbfnodes = ["n2"] \r\n\r\n')
    tmux.start("n1/api")
    tmux.start("n2/api")
    assert list(nx.with_env(XDG_CONFIG_HOME=tmp_path).sessions()) == ["n2/api"]


@pytest.mark.both_engines
def test_an_ansible_cfg_is_read_only_when_it_is_named(nx, fleet, tmp_path):
    fleet.configure(["local"])
    log = tmp_path / "ansible.log"
    (tmp_path / "ansible.cfg").write_text(f"[defaults]\nlog_path = {log}\n")
    nx("controller", "stop")
    nx.within(tmp_path)("list")
    assert not log.exists()
    nx.with_env(ANSIBLE_CONFIG=tmp_path / "ansible.cfg")("list")
    assert log.exists()


@pytest.mark.both_engines
def test_vaulted_host_variables_hold(nx, tmux, tmp_path):
    (tmp_path / "hosts.ini").write_text("box\n")
    (tmp_path / "password").write_text("for the test\n")
    (tmp_path / "host_vars").mkdir()
    (tmp_path / "host_vars/box.yml").write_text("ansible_host: n3\n")
    client = nx.with_env(ANSIBLE_VAULT_PASSWORD_FILE=tmp_path / "password")
    Program(SCRIPTS / "ansible-vault", client.env, tmp_path)("encrypt", "host_vars/box.yml")
    tmux.start("n3/api")
    assert list(client.sessions("-i", tmp_path / "hosts.ini")) == ["box/api"]


@pytest.mark.parametrize("first_line", ["n1", "[web]\r\nn1"])
def test_an_ini_inventory_with_a_byte_order_mark_is_refused_and_not_misread(nx, fleet, tmp_path, first_line):
    hosts = tmp_path / "hosts"
    hosts.write_text(f"{first_line}\r\n", encoding="utf-8-sig")
    fleet.configure([], f'inventory = "{hosts}"')
    for options in ([], ["-i", hosts]):
        assert "byte order mark" in nx("list", *options, code=2).err
