"""The agent commands, driven by a stand-in over the test fleet."""

import contextlib
import json
import subprocess

import pytest

from tests.support.agents import Ntfy, install_standin, states
from tests.support.checkout import commit
from tests.support.inputs import inputs
from tests.support.polling import eventually
from tests.support.programs import write_script


@pytest.fixture
def ntfy():
    with contextlib.closing(Ntfy()) as server:
        yield server


@pytest.mark.core
def test_those_who_need_a_person_come_first_with_their_question(nx, fleet, tmux, agent, terminal):
    agent("n1/working", "--prompt", "busy 100", state="busy")
    agent("n2/resting")
    agent("n3/asking", "--prompt", "block May I delete it?", state="blocked")
    tmux.start("n1/plain", "echo 'Do you want to proceed?'; echo '❯ 1. Yes'; exec cat")
    assert list(states(nx).items()) == [("n3/asking", "blocked"), ("n2/resting", "idle"), ("n1/working", "busy")]
    assert "May I delete it?" in nx("agents").out
    assert "Rule:   menu" in nx("agents", "--explain", "asking").out
    assert "absent" in nx("agents", "--explain", "n1/plain").out
    assert not (fleet.home("n3") / ".claude/settings.json").exists()
    terminal(nx, "attach", "--next").expect("May I delete it?")


def test_hooks_mark_their_own_pane_with_the_conversation(nx, tmux, agent):
    agent("n1/a")
    nx("prompt", "--wait", "n1/a", "hello")
    event, _, conversation = tmux.show("n1/a", "#{@nx_mark}").split()
    assert (event, len(conversation)) == ("Stop", 36)
    assert nx("agents", "--json").json["agents"][0]["seconds"] is not None


def test_twenty_prompts_make_twenty_submissions(nx, agent):
    taken = agent("n1/a")
    prompts = [f"task {number}\nwith 'two' lines; $(x) {{{{ y }}}}" for number in range(20)]
    for text in prompts:
        nx("prompt", "n1/a", "-", stdin=text + "\n")
    eventually(taken, prompts)


def test_a_prompt_is_refused_when_typing_would_do_harm(nx, tmux, agent, recorder):
    taken = agent("n1/asking", "--prompt", "block", state="blocked")
    agent("n1/typed")
    nx("send", "--no-enter", "n1/typed", "half a thou")
    eventually(lambda: states(nx)["n1/typed"], "user-typing")
    shell = recorder("n1/shell")
    for name, reason in {"asking": "blocked", "typed": "is typing", "shell": "No agent"}.items():
        assert reason in nx("prompt", f"n1/{name}", "1", code=1).err
    assert (taken(), shell.take(), states(nx)["n1/asking"]) == (["block"], b"", "blocked")


def test_wait_returns_when_the_turn_ends_or_needs_a_person(nx, agent):
    agent("n1/a")
    assert nx("prompt", "--wait", "n1/a", "busy 1.5").out == "n1/a is idle\n"
    assert states(nx) == {"n1/a": "idle"}
    assert "is blocked: Sure?" in nx("prompt", "--wait", "n1/a", "block Sure?", code=1).out
    nx("wait", "n1/a", "--state", "idle", "--timeout", 0.5, code=124)
    nx("send", "--raw", "n1/a", "1")
    assert nx("wait", "a", "--state", "idle,over-limit").out == "n1/a is idle\n"
    assert "not a state" in nx("wait", "a", "--state", "done", code=2).err


def test_recorded_screens_keep_their_state_through_a_real_pane(nx, fleet, tmux):
    install_standin(fleet, "n1")
    samples = {f"n1/s{number}": path for number, path in enumerate(inputs("agent-screens/*--claude-*"))}
    for address, path in samples.items():
        program = fleet.home("n1") / ".local/bin/claude"
        tmux("n1", "new-session", "-d", "-x", 250, "-y", 70, "-s", address[3:], program, f"replay {path}")
    eventually(lambda: states(nx), {address: path.name.split("--")[0] for address, path in samples.items()})


def test_the_users_rules_add_an_agent_and_a_fault_in_them_is_named(nx, fleet, tmux, tmp_path):
    own = nx.with_env(XDG_CONFIG_HOME=tmp_path)
    (tmp_path / "nexus").mkdir()
    rules = tmp_path / "nexus/agents.yml"
    rules.write_text(
        "agents:\n  kit:\n    process: '^cat$'\n    rules: [{name: asks, state: blocked, where: dialog, match: 'OK'}]\n"
    )
    tmux.start("local/k", "echo OK; exec cat")
    eventually(lambda: states(own), {"local/k": "blocked"})
    rules.write_text("agents:\n  kit:\n    proces: x\n")
    assert "agents.yml" in own("agents", code=2).err


def test_the_playbooks_start_await_answer_prompt_and_read_an_agent(fleet, playbook):
    install_standin(fleet, "n1")
    aim = {"nexus_on": "n1", "nexus_name": "a"}
    playbook("new", nexus_agent="claude", nexus_prompt="block Sure?", **aim)
    [asked] = playbook("await_agent", nexus_states="idle,blocked", **aim)["n1"]["sessions"]
    assert f"Dialog: {asked['dialog']}" in playbook.run("agents", nexus_on="n1").out
    assert "has gone" in playbook("answer", nexus_choice="no", code=2, **aim)["n1"]["msg"]
    playbook("answer", nexus_choice="no", nexus_dialog=asked["dialog"], **aim)
    playbook("prompt", "--check", nexus_text="never", **aim)
    assert playbook("prompt", nexus_text="go", **aim)["n1"]["changed"]
    assert "> block Sure?\n\n> go\n\nDone.\n" in playbook.run("transcript", **aim).out


@pytest.mark.core
def test_a_dialog_is_shown_whole_and_answered_only_while_it_is_the_one_that_was_seen(nx, agent):
    agent("n2/a", "--prompt", "block First?", state="blocked")
    [first] = nx("agents", "--json").json["agents"]
    assert (first["subject"], [each["label"] for each in first["options"]]) == (
        "make deploy",
        ["Yes", "Yes, always", "No"],
    )
    assert "none of the options" in nx("answer", "a", "maybe", code=2).err
    assert nx("answer", "a", "no").out == "Answered n2/a: No\n"
    assert "No dialog" in nx("answer", "a", 1, code=1).err
    nx("prompt", "--wait", "a", "block First?", code=1)
    assert "has gone" in nx("answer", "--dialog", first["dialog"], "a", 1, code=1).err
    assert "not a pattern" in nx("answer", "n2/*", 1, code=2).err
    assert states(nx) == {"n2/a": "blocked"}


def test_the_node_presses_no_key_if_the_screen_has_changed_since_the_look(nx, tmux, fleet, agent, tmp_path):
    taken = agent("n3/a", "--prompt", "block First?", state="blocked")
    # Only the node's own check reads the pane without its colours.
    real = f'{fleet.tmux} "$@"'
    swapping = f'case "$*" in *"capture-pane -p -J -S"*) {real} | sed s/First/Second/ ;; *) exec {real} ;; esac'
    fleet.configure(["n3"], f'[hosts.n3]\nnexus_tmux = "{write_script(tmp_path / "tmux", swapping)}"')
    assert "has just changed" in nx("answer", "n3/a", "yes", code=1).err
    assert (states(nx), taken()) == ({"n3/a": "blocked"}, ["block First?"])


def test_a_prompt_that_is_not_taken_leaves_the_box_as_it_was(nx, agent):
    taken = agent("n1/a", "--prompt", "deaf")
    for text in ("/clear", "!make"):
        assert "as plain text" in nx("prompt", "a", text, code=2).err
    assert "Nothing was sent" in nx("prompt", "a", "one\ntwo", code=1).err
    assert (taken(), states(nx)) == (["deaf"], {"n1/a": "idle"})


def test_a_failed_turn_is_an_error_and_a_good_one_has_its_answer(nx, agent):
    agent("n2/a")
    assert "no answer" in nx("transcript", "--last", "a", code=1).err
    assert "The turn has failed (API Error: 500" in nx("prompt", "--wait", "a", "fail", code=1).err
    assert nx("prompt", "--wait", "--json", "a", "look \u202e here").json["sessions"][0]["answer"] == "Done."
    nx("prompt", "--wait", "a", "exit", "0", code=1)
    assert nx("transcript", "a").out == "> fail\n\n> look \\u202e here\n\nDone.\n\n> exit 0\n"
    assert nx("grep", "^> fail").out == "n2/a:> fail\n"


def test_a_restart_resumes_and_does_not_repeat_the_first_prompt(nx, fleet, tmux, agent):
    taken = agent("n1/a", "--prompt", "hello")
    agent("n1/fresh")
    nx("snapshot")
    conversation = nx("transcript", "--json", "a").json["sessions"][0]["conversation"]
    fleet.kill_tmux_servers()
    for _ in range(2):
        nx("restart", "--force", "n1/a")
        nx("wait", "n1/a", "--state", "idle")
        assert f"resumed {conversation}" in tmux.screen("n1/a")
    nx("restore")
    tmux.await_text("n1/fresh", "Stand-in agent, new")
    assert taken() == ["hello"]


def test_a_pane_is_explained_by_its_windows_name(nx, tmux, agent):
    agent("n1/a")
    tmux("n1", "rename-window", "-t", "=a:", "main")
    assert "State:  idle" in nx("agents", "--explain", "n1/a:main").out


def test_each_agent_gets_a_worktree_that_nothing_removes(nx, fleet, agent, tmp_path):
    repository, tree = tmp_path / "my repo", tmp_path / "my repo.worktrees/fix/a"
    (repository / "sub").mkdir(parents=True)
    (repository / "sub/file").touch()
    commit(repository)
    agent("n1/a", "--dir", repository / "sub", "--worktree", "fix/a")
    assert (nx.sessions()["n1/a"]["directory"], " fix/a " in nx("agents").out) == (str(tree / "sub"), True)
    (tree / "work").touch()
    own = subprocess.check_output(["git", "branch", "--show-current"], cwd=repository, text=True).strip()
    for name, branch, code, reason in (
        ("b", "fix/a", 1, "'a' has the worktree"),
        ("b", own, 1, "is checked out in"),
        ("b", "a..b", 2, "cannot be the name"),
        ("a", "other", 1, "already exists"),
    ):
        assert (
            reason
            in nx("new", "--agent", "claude", "-d", repository, "--worktree", branch, f"n1/{name}", code=code).err
        )
    assert "not a git repository" in nx("new", "--agent", "claude", "-d", "/", "--worktree", "x", "n1/b", code=1).err
    nx("kill", "a")
    agent("n1/b", "--dir", repository, "--worktree", "fix/a")
    assert (nx.sessions()["n1/b"]["directory"], (tree / "work").exists()) == (str(tree), True)
    assert [path.name for path in tree.parents[1].iterdir()] == ["fix"]


def test_list_shows_the_state_and_the_question(nx, agent):
    agent("n1/a", "--prompt", "block Run it?", state="blocked")
    row = nx.sessions()["n1/a"]
    assert (row["status"], row["agent_state"], row["agent_detail"]) == ("running", "blocked", "Run it?")
    assert "[RUNNING] blocked" in nx("list").out


def test_watch_reports_each_event_once_and_keeps_the_screen_out_of_notifications(nx, agent, stream, gate, ntfy):
    agent("n1/a")
    watch = stream("watch", "--json", "--for", "loss=nan", "--notify", ntfy.url)
    watch.await_note("Watching")
    go = gate()
    nx("new", "n2/job", f"echo secret loss=nan; {go}; exit 3")
    watch.await_line("matched")
    go.open()
    nx("prompt", "n1/a", "block Is the secret safe?")
    eventually(lambda: ntfy.about("blocked") and ntfy.about("exited 3"))
    nx("gc")
    eventually(lambda: ntfy.about("removed"))
    assert watch.interrupt() == 130
    events = [json.loads(line) for line in watch.lines]
    assert [each["event"] for each in events if each["name"] == "job"] == ["started", "matched", "exited", "removed"]
    assert [each["content"] for each in events if each.get("state") == "blocked"] == ["Is the secret safe?"]
    assert sorted(each["message"] for each in ntfy.received if each["priority"]) == [
        "n1/a is blocked",
        "n2/job exited 3",
    ]
    assert (len(ntfy.received), ntfy.about("secret")) == (len(events), [])


def test_watch_sends_content_on_request_and_reports_silence(nx, stream, ntfy):
    watch = stream("watch", "--on", "n1", "--for", "ERROR", "--quiet", 0.5, "--content", "--notify", ntfy.url)
    watch.await_note("Watching")
    nx("new", "n1/job", "echo ERROR 42; cat")
    eventually(lambda: ntfy.about("ERROR 42") and ntfy.about("quiet"))


def test_watch_reports_a_node_that_is_lost_and_comes_back(nx, fleet, stream):
    fleet.alias("flaky", fleet.ports["n1"])
    fleet.configure(["flaky"])
    watch = stream("watch", "--on", "flaky")
    watch.await_note("Watching")
    fleet.alias("flaky", 1)
    fleet.close_ssh_masters()
    watch.await_line("flaky is unreachable: connection refused")
    fleet.alias("flaky", fleet.ports["n1"])
    watch.await_line("flaky is back")
    assert len(watch.lines) == 2


def test_a_notification_is_text_also_for_a_service_that_takes_html(nx, agent, stream, ntfy):
    agent("n1/a", "--prompt", "block Is 1 <b 2?", state="blocked")
    stream("watch", "--content", "--notify", f"json://127.0.0.1:{ntfy.server_port}/?format=html")
    assert "&lt;b" in eventually(lambda: ntfy.about("blocked"))[0]["message"]


def test_prompts_at_the_same_moment_never_merge(nx, agent, stream):
    taken = agent("n3/a")
    prompts = {text: stream("prompt", "n3/a", text) for text in ("alpha", "beta", "gamma", "delta")}
    sent = [text for text, each in prompts.items() if each.finish() == 0]
    assert sent
    eventually(lambda: sorted(taken()), sorted(sent))


def test_a_draft_does_not_hide_a_failure_and_a_first_prompt_is_no_shell_command(nx, agent):
    agent("n3/a", "--prompt", "fail", state="error")
    nx("send", "--no-enter", "a", "hm")
    seen = eventually(lambda: [each for each in nx("agents", "--json").json["agents"] if each["draft"]])
    assert seen[0]["state"] == "error"
    assert "shell command" in nx("new", "--agent", "codex", "--prompt", "!ls", "n3/b", code=2).err
