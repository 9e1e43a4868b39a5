"""nx apply, and its playbook."""

# ruff: noqa: F811 - the fixtures are imported
import json
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.fleet import SCRIPTS
from tests.support.inputs import inputs
from tests.support.polling import eventually
from tests.support.processes import alive
from tests.support.programs import write_script
from tests.support.streams import Stream
from tests.support.workspaces import await_content, no_snapshots, one_pane, workspace  # noqa: F401

SHAPE = (
    "#{session_name} #{session_path} #{window_index} #{?automatic-rename,,#{window_name}} #{window_active}"
    " #{pane_index} #{pane_active} #{pane_left},#{pane_top} #{pane_width}x#{pane_height} #{pane_current_path}"
)


def panes(tmux, node, template="#{pane_id} #{pane_pid}"):
    return tmux(node, "list-panes", "-a", "-F", template).splitlines()


@pytest.mark.core
@pytest.mark.both_engines
def test_sessions_go_to_their_nodes_and_a_second_apply_changes_nothing(nx, tmux, workspace, tmp_path):
    job = f"echo '{{{{ 7 * 7 }}}} $HOME #{{pid}};' $WHO >>{tmp_path}/out"
    file = workspace(
        sessions=[one_pane("a #1", job, nodes="n1", environment={"WHO": "a b"}), one_pane("b", nodes="n*,!n1,!n4")]
    )
    assert nx("apply", file).out.splitlines() == [f"Created session {each}" for each in ("n1/a #1", "n2/b", "n3/b")]
    await_content(tmp_path / "out", "{{ 7 * 7 }} $HOME #{pid}; a b\n")
    before = panes(tmux, "n1")
    assert nx("apply", file, "--json").json["changed"] is False
    assert panes(tmux, "n1") == before


def test_check_shows_the_difference_and_makes_nothing(nx, tmux, workspace):
    out = nx("apply", workspace(**one_pane("api")), "--on", "n1", "--check", "--diff").out
    assert "Would create session n1/api" in out
    assert "+ n1/api:   window #1 has 1 pane" in out
    assert tmux.names("n1") == []


def test_all_leaves_out_a_local_machine_that_nobody_named(nx, fleet, workspace):
    fleet.configure(["n1"])
    nx("apply", workspace(**one_pane("api", nodes="all")))
    assert list(nx.sessions()) == ["n1/api"]


@pytest.mark.core
def test_what_is_missing_is_added_and_what_differs_is_only_reported(nx, tmux, workspace, tmp_path):
    first, second = (f"echo {word} >>{tmp_path}/out" for word in ("first", "second"))
    windows = [{"window_name": "one", "panes": [first]}, {"window_name": "two", "panes": ["true"]}]
    nx("apply", workspace(session_name="api", nodes="n1", windows=windows))
    await_content(tmp_path / "out", "first\n")
    before = panes(tmux, "n1")
    windows = [{"window_name": "one", "panes": [second, first]}, {"window_name": "two", "panes": ["false"]}, {}]
    out = nx("apply", workspace(session_name="api", nodes="n1", windows=windows)).out
    assert "Added 1 pane in window one to n1/api" in out
    assert "n1/api differs: pane 0 of window two was made with other commands" in out
    await_content(tmp_path / "out", "first\nsecond\n")
    assert set(before) < set(panes(tmux, "n1"))
    assert tmux.show("n1/api", "#{session_windows} #{window_name} #{pane_index}") == "3 one 0"


def test_prune_ends_only_what_this_workspace_made_and_lists_it_first(nx, tmux, workspace, terminal):
    tmux.start("n1/by-hand")
    nx("apply", workspace(name="other", nodes="n1", sessions=[one_pane("others")]))
    nx("apply", workspace(name="mine", nodes="n1,n2", sessions=[one_pane("kept"), one_pane("old")]))
    file = workspace(name="mine", nodes="n1", sessions=[one_pane("kept"), one_pane("by-hand")])
    assert "n1/old differs: the session is not in the file" in nx("apply", file).out
    asked = terminal(nx, "apply", file, "--prune")
    asked.expect("To prune: n1/old, n2/kept, n2/old")
    asked.type("n\n")
    assert (asked.finish(), len(nx.sessions())) == (0, 6)
    assert "--yes" in nx("apply", file, "--prune", code=4).err
    assert len(nx.sessions()) == 6
    assert "Pruned n1/old" in nx("apply", file, "--prune", "--yes").out
    assert sorted(nx.sessions()) == ["n1/by-hand", "n1/kept", "n1/others"]


def test_prune_ends_only_what_it_has_listed_and_all_of_that(nx, tmux, workspace, terminal, tmp_path):
    stubborn = f"sh -c 'echo $$ >{tmp_path}/pid; exec nohup sleep 900 >/dev/null'"
    nx("apply", workspace(name="mine", nodes="n1", sessions=[one_pane("kept"), one_pane("old", stubborn)]))
    pid = int(eventually(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text()))
    asked = terminal(nx, "apply", workspace(name="mine", nodes="n1", sessions=[one_pane("kept")]), "--prune")
    asked.expect("End them?")
    nx("apply", workspace(name="mine", nodes="n1", sessions=[one_pane("later")]))
    asked.type("y\n")
    assert (asked.finish(), tmux.names("n1"), alive(pid)) == (0, ["kept", "later"], False)


@pytest.mark.core
def test_after_a_restore_apply_runs_the_service_that_was_running(nx, fleet, tmux, workspace, tmp_path):
    (tmp_path / "sub").mkdir()
    windows = [{"panes": ["cd sub && echo up >>../out && sleep 600", f"echo once >>{tmp_path}/once"]}]
    file = workspace(session_name="api", nodes="n1", start_directory=str(tmp_path), windows=windows)
    nx("apply", file)
    eventually(lambda: panes(tmux, "n1", "#{pane_current_command}"), ["sleep", "bash"])
    await_content(tmp_path / "once", "once\n")
    for _ in range(2):
        nx("snapshot")
        fleet.kill_tmux_servers()
        nx("restore")
        eventually(lambda: "sleep 600" in tmux("n1", "capture-pane", "-p", "-t", "=api:.0"))
    assert "Would run the commands of pane 0" in nx("apply", "--check", file).out
    assert "Ran the commands of pane 0" in nx("apply", file).out
    await_content(tmp_path / "out", "up\nup\n")
    assert (nx("apply", file, "--json").json["changed"], (tmp_path / "once").read_text()) == (False, "once\n")


@pytest.mark.both_engines
def test_an_apply_that_was_interrupted_while_a_shell_started_is_finished_by_the_next(nx, tmux, workspace, tmp_path):
    slow = write_script(tmp_path / "shell/bash", f"while [ ! -e {tmp_path}/quick ]; do sleep 0.05; done; exec bash")
    file = workspace(**one_pane("api", f"echo x >>{tmp_path}/out; sleep 600"))
    first = Stream(nx.with_env(SHELL=slow), "apply", file)
    eventually(lambda: tmux.names("local"), ["api"])
    first.interrupt()
    (tmp_path / "quick").touch()
    eventually(lambda: tmux.screen("local/api").strip())
    nx("apply", file)
    await_content(tmp_path / "out", "x\n")


@pytest.mark.core
def test_restart_runs_a_panes_commands_again_and_apply_tells_of_a_crash(nx, tmux, workspace, gate, tmp_path):
    crash = gate()
    file = workspace(**one_pane("api", f"sh -c 'echo up >>{tmp_path}/out; {crash}'", nodes="n1"))
    nx("apply", file)
    await_content(tmp_path / "out", "up\n")
    nx("restart", "--force", "n1/api")
    await_content(tmp_path / "out", "up\nup\n")
    assert nx("apply", file).out == "n1/api is up to date\n"
    crash.open()
    eventually(lambda: "back at its prompt" in nx("apply", file).out)


@pytest.mark.core
@pytest.mark.parametrize(
    "more",
    [[{"window_name": "a"}, {"window_name": "b", "panes": ["{}"]}], [{"window_name": "a", "panes": [None, "{}"]}]],
)
def test_three_applies_at_once_add_a_window_or_a_pane_once(nx, fleet, tmux, workspace, odd_node, tmp_path, more):
    # Each waits before its change until all three have read.
    node, arrivals = odd_node(), tmp_path / "arrivals"
    nx("apply", workspace(session_name="api", nodes=node, windows=[{"window_name": "a"}]))
    meet = f"echo >>{arrivals}; while [ $(wc -l <{arrivals}) -lt 3 ]; do sleep 0.01; done"
    slow = write_script(tmp_path / "tmux", f'case $* in *source-file*) {meet} ;; esac; exec {fleet.tmux} "$@"')
    fleet.configure([node], f'[hosts.{node}]\ntmux = "{slow}"')
    windows = json.loads(json.dumps(more).replace("{}", f"echo x >>{tmp_path}/out; sleep 600"))
    file = workspace(session_name="api", nodes=node, windows=windows)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: nx("apply", file), range(3)))
    eventually(lambda: sorted(panes(tmux, node, "#{pane_current_command}")), ["bash", "sleep"])
    assert (tmp_path / "out").read_text() == "x\n"


@pytest.mark.parametrize("shell", ["bash", "dash", "fish"])
def test_long_commands_run_whole_and_once_in_a_shell_that_is_slow_and_drops_typeahead(
    nx, fleet, odd_node, workspace, tmp_path, shell
):
    node = odd_node(
        shell=shell,
        rc="[ ! -t 0 ] || { printf loading; sleep 2; timeout --foreground 0.1 cat >/dev/null; echo; }"
        * (shell == "bash"),
    )
    commands = [f"echo {letter * 6000} >>{tmp_path}/out" for letter in "ab"]
    nx("apply", workspace(**one_pane("api", ["sleep 0.2", *commands, f"echo end >>{tmp_path}/out"])), "--on", node)
    await_content(tmp_path / "out", f"{'a' * 6000}\n{'b' * 6000}\nend\n")


def test_twenty_panes_take_two_round_trips_and_each_command_runs_once(
    playbook, fleet, tmux, odd_node, workspace, tmp_path
):
    node = odd_node(rc=f"if [ -t 0 ]; then sleep 1; else echo >>{tmp_path}/trips; fi")
    jobs = [f"echo $TMUX_PANE {number} >>{tmp_path}/out" for number in range(20)]
    file = workspace(session_name="api", windows=[{"layout": "tiled", "panes": jobs}])
    fleet.inventory.write_text(node)
    playbook("apply", nexus_file=str(file), nexus_on=node)  # a playbook logs in for each round trip
    assert (tmp_path / "trips").read_text() == "\n\n"
    expected = sorted(panes(tmux, node, "#{pane_id} #{pane_index}"))
    eventually(lambda: sorted((tmp_path / "out").read_text().splitlines()), expected)
    assert len(expected) == 20


@pytest.mark.core
@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        ({"start_directory": "/no/such"}, "/no/such does not exist (start_directory)"),
        ({"before_script": "sh -c 'echo oh; exit 3'"}, "before_script failed with status 3: oh"),
        ({"options": {"no-such-option": 1}}, "no-such-option"),
        ({"windows": [{}, {"options_after": {"no-such-option": 1}}]}, "no-such-option"),
    ],
)
def test_a_session_that_cannot_be_made_leaves_nothing_and_stops_no_other(nx, tmux, workspace, broken, cause):
    file = workspace(nodes="n1", sessions=[one_pane("api") | broken, one_pane("api-2")])
    assert cause in nx("apply", file, code=1).err
    assert tmux.names("n1") == ["api-2"]


def test_before_script_runs_once_and_may_make_a_directory(nx, tmux, workspace, tmp_path):
    write_script(tmp_path / "prepare", "mkdir made")
    session = one_pane("api", {"start_directory": "./made"}, start_directory="./", before_script="./prepare")
    for _ in range(2):
        nx("apply", workspace(**session))
    assert tmux.show("local/api", "#{pane_current_path}") == str(tmp_path / "made")


def test_variables_are_the_nodes_own(nx, tmux, odd_node, workspace, tmp_path):
    node, job = odd_node(rc="export WHO=there"), f"echo $WHO >>{tmp_path}/out"
    tmux.start("local/earlier")
    for name, seen in ((node, "there\n"), ("local", "there\nhere\n")):
        nx.with_env(WHO="here")("apply", workspace(**one_pane("${WHO}", job)), "--on", name)
        await_content(tmp_path / "out", seen)
    assert (tmux.names(node), tmux.names("local")) == (["there"], ["earlier", "here"])


def test_two_names_for_one_node_make_a_session_once(nx, fleet, workspace, tmp_path):
    fleet.alias("twin", fleet.ports["n1"])
    fleet.configure(["n1", "twin"])
    out = nx("apply", workspace(**one_pane("api", f"echo x >>{tmp_path}/out")), "--on", "all").out
    assert re.fullmatch(r"Created session (n1|twin)/api\n", out)
    await_content(tmp_path / "out", "x\n")


def test_an_unreachable_or_unknown_node_is_an_error(nx, tmux, workspace, refusing_node):
    assert "down is unreachable" in nx("apply", workspace(**one_pane("api", nodes="n1,down")), code=5).err
    assert tmux.names("n1") == ["api"]
    assert "'n9'" in nx("apply", workspace(**one_pane("api", nodes="n1,n9")), code=2).err


def test_the_playbook_takes_a_file_or_untemplated_text_and_honours_limit_and_check(playbook, tmux, workspace):
    file = workspace(**one_pane("{{ 7 * 7 }}", nodes="remote"))
    assert playbook("apply", "--check", "--limit", "n1", nexus_file=str(file))["n1"]["changed"]
    assert tmux.names("n1") == []
    playbook("apply", "--limit", "n1,local", nexus_workspace=file.read_text())
    assert [tmux.names(node) for node in ("n1", "n2", "local")] == [["{{ 7 * 7 }}"], [], []]
    assert "nexus_on" in playbook.run("apply", nexus_file=str(workspace(**one_pane("api"))), code=2).out


@pytest.mark.parametrize("sample", inputs("workspaces/tmuxp--*"), ids=lambda path: path.stem)
def test_a_tmuxp_sample_gives_what_tmuxp_gives(nx, tmux, fleet, tmp_path, sample):
    for name in ("ssh", "sudo", "man", "htop", "tail", "git"):
        write_script(tmp_path / "bin" / name, "exit 0")
    (tmp_path / ".profile").write_text(f"PATH={tmp_path}/bin:$PATH\n")
    own = {
        "HOME": tmp_path,
        "MAIN_PANE_HEIGHT": 8,
        "USER": "dev",
        "MY_ENV_VAR": "x",
        "XDG_CONFIG_HOME": fleet.config.parents[1],
    }
    here = nx.with_env(**own, PATH=f"{tmp_path}/bin:{nx.env['PATH']}", NX_WARM=0, COLUMNS=130, LINES=60).within(
        tmp_path
    )
    if "automatic_rename" in sample.read_text():  # tmuxp has no such key, and skips it
        assert "windows[1].automatic_rename" in here("apply", sample, code=2).err
        return
    here("apply", "--size", "130x60", sample)
    if tmux("local", "-V") < "tmux 3.2":
        pytest.skip("tmuxp itself needs tmux 3.2")
    load = [SCRIPTS / "tmuxp", "load", "-d", "-L", "tmuxp", "-f", "/dev/null", sample]
    subprocess.run(load, env=here.env, cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True, check=True)

    def unlike():
        ours, theirs = (tmux("local", "list-panes", "-a", "-F", SHAPE, socket=name) for name in ("nexus", "tmuxp"))
        return set(ours.splitlines()) ^ set(theirs.splitlines())

    eventually(unlike, set(), timeout=5)


@pytest.mark.parametrize("sample", inputs("workspaces/tmuxinator--*"), ids=lambda path: path.stem)
def test_a_tmuxinator_sample_points_to_tmuxp_import(nx, sample):
    assert "tmuxp import" in nx("apply", sample, "--check", code=2).err
