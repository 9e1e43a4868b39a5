import pytest

AIMED = [("peek",), ("logs",), ("attach",), ("kill",), ("gc",), ("send", "hello")]


@pytest.mark.core
@pytest.mark.parametrize("name", ["api", "n1/api", "local/api"])
def test_a_name_never_means_a_longer_one(nx, recorder, terminal, name):
    panes = [recorder("n1/api-2"), recorder("local/api-2")]
    for command, *text in AIMED:
        screen = terminal(nx, command, name, *text)
        assert screen.finish() == 3, command
        assert "Session not found" in screen.output
    assert [pane.take() for pane in panes] == [b"", b""]


def test_a_miss_suggests_near_names(nx, tmux):
    tmux.start("n1/build-10")
    assert "build-10" in nx("kill", "build-1", code=3).err


@pytest.mark.core
@pytest.mark.parametrize("name", ["my job", "a|b", "café", "日本", "-x", "a/b", "{{ 1 }}", "007"])
def test_a_name_made_with_plain_tmux_works_in_every_command(nx, tmux, recorder, name):
    address = f"n1/{name}"
    pane = recorder(address)
    assert list(nx.sessions("--on", "n1")) == [address]
    assert nx("peek", address).out == "recording\n"
    nx("send", address, "hello")
    assert pane.take() == b"hello\r"
    nx("kill", address)
    assert tmux.names("n1") == []


def test_an_exact_name_beats_a_glob(nx, tmux):
    tmux.start("n1/api")
    tmux.start("n1/a*")
    nx("kill", "n1/a*")
    assert tmux.names("n1") == ["api"]


@pytest.mark.both_engines
def test_a_bare_name_is_found_across_the_fleet(nx, recorder):
    pane = recorder("n3/api")
    assert nx("send", "api", "hello").out == "Sent to n3/api\n"
    assert pane.take() == b"hello\r"


def test_an_ambiguous_name_is_refused_without_a_terminal(nx, recorder):
    panes = [recorder("local/api"), recorder("n1/api")]
    for args in [("peek", "api"), ("send", "api", "hello"), ("kill", "api")]:
        assert "Ambiguous session. Matches: local/api, n1/api. Use fully qualified name." in nx(*args, code=4).err
    assert [pane.take() for pane in panes] == [b"", b""]


def test_a_node_outside_the_fleet_is_an_error(nx):
    result = nx("peek", "stranger/api", code=None)
    assert result.code in (2, 3)
    assert "nodes add" in result.err


def test_a_qualified_name_contacts_that_node_alone(nx, tmux, fleet, silent_node):
    fleet.configure(["n1", "silent"])
    tmux.start("n1/api")
    nx("peek", "n1/api")
    silent_node.setblocking(False)
    with pytest.raises(BlockingIOError):
        silent_node.accept()


def test_fzf_picks_among_matches(nx, tmux, terminal):
    tmux.start("n1/api")
    tmux.start("n2/api")
    screen = terminal(nx.with_env(FZF_DEFAULT_OPTS="--query n2/ --select-1"), "kill", "api")
    assert screen.finish() == 0
    assert (tmux.names("n1"), tmux.names("n2")) == (["api"], [])


def test_fzf_shows_a_preview_of_the_session(nx, tmux, terminal):
    tmux.start("n1/it's", "echo PRE''VIEW; exec cat")
    terminal(nx, "attach").expect("PREVIEW")


@pytest.mark.core
def test_each_node_is_asked_through_its_own_connection_whichever_comes_first(nx, tmux, fleet):
    for address in ("local/here", "n1/there"):
        tmux.start(address)
    for hosts in ("local ansible_connection=local\nn1", "n1\nlocal ansible_connection=local"):
        fleet.inventory.write_text(hosts)
        assert sorted(nx.sessions("-i", fleet.inventory)) == ["local/here", "n1/there"]


def test_without_fzf_a_numbered_list_has_the_default_node_first(nx, tmux, terminal, fleet, tmp_path):
    for tool in fleet.tools.iterdir():
        if tool.name != "fzf":
            (tmp_path / tool.name).symlink_to(tool)
    fleet.configure(["n1", "n2"], 'default_node = "n2"')
    tmux.start("n1/api", "echo last words; exec cat")
    tmux.start("n2/api")
    tmux.await_text("n1/api", "last words")
    screen = terminal(nx.with_env(PATH=f"{fleet.root}/bin:{fleet.tmux.parent}:{tmp_path}"), "kill", "api")
    screen.expect("2) n1/api  [RUNNING]  last words")
    screen.type("1\n")
    assert screen.finish() == 0
    assert (tmux.names("n1"), tmux.names("n2")) == (["api"], [])


def test_while_a_node_is_unreachable_a_bare_name_reads_but_does_not_write(nx, recorder, refusing_node):
    pane = recorder("n1/api")
    peek = nx("peek", "api")
    assert peek.out == "recording\n"
    assert refusing_node in peek.err
    assert "n1/api" in nx("send", "api", "hello", code=4).err
    assert "n1/api" in nx("kill", "api", code=4).err
    assert pane.take() == b""


def test_while_a_node_is_unreachable_a_terminal_is_asked_before_a_write(nx, tmux, terminal, refusing_node):
    tmux.start("n1/api")
    screen = terminal(nx, "kill", "api")
    screen.expect("[y/N]")
    screen.type("y\n")
    assert screen.finish() == 0
    assert tmux.names("n1") == []
