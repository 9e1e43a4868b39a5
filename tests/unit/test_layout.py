"""The rules that keep the code easy to find and to change."""

import ast
import re
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from ansible_collections.nexus.fleet.plugins.module_utils.mux.registry import KNOWN
from ansible_collections.nexus.fleet.plugins.module_utils.operations.node_info import TOOLS
from ansible_collections.nexus.fleet.plugins.module_utils.shell_library import FUNCTIONS

ROOT = Path(__file__).parents[2]
FILES = [
    path.relative_to(ROOT)
    for folder in ("src", "plugins")
    for path in (ROOT / folder).rglob("*")
    if path.is_file() and "__pycache__" not in path.parts
]
PYTHON = {path: (ROOT / path).read_text() for path in FILES if path.suffix == ".py"}
SHELL = "".join((ROOT / path).read_text() for path in FILES if path.suffix == ".sh")
DEFINITIONS = re.findall(r"^((?:#.*\n)*)(nx_\w+)\(\) [{(]$", SHELL, re.MULTILINE)
COMMENTS = {name: re.sub(r"# shellcheck .*\n", "", comment) for comment, name in DEFINITIONS}
NAMED_BY_ANSIBLE = {"ActionModule", "FilterModule", "LookupModule", "ModuleDocFragment"}


def test_a_folder_fits_in_a_glance():
    sizes = Counter(path.parent for path in FILES if path.parent.name not in ("commands", "modules", "action"))
    assert {folder: size for folder, size in sizes.items() if size > 15} == {}


def test_no_class_name_means_two_things():
    def names(source):
        for node in ast.parse(source).body:
            if isinstance(node, ast.ClassDef):
                yield node.name.lstrip("_")

    uses = Counter(name for source in PYTHON.values() for name in names(source))
    aliases = {name for source in PYTHON.values() for name in re.findall(r"(?m)^([A-Z][a-z]\w+) = ", source)}
    assert {name for name, count in uses.items() if count > 1 or name in aliases} == NAMED_BY_ANSIBLE


def test_only_its_own_folder_knows_tmux():
    knowledge = re.compile(r"[.]tmux[.]|#\{|@nx_|\b(set-option|list-panes|new-session|new-window|send-keys)\b")
    outside = [path for path in FILES if path.suffix in (".py", ".sh") and "tmux" not in path.parent.parts]
    knowing = {path.name for path in outside if knowledge.search((ROOT / path).read_text().replace('f"#{', ""))}
    assert knowing == {"registry.py"}


def test_the_commands_and_mcp_act_on_sessions_only_through_the_shared_api():
    doors = [path for path in PYTHON if path.parent.name in ("commands", "dash", "mcp")]
    assert [path.name for path in doors if re.search(r"play_on|ask_named|resolve_to_change", PYTHON[path])] == []


def test_each_shell_function_is_defined_once_and_used():
    assert sorted(name for _, name in DEFINITIONS) == sorted(FUNCTIONS)
    uses = Counter(re.findall(r"(?<![$\w])nx_\w+(?![\w=(])", "".join([*PYTHON.values(), *FUNCTIONS.values()])))
    by_verb = re.compile(rf"nx_({'|'.join(KNOWN)})_(use|list|find|capture|print_server|remove|attach)")
    assert [name for name in FUNCTIONS if not (uses[name] or by_verb.fullmatch(name))] == []


def variables_read(body):
    return set(re.findall(r"(?:\$\{?#?|\(\()(nx_\w+)", body))


def variables_set(body):
    assigned = re.findall(r"(?<![\w@])(nx_\w+)=", body) + re.findall(r"\bfor (nx_\w+)", body)
    return {*assigned, *(name for names in re.findall(r"read -r ([\w ]+)", body) for name in names.split())}


def called(name):
    return {each for each in re.findall(r"(?<![$\w@])nx_\w+", FUNCTIONS[name]) if each in FUNCTIONS} - {name}


def declared(name):
    return set(re.findall(r"\$(nx_\w+)", COMMENTS[name]))


def private(name, seen=()):
    """What a call changes in its caller's shell, and does not say."""
    if FUNCTIONS[name].endswith(")") or name in seen:
        return set()
    below = {variable for each in called(name) for variable in private(each, (*seen, name))}
    return (variables_set(FUNCTIONS[name]) | below) - declared(name)


@pytest.mark.parametrize("name", sorted(FUNCTIONS))
def test_a_shell_function_says_what_it_does_and_shares_no_hidden_variable(name):
    body = FUNCTIONS[name]
    assert COMMENTS[name]
    given = declared(name).union(*map(declared, called(name)))
    assert variables_read(body) - variables_set(body) - given - {"nx_live_"} == set()
    own = variables_read(body) - given
    assert [each for each in called(name) if own & private(each) - {"_"}] == []
    if body.endswith("}"):
        assert re.findall(r"(?m)^(?!nx_)[a-z]\w*=", body) == []


def test_the_readme_names_each_utility_that_a_node_needs():
    [line] = re.findall(r"(?s)these utilities:(.*?)\.\s", (ROOT / "README.md").read_text())
    assert re.findall(r"\w+", line.replace(" and ", " ")) == list(TOOLS)


@pytest.mark.parametrize("shell", [["dash"], ["bash", "--posix"], ["busybox", "sh"], ["mksh"]], ids=" ".join)
def test_each_kind_of_sh_reads_the_nodes_side(shell):
    read = subprocess.run([*shell, "-n"], input="\n".join(FUNCTIONS.values()), capture_output=True, text=True)
    assert (read.returncode, read.stderr) == (0, "")
