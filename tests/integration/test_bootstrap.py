"""The node role on hosts that lack something. Package managers, sudo and logind are stand-ins here."""

import shutil

import pytest

from tests.support.nodes import System, client_files, conf, forget_nodes

APT = "apt-get -q -y -o DPkg::Lock::Timeout=120 --no-install-recommends install tmux"


@pytest.fixture
def host(fleet, odd_node, tmp_path):
    """host(tmux=False) gives a node's name, and the System behind it."""

    def start(rc="", **settings):
        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        folder.mkdir()
        system = System(fleet, folder, **settings)
        return odd_node(rc=f"{system.rc}\n{rc}", tmux_on_path=False, tmux_on_login_path=False), system

    yield start
    forget_nodes(fleet)


def test_each_package_manager_gets_its_command_and_only_a_system_one_gets_root(nx, host):
    wanted = {
        "apt-get": f"sudo {APT}",
        "dnf": "sudo dnf -y install tmux",
        "apk": "sudo apk add --no-cache tmux",
        "pacman": "sudo pacman -S --noconfirm --needed tmux",
        "zypper": "sudo zypper --non-interactive install tmux",
        "brew": "brew install tmux",
    }
    hosts = {manager: host(tmux=False) for manager in wanted}
    for manager, (_, system) in hosts.items():
        system.package_manager(manager)
        system.sudo()
    out = nx("nodes", "add", *(node for node, _ in hosts.values())).out
    assert {manager: system.calls[-1] for manager, (_, system) in hosts.items()} == wanted
    assert out.count("Installed tmux on") == out.count("Pushed tmux.conf") == len(wanted)


def test_root_needs_no_sudo_and_check_mode_installs_nothing(fleet, playbook, host):
    node, system = host(tmux=False, root=True)
    system.package_manager("apt-get")
    fleet.inventory.write_text(node)
    assert playbook("bootstrap", "--check")[node]["changed"]
    assert (system.calls, conf(fleet, node).parent.exists()) == ([], False)
    playbook("bootstrap")
    assert system.calls == [APT]


def test_a_host_that_cannot_get_a_usable_tmux_says_why_and_is_not_added(nx, fleet, host):
    (rootless, without_sudo), (broken, failing), (unknown, _), (old, aged) = (host(tmux=False) for _ in range(4))
    without_sudo.package_manager("dnf")
    failing.sudo()
    failing.stand_in("dnf", "echo 'No space left on device'; exit 1")
    aged.replace("tmux", "echo tmux 2.9a")
    fleet.configure([])
    before = client_files(fleet)
    errors = nx("nodes", "add", "--json", rootless, broken, unknown, old, code=1).json["errors"]
    said = {error["node"]: error["message"] for error in errors}
    assert "-K, or have `dnf install tmux` run there" in said[rootless]
    assert "dnf failed: No space left on device" in said[broken]
    assert "tmux is missing" in said[unknown]
    assert "3.0 or later is needed" in said[old]
    assert client_files(fleet) == before


@pytest.fixture
def logind_host(host, tmp_path):
    """logind_host(DROP_IN) is a logind session whose settings real systemd-analyze reads from a drop-in file."""
    analyze = shutil.which("systemd-analyze") or pytest.skip("systemd-analyze is not installed")

    def start(drop_in, may_linger=True):
        node, system = host(tmux=True, rc="export XDG_SESSION_ID=7")
        root = system.bin.parent
        (root / "etc/systemd/logind.conf.d").mkdir(parents=True)
        (root / "etc/systemd/logind.conf").write_text("[Login]\nKillUserProcesses=no\n")
        (root / "etc/systemd/logind.conf.d/site.conf").write_text(f"[Login]\n{drop_in}\n")
        system.replace("systemd-analyze", f'exec {analyze} --root={root} "$@"')
        enable = f"touch {root}/lingers" if may_linger else "exit 1"
        show = f"[ -e {root}/lingers ] && echo Linger=yes || echo Linger=no"
        system.replace("loginctl", f'case "$*" in *"enable-linger dev") {enable} ;; show-user*) {show} ;; esac')
        system.stand_in("systemd-run", 'while [ "${1#--}" != "$1" ]; do shift; done; exec "$@"')
        return node, system

    return start


def test_where_logind_kills_lingering_is_turned_on_and_the_server_starts_in_a_scope(nx, logind_host, tmux):
    node, system = logind_host("KillUserProcesses = yes")
    assert "enable-linger dev" in nx("doctor", node, code=1).out
    assert "Turned on lingering" in nx("nodes", "add", node).out
    nx("doctor", node)
    nx("new", f"{node}/first", "sleep 600")
    nx("new", f"{node}/second", "sleep 600")
    assert len([call for call in system.calls if "--user --scope" in call and "start-server" in call]) == 1
    assert tmux.names(node) == ["first", "second"]


def test_where_lingering_is_not_allowed_the_command_is_named_and_no_scope_is_used(nx, logind_host):
    node, system = logind_host("KillUserProcesses=yes", may_linger=False)
    assert "run `sudo loginctl enable-linger dev` there" in nx("nodes", "add", node).err
    nx("new", f"{node}/job", "sleep 600")
    assert system.calls == []


def test_doctor_goes_by_the_effective_logind_setting(nx, logind_host):
    kills = {
        "#KillUserProcesses=yes": False,
        "KillUserProcesses=yes\nKillExcludeUsers=dev\nKillExcludeUsers=ops": False,
        "KillUserProcesses=yes\nKillOnlyUsers=guest": False,
        "KillOnlyUsers=guest dev": True,
    }
    wanted = {logind_host(drop_in)[0]: verdict for drop_in, verdict in kills.items()}
    node, system = logind_host("")
    system.replace("busctl", 'case $5 in KillUserProcesses) echo "b true" ;; *) echo as 0 ;; esac')
    findings = nx("doctor", "--json", "--on", "odd*", code=1).json["findings"]
    found = {each["node"]: each["status"] == "problem" for each in findings if each["check"] == "logout"}
    assert found == {**wanted, node: True}
