import pytest

from tests.support.polling import eventually
from tests.support.programs import write_script

HERE_AND_REMOTE = pytest.mark.parametrize("node", ["local", "n1"])


@pytest.mark.core
@pytest.mark.both_engines
@HERE_AND_REMOTE
def test_a_shell_line_runs_detached(nx, tmux, node):
    assert nx("new", "--on", node, "api", "echo $((6 * 7)); sleep 600").out == f"Created session {node}/api\n"
    tmux.await_text(f"{node}/api", "42")
    assert tmux.clients(node) == []


@pytest.mark.core
@HERE_AND_REMOTE
def test_output_and_status_outlive_an_instant_exit(nx, tmux, node):
    nx("new", "--on", node, "job", "echo last words; exit 7")
    tmux.await_exit(f"{node}/job")
    eventually(lambda: nx.sessions("--on", node)[f"{node}/job"]["exit_code"], 7)
    assert nx("peek", f"{node}/job").out == "last words\n"


def test_last_output_is_kept_when_many_jobs_end_at_once(nx, tmux, tmp_path):
    addresses = [f"local/job{number}" for number in range(12)]
    for address in addresses:
        nx.within(tmp_path)("new", address.removeprefix("local/"), "until [ -e go ]; do sleep 0.02; done; seq 30000")
    (tmp_path / "go").touch()
    for address in addresses:
        tmux.await_exit(address)
    assert [address for address in addresses if "30000" not in tmux.screen(address)] == []


def test_with_no_arguments_a_shell_starts_here_under_the_directory_name(nx, tmux, tmp_path):
    (tmp_path / "shop").mkdir()
    assert nx.within(tmp_path / "shop")("new").out == "Created session local/shop\n"
    nx("send", "shop", 'echo "in $PWD"')
    tmux.await_text("local/shop", f"in {tmp_path}/shop")


def test_a_remote_session_starts_in_the_home_of_the_node(nx, tmux, fleet, tmp_path):
    nx.within(tmp_path)("new", "--on", "n1", "api", "pwd")
    tmux.await_text("n1/api", str(fleet.home("n1")))


def test_a_tilde_is_the_home_of_the_node(nx, tmux, fleet):
    (fleet.home("n1") / "app").mkdir(exist_ok=True)
    nx("new", "--on", "n1", "--dir", "~/app", "api", "pwd")
    tmux.await_text("n1/api", f"{fleet.home('n1')}/app")


@HERE_AND_REMOTE
def test_a_missing_directory_is_an_error(nx, tmux, node):
    assert "/no/such" in nx("new", "--on", node, "--dir", "/no/such", "api", code=1).err
    assert tmux.names(node) == []


def test_a_tilde_that_the_calling_shell_expanded_gets_a_hint(nx, fleet):
    assert "~/missing" in nx("new", "--on", "n1", "--dir", fleet.home() / "missing", "api", code=1).err


@pytest.mark.core
def test_a_duplicate_is_refused(nx, tmux):
    tmux.start("local/api")
    pid = tmux.show("local/api", "#{pane_pid}")
    assert nx("new", "api", "top", code=1).err == "Error: Session 'api' already exists on local.\n"
    assert tmux.show("local/api", "#{pane_pid}") == pid


@pytest.mark.parametrize(("name", "instead"), [("app_3.1.9", "app_3_1_9"), ("job:a:1", "job_a_1")])
def test_a_name_that_tmux_would_alter_is_refused_with_one_that_works(nx, tmux, name, instead):
    assert instead in nx("new", name, code=2).err.replace("-", "_")
    assert tmux.names("local") == []


def test_options_after_the_name_belong_to_the_command(nx, tmux):
    nx("new", "api", "--", "printf", "<%s>", "--on", "n1", "--", "-d")
    tmux.await_text("local/api", "<--on><n1><--><-d>")


def test_a_command_that_begins_with_a_dash_is_an_error(nx, tmux):
    assert "--on" in nx("new", "api", "--on", "n1", code=2).err
    assert tmux.names("local") == tmux.names("n1") == []


@pytest.mark.core
def test_variables_are_set_or_passed_on_for_that_session_alone(nx, tmux):
    nx.with_env(PASSED="mine")("new", "--on", "n1", "--env", "SET=a=b", "--env", "PASSED", "a", 'echo "<$SET $PASSED>"')
    nx("new", "--on", "n1", "b", 'echo "<$SET $PASSED>"')
    tmux.await_text("n1/a", "<a=b mine>")
    tmux.await_text("n1/b", "< >")


@pytest.mark.core
def test_a_20_kb_command_runs_and_leaves_no_buffer(nx, tmux):
    nx("new", "--on", "n1", "big", f"printf %s {'x' * 20_000} | wc -c")
    eventually(lambda: nx("peek", "n1/big").out.strip(), "20000")
    assert tmux("n1", "list-buffers") == ""


def test_a_command_on_the_login_path_is_found(nx, tmux, fleet):
    write_script(fleet.home("n1") / ".local/bin/own-tool", "echo found it")
    nx("new", "--on", "n1", "line", "own-tool")
    nx("new", "--on", "n1", "argv", "own-tool", "x")
    tmux.await_text("n1/line", "found it")
    tmux.await_text("n1/argv", "found it")


@pytest.mark.parametrize(("nodes", "on_local"), [(["n1", "n2"], []), (["local", "n1", "n2"], ["api"])])
def test_all_includes_local_only_where_the_configuration_names_it(nx, tmux, fleet, nodes, on_local):
    fleet.configure(nodes)
    nx("new", "--on", "all", "api", "sleep 600")
    assert [tmux.names(node) for node in ("local", "n1", "n2")] == [on_local, ["api"], ["api"]]


@pytest.mark.core
def test_a_server_that_another_tool_started_gets_our_options_on_new_sessions(nx, tmux):
    tmux.start("n1/theirs")
    nx("new", "--on", "n1", "ours", "exit 5")
    tmux.await_exit("n1/ours")
    assert tmux.show("n1/ours", "#{history_limit}") == "100000"
    assert set(nx.sessions()) == {"n1/theirs", "n1/ours"}


@pytest.mark.core
def test_a_hostile_tmux_conf_breaks_nothing(nx, tmux, fleet, odd_node):
    node = odd_node()
    options = ["remain-on-exit off", "history-limit 5", "base-index 1", "pane-base-index 1", "destroy-unattached on"]
    options += ["exit-unattached on", "default-command false", "default-shell /bin/false"]
    lines = [*(f"set -g {option}" for option in options), "new-session -d -s stray", "not a command"]
    (fleet.home(node) / ".tmux.conf").write_text("\n".join(lines) + "\n")
    nx("new", "--on", node, "job", "seq 200; exit 2")
    tmux.await_exit(f"{node}/job")
    assert nx("logs", f"{node}/job").out.split() == [str(number) for number in range(1, 201)]
    eventually(lambda: nx.sessions()[f"{node}/job"]["exit_code"], 2)


def test_a_tmux_that_says_it_is_3_0_gets_its_commands_from_a_file_that_is_removed(nx, fleet, tmux, tmp_path):
    refusing = f'case "$*" in -V) echo "tmux 3.0a" ;; *"source-file -") exit 1 ;; *) exec {fleet.tmux} "$@" ;; esac'
    fleet.configure(["n1"], f'[hosts.n1]\ntmux = "{write_script(tmp_path / "tmux", refusing)}"')
    nx("new", "--env", "A=b", "n1/x", "echo got $A; cat")
    tmux.await_text("n1/x", "got b")
    assert list((fleet.root / "tmp").glob("tmp.*")) == []
