"""Any text arrives unchanged, is never run, and is left nowhere."""

import shlex
import uuid

import pytest
from hypothesis import HealthCheck, Phase, example, given, settings
from hypothesis import strategies as st

from tests.support.polling import eventually

TRAPS = [
    *"'\"\\;\n\t !%*~é😀",
    *["\\;", "\\\\", "$HOME", "#{pid}", "##", "#(touch ran)", "$(touch ran)", "`touch ran`", "; touch ran"],
    *["{{ 7 * 7 }}", "{{ lookup('pipe', 'touch ran') }}", "{% raw %}", "{#", "%s"],
]
EVERY_TRAP = "-" + "".join(TRAPS) + ";"
LETTERS = st.characters(exclude_categories=["Cs", "Cc"], exclude_characters="/")
TEXTS = st.lists(st.sampled_from(TRAPS) | LETTERS, min_size=2, max_size=7).map("".join)


@pytest.fixture
def round_trip(nx, tmux, fleet, recorder, tmp_path):
    """Use a text as a directory, an argument, a variable and typed input on a node, and check what arrived."""

    def check(node, text):
        name = uuid.uuid4().hex[:8]
        directory, report = tmp_path / name / f"d{text}", tmp_path / f"{name}.report"
        directory.mkdir(parents=True)
        caller = nx.within(tmp_path)
        script = f'printf "%s|" "$1" "$VALUE" "$PWD" > {shlex.quote(str(report))}; exec sleep 600'
        caller("new", "--on", node, "--dir", directory, "--env", f"VALUE={text}", name, "sh", "-c", script, "sh", text)
        eventually(lambda: report.exists() and report.read_bytes().decode(), f"{text}|{text}|{directory}|")
        assert caller.sessions("--on", node)[f"{node}/{name}"]["directory"] == str(directory)

        pane = recorder(f"{node}/{name}-typed")
        caller("send", "--no-enter", pane.address, "--", f"{text}.")
        # A terminal gets a line break as a carriage return.
        assert pane.take().decode().replace("\r", "\n") == f"{text}."
        assert [*tmp_path.rglob("ran"), *fleet.home(node).glob("ran"), *fleet.home().glob("ran")] == []

    return check


@pytest.mark.core
@pytest.mark.both_engines
@pytest.mark.parametrize("node", ["local", "n1"])
def test_any_text_arrives_unchanged_and_is_never_run(round_trip, engine, node):
    @settings(
        max_examples=10 if engine == "warm" else 1,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.explicit, Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(TEXTS)
    @example(EVERY_TRAP)
    def check(text):
        round_trip(node, text)

    check()


@pytest.mark.parametrize("shell", ["fish", "tcsh", "zsh", "dash"])
def test_the_login_shell_does_not_matter(round_trip, odd_node, shell):
    round_trip(odd_node(shell=shell), EVERY_TRAP)


@pytest.mark.core
def test_a_node_without_a_locale_keeps_text_and_names_exact(nx, round_trip, odd_node):
    node = odd_node(lang=None)
    round_trip(node, EVERY_TRAP)
    nx("new", "--on", node, "日本", "sleep 600")
    assert f"{node}/日本" in nx.sessions()


@pytest.mark.both_engines
def test_text_is_left_in_no_file_or_buffer(nx, tmux, fleet, recorder):
    secret = uuid.uuid4().hex
    recorder("n1/typed")
    nx("new", "--on", "local,n1", "--env", f"TOKEN={secret}", "api", "sh", "-c", "sleep 600", secret)
    nx("send", "n1/typed", secret)
    eventually(lambda: "sleep 600" in fleet.processes("n1").values())  # its login has come and gone
    files = [path for path in fleet.root.rglob("*") if path.is_file() and not path.is_symlink()]
    holders = [path for path in files if secret.encode() in path.read_bytes()]
    records = [*fleet.records("local"), *fleet.records("n1")]
    assert sorted(holders) == sorted(record / name for record in records for name in ("environment", "launch"))
    assert tmux("n1", "list-buffers") == tmux("local", "list-buffers") == ""
