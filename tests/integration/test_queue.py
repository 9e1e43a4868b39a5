"""nx submit, and every command that meets a queued job."""

import json
import os
import signal
import subprocess

import pytest

from tests.support.nodes import System
from tests.support.polling import eventually

GPUS = "[hosts.n3]\ngpus = [4, 7]"


def statuses(nx):
    return {address: each["status"] for address, each in nx.sessions().items()}


@pytest.fixture
def held(nx, gate):
    """The node n3, whose one slot is taken until this gate opens."""
    door = gate()
    nx("submit", "n3/first", str(door))
    return door


@pytest.mark.core
@pytest.mark.parametrize("node", ["local", "n1", "n2"])
def test_jobs_start_in_order_one_at_a_time(nx, gate, tmp_path, node):
    door, trace = gate(), tmp_path / "trace"
    nx("submit", f"{node}/first", str(door))
    nx("submit", "--each", "n=3,10,2", f"{node}/j{{n}}", f"echo {{n}} $NX_SLOT >>{trace}")
    assert statuses(nx) == {f"{node}/first": "running", **{f"{node}/j{n}": "queued" for n in (3, 10, 2)}}
    assert "[QUEUED]" in nx("list").out
    door.open()
    assert nx("wait", "j*").out.count("exited 0") == 3
    assert trace.read_text() == "3 0\n10 0\n2 0\n"


def test_each_job_goes_to_the_least_work_for_the_slots_and_gets_its_gpu(nx, fleet):
    fleet.configure(["n1", "n3", "n4"], GPUS)
    nx("submit", "n1/busy", "exec sleep 600")
    submitting = ("--on", "all", "--each", "n=1,2,3,4,5", "j{n}", "echo $NX_SLOT:$CUDA_VISIBLE_DEVICES; exec sleep 600")
    planned = nx("submit", "--dry-run", *submitting).out
    assert list(statuses(nx)) == ["n1/busy"]
    queued = [f"{each['node']}/{each['name']}" for each in nx("submit", "--json", *submitting).json["sessions"]]
    assert queued == ["n1/j5", "n3/j1", "n3/j3", "n3/j4", "n4/j2"]
    assert ["/".join(line.split()[:2]) for line in planned.splitlines()[1:]] == queued
    assert [nx("wait", "--for", ":", name).out for name in ("j1", "j3", "j2")] == ["0:4\n", "1:7\n", "0:\n"]
    assert nx.sessions("--status", "queued").keys() == {"n1/j5", "n3/j4"}


def test_a_value_stays_text_wherever_it_stands(nx, fleet):
    value = 'a\'b "$(id)" `x` {{ 1 }} #{pid} %s;\\'
    line = """printf '<%s>' {v} "$V" "${HOME##*/}" '{print}'; echo"""
    nx("submit", "--each", f"v={value}", "--each", "lr=0.1/2", "--env", "V={v}", "n1/line-{lr}", line)
    nx("submit", "--each", f"v={value}", "n1/argv", "printf", "<%s>\\n", "x={v}")
    nx("submit", "--each", f"v={value}", "n1/inner", "env", "sh", "-c", "printf '<%s>\\n' {v}")
    nx("wait", "n1/*")
    assert nx("logs", "inner").out == f"<{value}>\n"
    assert nx("logs", "line-0_1_2").out == f"<{value}><{value}><n1><{{print}}>\n"
    assert nx("logs", "argv").out == f"<x={value}>\n"


@pytest.mark.parametrize(
    ("words", "code", "cause"),
    [
        (["--each", "n=1,2", "--each", "m=1", "j{n}", "true"], 2, "The key m is not used"),
        (["--each", "n=1,2", "j", "echo {n}"], 2, "Put {n} into the name"),
        (["--each", "n=0.1,0_1", "j{n}", "true"], 2, "2 jobs would be called 'j0_1'"),
        (["--each", "n=1,2", "j{n}", 'echo "{n}"'], 2, "inside quotes"),
        (["--each", "n", "j{n}", "true"], 2, "gives no values"),
        (
            [*(f"--each={key}={','.join(map(str, range(22)))}" for key in "abc"), "{a}-{b}-{c}", "true"],
            2,
            "10,648 jobs",
        ),
        (["--each", "n=1,2,old", "j{n}", "true"], 1, "there is n4/jold already"),
        (["--dir", "~/nowhere", "j", "true"], 1, "~/nowhere does not exist"),
        (
            ["--each", "d=" + ",".join("." + "/" * n for n in range(60)) + ",no,../n3", "--dir", "{d}", "j{d}", "true"],
            1,
            "/no does",
        ),
        (["j", "pyton train.py"], 1, "no program 'pyton'"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_queued(nx, tmux, words, code, cause):
    tmux.start("n4/jold")
    assert cause in nx("submit", "--on", "n3,n4", *words, code=code).err
    assert list(statuses(nx)) == ["n4/jold"]


def test_a_node_that_is_down_is_left_out_and_named(nx, refusing_node):
    done = nx("submit", "--on", "n1,down", "--each", "n=1,2", "j{n}", "true")
    assert (done.out, "down: it was left out" in done.err) == ("Queued n1/j1\nQueued n1/j2\n", True)
    nx("submit", "down/x", "true", code=5)


@pytest.mark.parametrize("options", [(), ("--no-record",)])
def test_followers_wait_for_a_queued_job(nx, fleet, held, stream, options):
    nx("submit", *options, "n3/j", "echo hello; exit 4")
    following, matching = stream("logs", "-f", "n3/j"), stream("wait", "--for", "hel+o", "n3/j")
    nx("wait", "--quiet", "0.1", "--timeout", "1", "n3/j", code=124)
    held.open()
    assert (following.finish(), following.lines, matching.finish()) == (0, ["hello"], 0)
    nx("wait", "n3/j", code=4)


def test_a_queued_job_is_spared_by_gc_and_holds_its_name(nx, held):
    nx("submit", "n3/j", "true")
    nx("gc", "--yes")
    assert "already exists" in nx("new", "n3/j", code=1).err
    assert "is queued" in nx("send", "n3/j", "x", code=3).err
    assert "queued already" in nx("restart", "n3/j", code=1).err
    assert statuses(nx)["n3/j"] == "queued"
    nx("new", "--replace", "n3/j", "exec sleep 600")
    assert statuses(nx) == {"n3/first": "running", "n3/j": "running"}


def test_kill_starts_none_that_it_names_but_the_next_one(nx, fleet, stream, tmp_path):
    nx("submit", "--env", "KEY=hush", "--each", "n=1,2,3", "n3/j{n}", f"touch {tmp_path}/ran{{n}}; exec sleep 600")
    nx("submit", "n3/next", "true")
    waiting = stream("wait", "n3/j3")
    fleet.await_follower("n3")
    eventually((tmp_path / "ran1").exists)
    nx("kill", "--yes", "n3/j*")
    nx("wait", "n3/next")
    assert (waiting.finish(), [path.name for path in tmp_path.glob("ran*")]) == (3, ["ran1"])
    assert nx.sessions("--status", "killed").keys() == {"n3/j1", "n3/j2", "n3/j3"}
    assert not [path for record in fleet.records("n3") for path in record.iterdir() if b"hush" in path.read_bytes()]


@pytest.mark.parametrize("how", ["supervisor", "session"])
def test_a_slot_is_passed_on_only_when_a_cut_off_job_has_ended(nx, tmux, gate, tmp_path, how):
    door = gate()
    tmux.start("n3/other")
    nx("submit", "n3/a", f"trap '' HUP; echo up; {door}; touch {tmp_path}/over")
    nx("submit", "n3/b", f"test -e {tmp_path}/over")
    nx("wait", "--for", "up", "a")
    if how == "session":
        tmux("n3", "kill-session", "-t", "=a")
    else:
        os.kill(int(tmux.show("n3/a", "#{pane_pid}")), signal.SIGKILL)
    nx("new", "n3/change", "true")
    door.open()
    nx("wait", "--timeout", 20, "b")


def test_failed_jobs_go_back_through_the_queue_with_new_variables(nx, gate):
    nx("submit", "--each", "n=0,1", "--env", "A=kept", "n3/j{n}", "echo $A $B; exit ${B:-0}{n}")
    nx("wait", "j*", code=1)
    nx("submit", "n3/first", str(door := gate()))
    assert nx("restart", "--failed", "--env", "B=1").out == "Queued n3/j1 again\n"
    assert statuses(nx) == {"n3/first": "running", "n3/j0": "exited", "n3/j1": "queued"}
    door.open()
    nx("wait", "j1", code=11)
    assert nx("logs", "j1").out == "kept\n--- restarted by nx ---\nkept 1\n"


def test_after_a_reboot_the_next_change_resumes_the_queue_and_the_lost_job_stays_lost(nx, fleet, held):
    nx("submit", "n3/j", "true")
    fleet.kill_tmux_servers()
    eventually(lambda: statuses(nx), {"n3/first": "lost", "n3/j": "queued"})
    nx("new", "n3/shell")
    nx("wait", "j")
    assert statuses(nx)["n3/first"] == "lost"
    assert nx("restart", "--lost").out == "Restarted n3/first\n"
    held.open()
    nx("wait", "first")


def test_the_node_role_has_cron_resume_the_queue_and_the_services(nx, fleet, odd_node, playbook, tmp_path):
    system, table = System(fleet, tmp_path, tmux=True), tmp_path / "crontab"
    table.write_text("0 1 * * * backup\n")
    system.replace("crontab", f"case $1 in -l) cat {table} ;; *) cat >{table} ;; esac")
    node = odd_node(rc=system.rc)
    (tmp_path / "hosts").write_text(node)

    def run_role(wanted):
        options = ("-i", tmp_path / "hosts", "--tags", "all")
        role = {"ansible.builtin.import_role": {"name": "nexus.fleet.node"}}
        (tmp_path / "play.yml").write_text(json.dumps([{"hosts": node, "gather_facts": False, "tasks": [role]}]))
        return playbook.run(tmp_path / "play.yml", *options, node_resume_on_boot=wanted).out

    run_role(True)
    assert "changed=0" in run_role(True)
    nx("new", "--restart", "always", f"{node}/service", "exec sleep 600")
    nx("submit", "--each", "n=600,0", f"{node}/j{{n}}", "exec sleep {n}")
    fleet.kill_tmux_servers()
    eventually(lambda: sorted(statuses(nx).values()), ["lost", "lost", "queued"])
    backup, line = table.read_text().splitlines()
    as_cron = {"HOME": str(fleet.home(node)), "PATH": "/usr/bin:/bin", "SHELL": "/bin/sh"}
    subprocess.run(["/bin/sh", "-c", line.removeprefix("@reboot ")], env=as_cron, check=True)
    nx("wait", "j0")
    assert statuses(nx) == {f"{node}/j0": "exited", f"{node}/j600": "lost", f"{node}/service": "running"}
    run_role(False)
    assert table.read_text() == f"{backup}\n"


def test_a_snapshot_holds_queued_jobs_and_restore_keeps_to_the_slots(nx, fleet, held):
    nx("submit", "--env", "A=kept", "n3/j", "echo $A $NX_SLOT")
    nx("snapshot")
    fleet.kill_tmux_servers()
    fleet.forget_jobs()
    nx("restore")
    nx("restore")
    assert statuses(nx) == {"n3/first": "running", "n3/j": "queued"}
    held.open()
    assert nx("logs", "-f", "j").out == "kept 0\n"


def test_a_queued_job_on_this_machine_gets_nothing_of_its_callers(nx):
    nx.with_env(MINE="leak")("submit", "--env", "GIVEN=yes", "local/j", "echo ${MINE:-none} $GIVEN")
    assert nx("logs", "-f", "j").out == "none yes\n"


def test_a_renamed_job_keeps_its_place_and_a_taken_name_is_refused(nx, held):
    nx("submit", "n3/j", "echo hello")
    assert nx("rename", "j", "#{pid} ;").out == "Renamed n3/j to #{pid} ;\n"
    assert "is taken" in nx("rename", "first", "#{pid} ;", code=1).err
    nx("rename", "first", "--", "-#x")
    assert statuses(nx) == {"n3/-#x": "running", "n3/#{pid} ;": "queued"}
    held.open()
    assert nx("logs", "-f", "n3/#{pid} ;").out == "hello\n"


def test_move_takes_all_but_a_running_job_and_each_runs_once(nx, held, tmp_path):
    nx("submit", "--env", "A=kept", "--each", "n=1,2", "n3/j{n}", f"echo {{n}} $A ${{HOME##*/}} >>{tmp_path}/trace")
    moved = nx("move", "--yes", "n3/*", "--to", "n4", code=1)
    assert (moved.out.count("Moved"), "n3/first: It is running" in moved.err) == (2, True)
    held.open()
    nx("wait", "*")
    assert set(statuses(nx)) == {"n3/first", "n4/j1", "n4/j2"}
    assert (tmp_path / "trace").read_text() == "1 kept n4\n2 kept n4\n"


def test_a_move_that_cannot_start_there_leaves_the_job_queued(nx, fleet, held, refusing_node):
    fleet.configure(["n3", "n4", "down"])
    (fleet.home("n3") / "only-here").mkdir(exist_ok=True)
    nx("submit", "--dir", "only-here", "n3/j", "true")
    assert "does not exist" in nx("move", "n3/j", "--to", "n4", code=1).err
    assert "Nothing was moved" in nx("move", "n3/j", "--to", "down", code=1).err
    assert statuses(nx)["n3/j"] == "queued"


def test_a_playbook_submits_among_its_hosts_and_restarts_the_failures(nx, playbook):
    each = "\ufeffn = 0, 1\r\n\r\n"
    result = playbook("submit", nexus_on="n3,n4", nexus_name="j{n}", nexus_command="exit {n}", nexus_each=each)
    assert {host: [job["name"] for job in own["sessions"]] for host, own in result.items()} == {
        "n3": ["j0"],
        "n4": ["j1"],
    }
    nx("wait", "j*", code=1)
    assert "n3/j0" in playbook.run("submit", code=2, nexus_on="n3,n4", nexus_name="j0", nexus_command="true").out
    assert [job["name"] for job in playbook("restart", nexus_on="n3,n4", nexus_only="failed")["n4"]["sessions"]] == [
        "j1"
    ]


def test_a_pattern_with_colons_works_where_this_machine_is_spared(nx, fleet):
    fleet.configure(["n3", "n4"])
    assert nx("submit", "--on", "all:!n4", "j", "exec sleep 600").out == "Queued n3/j\n"
    assert nx("kill", "--on", "n3:n4", "--yes", "*").out == "Killed session n3/j\n"


@pytest.mark.parametrize("status", ["queued", "exited"])
def test_of_several_moves_at_once_one_takes_the_job(nx, gate, stream, status):
    if status == "queued":
        nx("submit", "n3/first", str(gate()))
    nx("submit", "n3/j", "true")
    eventually(lambda: statuses(nx)["n3/j"], status)
    moves = [stream("move", "n3/j", "--to", node) for node in ("n1", "n2", "n4")]
    assert [move.finish() for move in moves].count(0) == 1
    assert len([address for address in statuses(nx) if address.endswith("/j")]) == 1


def test_a_job_that_was_moved_is_not_called_lost_and_a_queued_one_is_not_restored_elsewhere(nx, fleet, held, stream):
    nx("submit", "n3/j", "true")
    nx("snapshot")
    refused = nx("restore", "--session", "j", "--to", "n1", "--yes", code=1)
    assert "would run twice" in refused.out + refused.err
    waiting = stream("wait", "n3/j")
    fleet.await_follower("n3")
    nx("move", "n3/j", "--to", "n4")
    assert (waiting.finish(), "was moved" in waiting.notes[0]) == (3, True)
    assert nx.sessions("--history")["n3/j"]["status"] == "moved"


def test_other_slot_settings_never_overfill_a_node_and_replace_counts_without_the_old_jobs(nx, fleet):
    fleet.configure(["n3", "n4"], "[hosts.n3]\nslots = 2")
    sweep = ("--each", "n=1,2,3", "j{n}", "exec sleep 600")
    nx("submit", "--on", "n3", *sweep)
    fleet.configure(["n3", "n4"], GPUS)
    nx("submit", "n3/k", "true")
    assert nx.sessions("--status", "queued").keys() == {"n3/j3", "n3/k"}
    assert "share a GPU" in nx("submit", "--env", "CUDA_VISIBLE_DEVICES=0", "n3/x", "true", code=2).err
    assert "Killed the old n3/j1" in nx("submit", "--replace", "--on", "all", *sweep).err
    assert statuses(nx).keys() == {"n3/k", "n4/j1", "n3/j2", "n3/j3"}
    fleet.configure(["n3"], "[hosts.n3]\ngpus = 2")
    assert "such as [0, 1]" in nx("submit", "n3/x", "true", code=2).err
