"""nx snapshot and nx restore, and their playbooks."""

# ruff: noqa: F811 - the fixtures are imported
import base64
import json
import os
import signal
import sys
from pathlib import Path

import pytest

from tests.support import agent_standin
from tests.support.polling import eventually
from tests.support.programs import write_script
from tests.support.workspaces import await_content, no_snapshots, one_pane, saved, sessions_in, workspace  # noqa: F401

ODD = 'it\'s "a|b" #{pid} {{ 1 }} é日;'
SHAPE = (
    "#{session_name} #{window_index} #{window_active} #{window_zoomed_flag} #{?automatic-rename,,#{window_name}}"
    " #{pane_active} #{pane_left},#{pane_top} #{pane_width}x#{pane_height} #{pane_current_path} #{pane_dead}"
)


@pytest.fixture
def file(fleet):
    return fleet.config.with_name("snapshot.json")


def shape(tmux, node):
    return tmux(node, "list-panes", "-a", "-F", SHAPE)


@pytest.mark.core
def test_a_restored_fleet_gives_the_same_snapshot(nx, tmux, fleet, saved, workspace, tmp_path, file):
    (tmp_path / ODD).mkdir()
    argv = ["sh", "-c", f'echo "$1|$K" >>{tmp_path}/out; sleep 600', "sh", f"{ODD}\n$x\\"]
    nx("new", "--dir", tmp_path / ODD, "--env", f"K={ODD}", f"n1/{ODD}", *argv)
    nx("new", "local/plain")
    nx("apply", workspace(**one_pane("declared", "cd /usr", nodes="n3", options={"@mine": "x"})))
    based = ["start-server", ";", "set", "-g", "base-index", 1, ";", "set", "-gw", "pane-base-index", 1, ";"]
    tmux("n2", *based, "new-session", "-d", "-s", "other tool", "-x", 173, "-y", 51, "sleep 601")
    for command in (
        ["split-window", "-h", "-l", 31, "-c", "/usr", "sleep", "602"],
        ["split-window", "-b", "-l", 7, "-c", "/etc"],
        ["new-window", "-t", ":7", "-n", "a b|é", "-c", "/var"],
        ["split-window", "-l", 3, 'echo "a $HOME" >/dev/null; sleep 603'],
        ["resize-pane", "-Z"],
        ["new-window", "-d"],
    ):
        tmux("n2", *command)
    once = f"{ODD}\n$x\\|{ODD}\n"
    await_content(tmp_path / "out", once)
    eventually(lambda: tmux.show("n3/declared", "#{pane_current_path}"), "/usr")
    before, shapes = saved(), [shape(tmux, node) for node in ("n1", "n2")]
    assert file.stat().st_mode & 0o777 == 0o600
    assert (before[f"n1/{ODD}"]["directory"], before["n2/other tool"]["windows"][0]["index"]) == (
        str(tmp_path / ODD),
        1,
    )
    fleet.kill_tmux_servers()
    assert nx("restore").out.endswith("... OK\nRestored 4 sessions\n")
    assert saved() == before
    eventually(lambda: [shape(tmux, node) for node in ("n1", "n2")], shapes)
    await_content(tmp_path / "out", once * 2)
    running = "#{pane_index} #{pane_current_command}"
    eventually(lambda: tmux("n2", "list-panes", "-t", ":1", "-F", running), "0 sleep\n1 ash\n2 sleep")
    assert nx("apply", tmp_path / "workspace.json").out == "n3/declared is up to date\n"
    assert nx("restore").out.endswith("exists, left alone\nNo sessions to restore\n")


@pytest.mark.core
@pytest.mark.parametrize("job", ["watch -n1 'date; touch M'", "sh -c $'sleep 600\\ntouch M' | cat"])
def test_a_typed_program_comes_back_at_the_prompt_with_the_same_argv(nx, tmux, fleet, saved, tmp_path, job):
    nx("new", "--dir", tmp_path, "n1/x")
    nx("send", "n1/x", job)
    typed = job.replace("\\n", "\\012")
    eventually(lambda: saved()["n1/x"]["command"], typed)
    fleet.kill_tmux_servers()
    nx("restore")
    eventually(lambda: tmux.screen("n1/x").strip().endswith(typed))
    assert (tmux.show("n1/x", "#{pane_current_command}"), saved()["n1/x"]["command"]) == ("bash", typed)
    nx("send", "--raw", "n1/x", "C-u")
    eventually(lambda: saved()["n1/x"]["command"], "bash")


def test_what_cannot_be_read_exactly_is_shown_and_not_typed(nx, tmux, fleet, saved):
    nx("new", "n1/x")
    nx("send", "n1/x", "sh -c 'sleep 600; :' $'\\377'")
    eventually(lambda: "unread" in saved()["n1/x"]["windows"][0]["panes"][0])
    fleet.kill_tmux_servers()
    assert "could not be read exactly" in nx("restore").err
    tmux.await_text("n1/x", "could not be read exactly: sh -c sleep 600")


@pytest.mark.core
def test_a_session_that_had_exited_comes_back_with_its_output_and_is_not_run(nx, tmux, fleet, saved, tmp_path):
    nx("new", "n1/job", f"echo run >>{tmp_path}/out; seq 30000; exit 3")
    tmux.await_exit("n1/job")
    before = saved("--scrollback")
    fleet.kill_tmux_servers()
    nx("restore")
    tmux.await_exit("n1/job")
    assert nx("logs", "n1/job").out.split() == [str(number) for number in range(1, 30001)]
    assert (nx.sessions()["n1/job"]["exit_code"], (tmp_path / "out").read_text()) == (3, "run\n")
    assert saved("--scrollback") == before


@pytest.mark.core
@pytest.mark.parametrize("then", [[], ["snapshot"], ["gc"]])
@pytest.mark.parametrize("to", ["n1", "n2"])
def test_a_job_that_finished_after_the_snapshot_comes_back_as_exited(nx, fleet, gate, tmp_path, then, to):
    go = gate()
    nx("new", "n1/m", f"echo x >>{tmp_path}/out; {go}; echo done; exit 3")
    nx("snapshot")
    go.open()
    nx("wait", "n1/m", code=3)
    fleet.kill_tmux_servers()
    if then:
        nx(*then)
    assert "had exited 3" in nx("restore", *(["--to", to] if to == "n2" else [])).err
    nx("wait", f"{to}/m", code=3)
    assert (tmp_path / "out").read_text() == "x\n"
    assert nx("logs", f"{to}/m").out == ("done\n" if to == "n1" else "")


def test_a_killed_job_can_be_restored_but_once_it_has_finished_no_snapshot_runs_it(
    nx, playbook, fleet, gate, tmp_path, file
):
    go = gate()
    nx("new", "n1/m", f"trap 'exit 0' TERM; echo x >>{tmp_path}/out; {go} & wait")
    await_content(tmp_path / "out", "x\n")
    nx("snapshot")
    nx("kill", "n1/m")
    nx("restore")
    await_content(tmp_path / "out", "x\nx\n")
    go.open()
    nx("wait", "n1/m")
    fleet.kill_tmux_servers()
    playbook("restore", nexus_file=str(file), nexus_to="n2")
    nx("wait", "n2/m")
    assert (tmp_path / "out").read_text() == "x\nx\n"


def test_a_job_that_was_renamed_is_not_restored_beside_itself(nx, tmux):
    nx("new", "n1/a", "sleep 600")
    nx("snapshot")
    tmux("n1", "rename-session", "b")
    assert "in the session 'b' now" in nx("restore").err
    assert tmux.names("n1") == ["b"]


@pytest.mark.parametrize("command", [[], ["sleep 600"]])
def test_another_session_of_the_same_name_is_a_failure_of_a_move(nx, command):
    for node in ("n1", "n2"):
        nx("new", f"{node}/t", *command)
    nx("snapshot")
    assert "Another session" in nx("restore", "--node", "n2", "--session", "t", "--to", "n1", code=1).err
    for ending in ("OK", "exists, left alone"):
        assert f"n3/t... {ending}" in nx("restore", "--node", "n2", "--to", "n3").out


@pytest.mark.parametrize("verbosity", ["-vv", "-vvvv", "-vvvvvv"])
def test_no_verbosity_shows_the_values_of_variables(nx, fleet, verbosity):
    fleet.configure(["n1"])
    said = [nx(verbosity, "new", "--env", "K=hush-hush", "n1/x", "exit 1"), nx(verbosity, "snapshot")]
    said.append(nx(verbosity, "restart", "--force", "n1/x"))
    fleet.kill_tmux_servers()
    said.append(nx(verbosity, "restore"))
    packed = base64.b64encode(b'{"K": "hush-hush"}').decode()
    assert [each for each in said if "hush-hush" in each.out + each.err or packed in each.err] == []


def test_an_agent_resumes_its_conversation_after_each_reboot(nx, tmux, fleet, saved, odd_node):
    node = odd_node()
    write_script(fleet.home(node) / ".local/bin/claude", f'exec {sys.executable} {agent_standin.__file__} "$@"')
    nx("new", "--agent", "claude", "--prompt", "hello", f"{node}/x")
    conversation = eventually(lambda: saved()[f"{node}/x"]["windows"][0]["panes"][0].get("conversation"))
    for _ in range(2):
        fleet.kill_tmux_servers()
        nx("restore")
        tmux.await_text(f"{node}/x", f"resumed {conversation}")
        tmux(node, "set-option", "-p", "@nx_mark", "")
        saved()


def test_sessions_outlive_snapshots_taken_after_a_reboot(nx, tmux, fleet, saved, file):
    for name in ("restored", "killed", "forgotten", "kept"):
        tmux.start(f"n1/{name}")
    saved()
    fleet.kill_tmux_servers()
    assert "Carried over n1/kept: its tmux server is gone" in nx("snapshot").err
    nx("restore", "--session", "restored")
    tmux.start("n1/fresh")
    tmux("n1", "kill-session", "-t", "restored")
    assert nx("kill", "n1/killed").out == "Killed session n1/killed\n"
    nx("kill", "n1/killed", code=3)
    carried = {address: each.get("carried") for address, each in saved("--forget", "n1/forgotten").items()}
    assert carried == {"n1/fresh": None, "n1/kept": "its tmux server has restarted"}


def test_a_new_session_of_the_same_name_does_not_displace_a_lost_one(nx, tmux, fleet, file):
    nx("new", "n1/main", "sleep 600")
    nx("snapshot")
    fleet.kill_tmux_servers()
    nx("new", "n1/main")
    nx("snapshot")
    assert [each["command"] for each in json.loads(file.read_text())["sessions"]] == ["bash", "sleep 600"]


@pytest.mark.parametrize("command", [[], ["sleep 600"]])
def test_a_kill_through_any_door_that_ends_the_server_is_not_taken_for_a_reboot(
    nx, playbook, tmux, fleet, saved, command
):
    for node in ("n1", "n2", "n3"):
        nx("new", f"{node}/x", *command)
    saved()
    nx("kill", "n1/x")
    playbook("kill", nexus_on="n2", nexus_name="x")
    fleet.kill_tmux_servers()
    nx("kill", "n3/x")
    assert "n3/x" not in nx("restore", "--dry-run").out
    assert saved() == {}
    tmux.start("n1/x")
    saved()
    fleet.kill_tmux_servers()
    assert list(saved()) == ["n1/x"]


def test_an_unreachable_node_keeps_its_sessions_and_they_can_move(nx, tmux, fleet, saved):
    nx("new", "n1/api", "sleep 600")
    saved()
    fleet.alias("gone", 1)
    file = fleet.config.with_name("snapshot.json")
    file.write_text(file.read_text().replace('"n1"', '"gone"'))
    fleet.configure(["gone", "n2"])
    assert saved()["gone/api"]["carried"] == "its node is unreachable"
    assert "Restoring gone/api... FAILED" in nx("restore", code=1).out
    nx("restore", "--node", "gone", "--to", "n2")
    assert {address: each["directory"] for address, each in saved().items()} == {"n2/api": str(fleet.home("n2"))}


@pytest.mark.parametrize("fault", ["echo 'server exited unexpectedly'; exit 1", "exec sleep 20"])
def test_a_server_that_tmux_cannot_talk_to_replaces_no_snapshot(nx, tmux, fleet, file, tmp_path, fault):
    tmux.start("local/x")
    nx("snapshot")
    before = file.read_bytes()
    fleet.configure(["local"], f'[hosts.local]\ntmux = "{write_script(tmp_path / "tmux", fault)}"')
    assert "server" in nx("snapshot", code=1).err
    assert (file.read_bytes(), tmux.names("local")) == (before, ["x"])


def test_two_names_for_one_node_save_a_session_once(tmux, fleet, saved):
    fleet.alias("twin", fleet.ports["n1"])
    fleet.configure(["n1", "twin"])
    tmux.start("n1/x")
    assert list(saved()) == ["n1/x"]


def test_a_minimal_file_has_its_commands_typed_and_a_failure_stops_no_other(nx, tmux, tmp_path):
    rows = [("a", "/no/such", "bash"), ("b", "/usr", "top")]
    sessions = [{"node": "n1", "name": name, "directory": where, "command": what} for name, where, what in rows]
    sessions[0]["windows"] = [{"panes": [{"command": "make", "directory": "/no/such"}]}]
    sessions.append({**sessions[1], "node": "stranger"})
    (tmp_path / "s").write_text(json.dumps({"version": 1, "timestamp": "2025-01-02T03:04:05", "sessions": sessions}))
    result = nx("restore", tmp_path / "s", code=1)
    assert result.out.splitlines()[:2] == ["Restoring n1/a... FAILED", "Restoring n1/b... OK"]
    assert "/no/such does not exist" in result.err
    assert "not a node of the fleet" in result.err
    eventually(lambda: tmux.screen("n1/b").strip().endswith(" top"))
    assert tmux.show("n1/b", "#{pane_current_command} #{pane_current_path}") == "bash /usr"


@pytest.mark.both_engines
def test_on_a_terminal_restore_shows_the_age_and_the_commands_and_asks(nx, tmux, fleet, terminal):
    assert nx("restore").out == "No sessions to restore\n"
    nx("new", "n1/x", "sleep 600 # {{ 1 }}")
    nx("snapshot")
    fleet.kill_tmux_servers()
    assert "Would restore 1 session" in nx("restore", "--dry-run").out
    for answer, names in (("n", []), ("y", ["x"])):
        asked = terminal(nx, "restore")
        for text in ("s old", "sleep 600 # {{ 1 }}", "Restore 1 session? [y/N]"):
            asked.expect(text)
        asked.type(f"{answer}\n")
        assert (asked.finish(), tmux.names("n1")) == (0, names)


def test_progress_shows_a_node_while_another_is_still_at_work(nx, tmux, fleet, odd_node, terminal, tmp_path):
    gate = tmp_path / "closed"
    quick, slow = odd_node(), odd_node(rc=f"while [ -e {gate} ]; do sleep 0.05; done")
    for node in (quick, slow):
        tmux.start(f"{node}/x")
    nx("snapshot")
    fleet.kill_tmux_servers()
    gate.touch()
    running = terminal(nx, "restore", "--yes")
    running.expect(f"Restoring {quick}/x... OK")
    gate.unlink()
    running.expect("Restored 2 sessions")


def test_every_keeps_it_fresh_and_ten_earlier_ones_stay(nx, tmux, fleet, file):
    fleet.configure(["local"])
    with nx.start("snapshot", "--every", "0.01s") as process:
        try:
            eventually(Path(f"{file}.10").exists, timeout=60)
            tmux.start("local/x")
            eventually(lambda: list(sessions_in(file)), ["local/x"])
        finally:
            os.killpg(process.pid, signal.SIGINT)
    assert not Path(f"{file}.11").exists()


def test_a_damaged_file_is_an_error_with_its_position_and_is_not_replaced(nx, file):
    file.write_text('{"version": 1,\n "sessions": [{"node" "n1"')
    for command in ("restore", "snapshot"):
        assert "line 2, column 23" in nx(command, code=2).err
    assert file.read_text().endswith('"n1"')


def test_the_playbooks_keep_a_file_with_carry_over(nx, playbook, tmux, fleet, tmp_path):
    nx("new", "--env", "K=hush-hush", "n1/x", f"echo $K >>{tmp_path}/out; sleep 600")
    await_content(tmp_path / "out", "hush-hush\n")
    given = {"nexus_file": str(tmp_path / "s.json"), "nexus_on": "n1,n2"}
    playbook("snapshot", "--check", **given)
    assert not (tmp_path / "s.json").exists()
    assert "hush-hush" not in playbook.run("snapshot", "-v", **given).out
    fleet.kill_tmux_servers()
    assert playbook("snapshot", nexus_fan_out=True, **given)["n1"]["sessions"] == [
        {"name": "x", "carried": "its tmux server is gone"}
    ]
    playbook("restore", **given)
    await_content(tmp_path / "out", "hush-hush\n" * 2)


def test_the_published_snapshot_has_no_secrets_and_restores_untemplated(nx, playbook, tmux, fleet):
    for node in ("n1", "n2"):
        nx("new", "--env", "K=hush-hush", f"{node}/x", "echo '{{ 7 * 7 }}' $K; sleep 600")
    out = playbook.run("snapshot", "-v", nexus_on="n1,n2", nexus_scrollback=True).out
    assert "hush-hush" not in out
    published = json.JSONDecoder().raw_decode(out.rpartition("RUN:")[2].strip())[0]["nexus_snapshot"]
    fleet.kill_tmux_servers()
    playbook("restore", "--limit", "n1", nexus_snapshot=published)
    tmux.await_text("n1/x", "{{ 7 * 7 }}")
    assert tmux.names("n2") == []


def test_a_job_that_two_sessions_show_is_restarted_once(nx, tmux, fleet):
    nx("new", "n1/a", "sleep 600")
    tmux("n1", "new-session", "-d", "-s", "b", "-t", "a")
    nx("snapshot")
    fleet.kill_tmux_servers()
    nx("restore")
    eventually(lambda: tmux("n1", "list-panes", "-a", "-F", "#{pane_current_command}"), "sleep\nbash")


@pytest.mark.core
def test_names_that_only_plain_tmux_takes_come_back(nx, tmux, fleet, saved):
    for name in (" ", "a\\b", "-x", "*"):
        tmux.start(f"n1/{name}")
    before = saved()
    fleet.kill_tmux_servers()
    nx("restore")
    assert (saved(), len(before)) == (before, 4)


def test_a_job_that_was_moved_is_not_restored_where_it_was(nx, tmux, gate, tmp_path):
    go, runs, file = gate(), tmp_path / "runs", tmp_path / "snapshot.json"
    nx("new", "n1/j", f"echo >>{runs}; {go}")
    eventually(runs.exists)
    nx("snapshot", file)
    tmux("n1", "kill-server")
    eventually(lambda: nx.sessions()["n1/j"]["status"], "lost")
    nx("restore", "--to", "n2", file)
    eventually(runs.read_text, "\n\n")
    assert "runs on n2" in nx("restore", file).err
    go.open()
    nx("wait", "n2/j")
    nx("restore", file)
    eventually(lambda: nx.sessions()["n1/j"]["status"], "exited")
    assert runs.read_text() == "\n\n"


def test_a_command_that_has_outlived_its_server_gets_no_twin(nx, tmux, tmp_path):
    nx("new", "n1/j", "trap '' HUP; echo ready; exec sleep 60")
    tmux.await_text("n1/j", "ready")
    nx("snapshot", tmp_path / "snapshot.json")
    tmux("n1", "kill-server")
    eventually(lambda: nx.sessions()["n1/j"]["status"], "lost")
    assert "still runs" in nx("new", "n1/j", "cat", code=1).err
    assert "outlived" in nx("restore", "--to", "n2", tmp_path / "snapshot.json", code=1).err
    nx("kill", "n1/j")
    nx("new", "n1/j", "cat")


def test_a_shell_whose_directory_is_gone_starts_at_home_and_a_command_does_not(nx, tmux, fleet, tmp_path):
    (gone := tmp_path / "gone").mkdir()
    tmux("n1", "new-session", "-d", "-s", "mixed", "-c", "/usr", "sleep 600", ";", "split-window", "-c", gone)
    nx("new", "--dir", gone, "n1/job", "sleep 600")
    nx("snapshot")
    fleet.kill_tmux_servers()
    gone.rmdir()
    restored = nx("restore", code=1)
    assert (tmux.names("n1"), f"a shell starts at home, since {gone} is gone" in restored.err) == (["mixed"], True)
    eventually(lambda: tmux("n1", "list-panes", "-F", "#{pane_current_path}"), f"/usr\n{fleet.home('n1')}")


def test_a_fault_that_one_node_provokes_is_that_nodes_failure(nx, tmux, fleet, file, tmp_path):
    lying = write_script(tmp_path / "tmux", f'{fleet.tmux} "$@" | sed "s/80x24/a-new-form/g; s/\\"L\\"/\\"M\\"/"')
    fleet.configure(["n1", "n2"], f'[hosts.n2]\ntmux = "{lying}"')
    for node in ("n1", "n2"):
        tmux.start(f"{node}/api")
    said = nx("snapshot", code=None).err
    assert ("n2" in said, "Internal error" in said, "n1" in said) == (True, True, False)
    assert list(sessions_in(file)) == ["n1/api"]
