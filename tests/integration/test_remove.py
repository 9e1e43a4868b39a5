import pytest

from tests.support.polling import eventually


@pytest.mark.core
@pytest.mark.both_engines
def test_kill_ends_the_named_sessions_alone(nx, tmux):
    for address in ("local/api", "n1/api", "n1/db", "n2/api"):
        tmux.start(address)
    lines = nx("kill", "local/api", "n1/api").out.splitlines()
    assert sorted(lines) == ["Killed session local/api", "Killed session n1/api"]
    assert [tmux.names(node) for node in ("local", "n1", "n2")] == [[], ["db"], ["api"]]


@pytest.fixture
def leftovers(tmux):
    tmux.exited("local/old", 0)
    tmux.exited("n1/crashed", 1)
    tmux.start("n1/live")
    return lambda: tmux.names("local") + tmux.names("n1")


@pytest.mark.core
@pytest.mark.both_engines
def test_gc_reaps_exited_sessions_and_asks_nothing_without_a_terminal(nx, leftovers):
    assert sorted(nx("gc").out.splitlines()) == ["Reaped local/old", "Reaped n1/crashed"]
    assert leftovers() == ["live"]


def test_a_dry_run_only_reports(nx, leftovers):
    assert nx("gc", "--dry-run").out == "Would reap: local/old [EXITED 0], n1/crashed [EXITED 1]\n"
    assert leftovers() == ["old", "crashed", "live"]


@pytest.mark.parametrize(
    ("options", "left"),
    [
        (["--succeeded"], ["crashed", "live"]),
        (["crashed"], ["old", "live"]),
        (["--on", "n1"], ["old", "live"]),
        (["--older-than", "2d"], ["old", "crashed", "live"]),
    ],
)
def test_gc_can_be_narrowed(nx, leftovers, options, left):
    nx("gc", *options)
    assert leftovers() == left


@pytest.mark.parametrize("skew", [3 * 86400, -3 * 86400])
def test_an_age_goes_by_the_nodes_clock(nx, leftovers, tmp_path, skew):
    (tmp_path / "sitecustomize.py").write_text(f"import time\nreal = time.time\ntime.time = lambda: real() + {skew}\n")
    skewed = nx.with_env(PYTHONPATH=tmp_path, NX_WARM=0)
    skewed("gc", "--older-than", "2d")
    assert leftovers() == ["old", "crashed", "live"]
    eventually(lambda: "n1/crashed" in nx("gc", "--dry-run", "--older-than", "1s").out)
    skewed("gc", "--older-than", "1s", "--on", "n1")
    assert leftovers() == ["old", "live"]


def test_a_bad_age_is_refused(nx, leftovers):
    assert "soon" in nx("gc", "--older-than", "soon", code=2).err
    assert leftovers() == ["old", "crashed", "live"]


@pytest.mark.parametrize(("answer", "left"), [("y", ["live"]), ("", ["old", "crashed", "live"])])
def test_gc_asks_on_a_terminal(nx, terminal, leftovers, answer, left):
    screen = terminal(nx, "gc")
    screen.expect("Reap 2 exited sessions? [y/N]")
    screen.type(f"{answer}\n")
    screen.finish()
    assert leftovers() == left


def test_yes_skips_the_question(nx, terminal, leftovers):
    assert terminal(nx, "gc", "--yes").finish() == 0
    assert leftovers() == ["live"]


@pytest.mark.core
def test_gc_spares_what_came_to_life_or_exited_while_it_asked(nx, tmux, terminal, leftovers):
    screen = terminal(nx, "gc")
    screen.expect("[y/N]")
    tmux("n1", "respawn-pane", "-t", "=crashed:", "sleep 600")
    tmux.exited("n1/later")
    screen.type("y\n")
    screen.finish()
    assert leftovers() == ["crashed", "later", "live"]


def test_two_names_for_one_account_reap_each_session_once(nx, tmux, tmp_path):
    inventory = tmp_path / "hosts.ini"
    inventory.write_text("n1\ntwin ansible_host=n1\n")
    tmux.exited("n1/job")
    assert len(nx("gc", "-i", inventory).out.splitlines()) == 1
    assert tmux.names("n1") == []


def test_localhost_beside_local_reaps_each_session_once(nx, tmux, fleet, tmp_path):
    inventory = tmp_path / "hosts.ini"
    inventory.write_text("localhost ansible_connection=local\n")
    fleet.configure(["local"], f'inventory = "{inventory}"')
    tmux.exited("local/job")
    assert len(nx("gc").out.splitlines()) == 1
    assert tmux.names("local") == []
