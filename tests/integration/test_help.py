import re
from importlib.metadata import version
from pathlib import Path

import pytest

from tests.support.client import Program
from tests.support.programs import program


@pytest.mark.parametrize("option", ["--version", "-V"])
def test_the_version_is_that_of_the_package(nx, option):
    assert version("nexus-fleet") in nx(option).out


def test_the_help_of_every_command_has_an_example(nx):
    commands = re.findall(r"^  ([a-z]+)\b", nx("--help").out.partition("Commands:")[2].split("\n\n")[0], re.MULTILINE)
    assert {"list", "new", "attach", "peek", "logs", "send", "kill", "gc", "controller"} <= set(commands)
    assert [name for name in commands if "Example" not in nx(name, "--help").out] == []


@pytest.mark.parametrize("option", ["--help", "--version"])
def test_help_and_version_do_not_load_ansible(nx, option):
    imported = re.findall(r"\| +(\S+)$", nx.with_env(PYTHONPROFILEIMPORTTIME=1, NX_WARM=0)(option).err, re.MULTILINE)
    assert "nx" in imported
    assert not {"ansible", "ansible_runner"} & set(imported)


@pytest.mark.parametrize("args", [("lsit",), ("peek",), ("list", "--status", "asleep"), ("peek", "-n", "many", "api")])
def test_bad_usage_exits_2(nx, args):
    result = nx(*args, code=2)
    assert result.err
    assert result.out == ""


@pytest.mark.parametrize(
    ("line", "offered"), [("nx pe", "peek"), ("nx peek n1/a", "n1/api"), ("nx kill ap", "api"), ("nx new --on n", "n3")]
)
def test_bash_completes_commands_sessions_and_nodes(nx, tmux, line, offered):
    tmux.start("n1/api")
    script = f"""
        eval "$(nx completion bash)"
        COMP_WORDS=({line}) COMP_CWORD={line.count(" ")}
        $(complete -p nx | sed 's/.*-F //; s/ .*//') nx
        printf '%s\\n' "${{COMPREPLY[@]}}"
    """
    assert offered in Program(Path(program("bash")), nx.env, nx.cwd)("-c", script).out


def test_fish_completes_sessions(nx, tmux):
    tmux.start("n1/api")
    script = "nx completion fish | source; complete --do-complete 'nx peek n1/'"
    assert "n1/api" in Program(Path(program("fish")), nx.env, nx.cwd)("--no-config", "-c", script).out


def test_zsh_completes_sessions(nx, tmux, terminal):
    tmux.start("n1/api-server")
    screen = terminal(Program(Path(program("zsh")), nx.env, nx.cwd), "-f")
    screen.type('autoload compinit; compinit -Du; eval "$(nx completion zsh)"; echo $((6 * 7))ready\n')
    screen.expect("42ready")
    screen.type("nx peek n1/a\t")
    screen.expect("pi-server")
