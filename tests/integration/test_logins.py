"""A job gets what the user has at a prompt on its node, whatever the start-up files there do."""

import json
import subprocess

import pytest

from tests.support.polling import eventually
from tests.support.programs import write_script
from tests.support.systems import NOISE
from tests.support.workspaces import await_content

ASKS = {
    "yes or no": ("printf 'Update now? [Y/n] '; read -r answer", "Update now? [Y/n]"),
    "one key": ("read -rn 1 -p 'Update now? [Y/n] ' answer", "Update now? [Y/n]"),
    "with a line editor": ("read -rep 'Update now? [Y/n] ' answer", "Update now? [Y/n]"),
    "a field": ("read -rep 'Project name: ' answer", "Project name:"),
    "a passphrase": ("printf 'Passphrase: ' >/dev/tty; read -rs answer </dev/tty", "Passphrase:"),
}


@pytest.fixture
def home_with(fleet, odd_node):
    """home_with(bashrc="…") gives a lived-in node with those lines at the end of its files."""

    def start(shell=None, **files):
        node = odd_node(lived_in=True, shell=shell)
        for name, lines in files.items():
            path = fleet.home(node) / (".config/fish/config.fish" if name == "fish" else f".{name}")
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("a") as file:
                file.write(f"{lines}\n")
        return node

    return start


@pytest.fixture(params=ASKS)
def asking(request, home_with):
    """A node whose login asks something, and the question."""
    step, question = ASKS[request.param]
    return home_with(bashrc=f'{step}; export ANSWER="$answer"'), question


@pytest.fixture
def reports(fleet):
    """reports() gives the directories of this test's logins."""
    earlier = set(fleet.root.glob("tmp/nx-login.*"))
    return lambda: set(fleet.root.glob("tmp/nx-login.*")) - earlier


@pytest.fixture
def service(tmp_path):
    """service("make") gives a workspace with that command."""

    def write(command):
        (tmp_path / "api.json").write_text(json.dumps({"session_name": "api", "windows": [{"panes": [command]}]}))
        return tmp_path / "api.json"

    return write


@pytest.mark.core
@pytest.mark.parametrize(
    ("words", "out"),
    [
        (["node", "-v"], "v22"),
        (["nvm use v20 && node"], "v20"),
        (["echo $CONDA_DEFAULT_ENV; conda activate ml; echo $CONDA_DEFAULT_ENV"], "base\nml"),
        (["bash", "-c", "module load cuda; echo $LOADEDMODULES"], "cuda"),
        (["umask; ulimit -n"], "0027\n1000"),
        (["ll -d / | cut -c 1"], "d"),
        (["touch gone; rm gone; ls gone 2>/dev/null || echo removed"], "removed"),
        (["env | grep -c -e ^NX_L -e ^NX_U -e ^BASH_ENV -e ^ZDOTDIR; :"], "0"),
    ],
)
def test_a_job_has_all_that_the_login_sets_up_and_none_of_its_noise(nx, words, out):
    done = nx("run", "--on", "n1", "--", *words)
    assert (done.out, done.err) == (f"{out}\n", "")


def test_a_function_can_be_the_program(nx):
    nx("run", "--on", "n1", "--", "conda", "activate", "ml")
    nx("new", "n1/job", "conda", "activate", "ml")
    nx("wait", "n1/job")


def test_every_way_to_start_a_job_logs_in_and_keeps_the_noise_out(nx, fleet, tmux, reports, tmp_path):
    job = f'echo "$(node) $MODULEPATH" | tee -a {tmp_path}/out; exec cat'
    nx("new", "--env", "MODULEPATH=mine", "--log", tmp_path / "log", "n1/job", job)
    await_content(tmp_path / "out", "v22 mine\n")
    nx("restart", "--force", "n1/job")
    await_content(tmp_path / "out", "v22 mine\n" * 2)
    nx("snapshot")
    assert NOISE not in tmux.screen("n1/job")
    fleet.kill_tmux_servers()
    nx("restore")
    await_content(tmp_path / "out", "v22 mine\n" * 3)
    assert NOISE not in nx("logs", "n1/job").out + (tmp_path / "log").read_text()
    eventually(reports, set())


@pytest.mark.parametrize(
    ("shell", "files"),
    [
        ("bash", {"bashrc": "export MINE=$(cat .mine)"}),
        ("bash", {"bashrc": "shopt -u extglob; set -eu; export MINE=yes"}),
        ("bash", {"bashrc": "MINE=yes"}),
        ("zsh", {"zshrc": "MINE=yes"}),
        ("bash", {"bashrc": "PROMPT_COMMAND='export MINE=$(cat .here)'"}),
        ("zsh", {"zshrc": "hook() { export MINE=$(cat .here); }; precmd_functions+=(hook)"}),
        ("fish", {"fish": "function hook --on-event fish_prompt; set -gx MINE (cat .here); end"}),
    ],
)
def test_the_login_runs_at_home_and_its_prompt_hooks_in_the_jobs_directory(nx, home_with, tmp_path, shell, files):
    node = home_with(shell, mine="yes", **files)
    (tmp_path / ".here").write_text("yes")
    assert nx("run", "--on", node, "--dir", tmp_path, "echo $MINE").out == "yes\n"
    assert nx("run", "--on", node, "--dir", tmp_path, "--env", "MINE=given", "echo $MINE").out == "given\n"


def test_a_function_that_wraps_a_program_wraps_an_argv_too(nx, home_with):
    node = home_with(bashrc='node() { echo "wrapped $1"; }')
    assert nx("run", "--on", node, "--", "node", "a b").out == "wrapped a b\n"


def test_a_login_that_hangs_with_no_terminal_is_ended_and_named(nx, fleet, home_with):
    node = home_with(bashrc="until read -r answer; do sleep 0.123; done")
    assert "has not finished in 10 s" in nx("new", f"{node}+screen/job", "cat", code=1).err
    assert "sleep 0.123" not in fleet.processes(node).values()


def test_what_the_login_unsets_is_gone(nx, home_with):
    node = home_with(bashrc="unset LANG")
    assert nx("run", "--on", node, "echo ${LANG-unset}").out == "unset\n"


@pytest.mark.parametrize(
    ("shell", "files"),
    [
        ("zsh", {"zshrc": "echo noise; export MINE=yes"}),
        ("fish", {"fish": "status is-interactive; and echo noise; and set -gx MINE yes"}),
        ("tcsh", {"login": "echo noise; setenv MINE yes"}),
        ("mksh", {"mkshrc": "echo noise; export MINE=yes"}),
        ("dash", {"profile": "export MINE=yes"}),
        ("bash", {"bashrc": "exec zsh", "zshrc": "echo noise; export MINE=yes"}),
        ("bash", {"bashrc": "zsh", "zshrc": "echo noise; export MINE=yes"}),
        ("bash", {"bashrc": "exec fish", "fish": "status is-interactive; and set -gx MINE yes"}),
        ("bash", {"bashrc": "export MINE=yes; exec >/dev/null; sleep 30 &"}),
    ],
)
def test_with_any_shell_at_the_prompt_the_job_runs_once_and_has_the_terminal(nx, tmux, home_with, shell, files):
    job = f"{home_with(shell, **files)}/job"
    nx("new", job, 'echo "mine $MINE"; exec sleep 600')
    tmux.await_text(job, "mine")
    nx("send", "--raw", job, "C-c")
    nx("wait", job, code=130)
    assert nx("logs", job).out.replace("^C", "").strip() == "mine yes"


@pytest.mark.parametrize(("shell", "files"), [("zsh", {}), ("bash", {"bashrc": "exec zsh"})])
def test_the_functions_of_zsh_are_there(nx, home_with, shell, files):
    node = home_with(shell, zshrc="greet() { echo hi $1; }; alias hello='greet you'", **files)
    assert nx("run", "--on", node, "greet me; hello").out == "hi me\nhi you\n"
    assert nx("run", "--on", node, "--", "greet", "a;b").out == "hi a;b\n"


def test_a_login_that_ends_early_is_reported_and_the_command_runs(nx, home_with):
    node = home_with(bashrc="echo 'no logins today'; exit")
    done = nx("run", "--on", node, "echo ran")
    assert (done.out, "ended before its prompt" in done.err, "no logins today" in done.err) == ("ran\n", True, True)
    assert "[FAIL] start-up: a login ends before its prompt" in nx("doctor", node, code=1).out


def test_the_question_of_a_login_is_shown_and_the_job_runs_after_the_answer(nx, tmux, asking):
    node, question = asking
    nx("new", f"{node}/job", 'echo "answer $ANSWER"')
    eventually(lambda: question in nx("peek", f"{node}/job").out)
    nx("send", f"{node}/job", "n")
    nx("wait", f"{node}/job", "--for", "answer n$")


def test_run_and_doctor_show_the_question_too(nx, asking, tmp_path):
    node, question = asking
    assert f"each job would wait for an answer to '{question}" in nx("doctor", node, code=1).out
    with (
        (tmp_path / "err").open("w") as err,
        nx.start("run", "--on", node, "--name", "job", "echo ran", stderr=err) as run,
    ):
        eventually(lambda: question in (tmp_path / "err").read_text())
        nx("send", f"{node}/job", "n")
        assert run.communicate(timeout=30)[0] == b"ran\n"


def test_a_job_whose_login_waits_can_be_killed_and_never_runs(nx, home_with, reports, tmp_path):
    node = home_with(bashrc=ASKS["yes or no"][0])
    assert "its login waits for an answer" in nx("new", f"{node}/job", f"nvm >{tmp_path}/ran").err
    nx("kill", "--grace", 100, f"{node}/job")
    eventually(reports, set())
    assert not (tmp_path / "ran").exists()


def test_a_workspace_never_answers_a_question_and_runs_after_it(nx, asking, service, tmp_path):
    node, question = asking
    assert question in nx("apply", "--on", node, service(f'echo "answer $ANSWER" >>{tmp_path}/out'), code=1).err
    nx("send", f"{node}/api", "n")
    await_content(tmp_path / "out", "answer n\n")


def test_a_playbook_returns_although_a_shell_still_asks(fleet, nx, playbook, home_with, service, tmp_path):
    node = home_with(bashrc=ASKS["yes or no"][0])
    fleet.inventory.write_text(node)
    file = str(service(f"echo ran >{tmp_path}/out"))
    assert "Update now?" in playbook.run("apply", nexus_on=node, nexus_file=file, code=2).out
    nx("send", f"{node}/api", "n")
    await_content(tmp_path / "out", "ran\n")


def test_a_new_shell_tells_of_its_question(nx, asking):
    node, question = asking
    assert question in nx("new", f"{node}/shell").err


@pytest.mark.core
@pytest.mark.parametrize(("shell", "mux"), [("bash", ""), ("dash", ""), ("bash", "+screen")])
def test_text_for_a_new_shell_arrives_although_its_start_drops_typeahead(nx, home_with, tmp_path, shell, mux):
    node = home_with(shell, profile="printf loading; sleep 1; timeout --foreground 0.1 cat >/dev/null; echo")
    assert nx("new", f"{node}{mux}/shell").err == ""
    nx("send", f"{node}{mux}/shell", f"echo arrived >{tmp_path}/out; exit")
    await_content(tmp_path / "out", "arrived\n")


@pytest.mark.core
@pytest.mark.parametrize("node", ["local", "n1", "n2"])
@pytest.mark.parametrize("words", [["pyhton", "x.py"], ["pyhton x.py >log 2>&1 && echo done"]])
def test_a_program_that_is_not_there_is_named_and_takes_no_name(nx, node, words):
    assert "no program 'pyhton'" in nx("new", f"{node}/t", *words, code=1).err
    assert nx.sessions("--on", node) == {}


@pytest.mark.parametrize("line", ["nvm use v20", "pyhton || true", "source /dev/null", "X=1 true", "./later.sh"])
def test_a_program_that_is_there_is_not_refused(nx, tmp_path, line):
    write_script(tmp_path / "later.sh", "")
    assert nx("new", "--dir", tmp_path, "n1/t", line).err == ""
    nx("wait", "n1/t")


def test_a_file_that_cannot_be_run_is_no_program(nx):
    assert "no program '/etc/passwd'" in nx("new", "n1/t", "/etc/passwd", "x", code=1).err


def test_a_playbook_fails_on_a_program_that_is_not_there(playbook):
    assert (
        "no program 'pyhton'" in playbook.run("new", nexus_on="n1", nexus_name="t", nexus_command="pyhton", code=2).out
    )


def test_list_sees_the_sockets_of_a_login_and_logs_in_once(nx, fleet, home_with, tmp_path_factory):
    sockets, logins = fleet.root / "tmux/own", tmp_path_factory.mktemp("logins") / "count"
    sockets.mkdir(exist_ok=True)
    node = home_with(bashrc=f"export TMUX_TMPDIR={sockets} SCREENDIR={sockets}/screen; echo >>{logins}")
    place = {"env": fleet.node_env(node) | {"TMUX_TMPDIR": sockets, "SCREENDIR": sockets / "screen"}, "check": True}
    subprocess.run(["tmux", "new", "-d", "-s", "mine", "echo here; exec cat"], **place)
    subprocess.run(["screen", "-dmS", "old", "cat"], **place)
    try:
        eventually(lambda: sorted(nx.sessions("--all", "--on", node)), [f"{node}/mine", f"{node}/old"])
        assert nx("peek", f"{node}+tmux@default/mine").out == "here\n"
        nx("send", f"{node}+screen/old", "x")
        nx("list", "--all")
        assert logins.read_text() == "\n"
    finally:
        fleet.kill_other_multiplexers()


def test_a_tmux_that_only_the_login_finds_costs_one_login(nx, fleet, odd_node, tmp_path):
    node = odd_node(lived_in=True, tmux_on_path=False, tmux_on_login_path=False)
    with (fleet.home(node) / ".bashrc").open("a") as bashrc:
        bashrc.write(f"PATH={fleet.tmux.parent}:$PATH; export TOKEN=s3cret; echo >>{tmp_path}/logins\n")
    for _ in range(3):
        assert nx.unreachable("--on", node) == {}
    assert (tmp_path / "logins").read_text() == "\n"
    [kept] = fleet.home(node).glob(".cache/nexus/login*")
    assert "s3cret" not in kept.read_text()


@pytest.mark.both_engines
@pytest.mark.parametrize("shell", ["zsh", "fish"])
@pytest.mark.thorough
def test_a_shell_in_the_place_of_each_ssh_command_is_named(nx, fleet, odd_node, shell):
    node = odd_node()
    (fleet.home(node) / ".bashrc").write_text(f"exec {shell}\n")
    for words in (["run", "--on", node, "true"], ["doctor", node]):
        done = nx(*words, code=None)
        assert (done.code != 0, "only in interactive shells" in (done.out + done.err).lower()) == (True, True), done


def test_doctor_finds_an_own_tmux_that_would_end_each_session(nx, fleet, odd_node):
    node = odd_node()
    (fleet.home(node) / ".tmux.conf").write_text("set -g exit-unattached on\n")
    assert ".tmux.conf turns exit-unattached on" in nx("doctor", node).out
