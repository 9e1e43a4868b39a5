import pytest

from tests.support.polling import eventually
from tests.support.programs import write_script


@pytest.mark.core
@pytest.mark.both_engines
@pytest.mark.parametrize("address", ["local/api", "n1/api"])
def test_words_are_typed_and_then_enter(nx, recorder, address):
    pane = recorder(address)
    assert nx("send", address, "rm", "-i", "x").out == f"Sent to {address}\n"
    assert pane.take() == b"rm -i x\r"


@pytest.mark.core
def test_text_that_tmux_would_interpret_arrives_as_text(nx, recorder):
    pane = recorder("n1/api")
    for text in ["select 1;", ";", r"find . -exec true {} \;", "-----BEGIN X-----", "Enter", "C-c", "--help"]:
        nx("send", "n1/api", text)
        assert pane.take() == f"{text}\r".encode()


def test_enter_can_be_left_out_and_one_double_dash_is_dropped(nx, recorder):
    pane = recorder("n1/api")
    nx("send", "--no-enter", "n1/api", "--", "--", "x")
    assert pane.take() == b"-- x"


@pytest.mark.core
def test_raw_takes_key_names_and_adds_no_enter(nx, recorder):
    pane = recorder("n1/api")
    nx("send", "--raw", "n1/api", "C-c", "Tab", "x")
    assert pane.take() == b"\x03\tx"


def test_a_lone_key_name_gets_a_hint(nx, recorder):
    recorder("n1/api")
    assert "--raw" in nx("send", "n1/api", "C-c").err


def test_an_unknown_key_is_refused_before_any_is_sent(nx, recorder):
    pane = recorder("n1/api")
    assert "C-c" in nx("send", "--raw", "n1/api", "x", "Ctrl-c", code=2).err
    assert pane.take() == b""


@pytest.mark.core
def test_a_pane_in_copy_mode_gets_the_text(nx, tmux, recorder):
    pane = recorder("n1/api")
    tmux("n1", "copy-mode", "-t", "=api:")
    nx("send", "n1/api", "hello")
    eventually(pane.file.read_bytes, b"hello\r")


@pytest.mark.core
@pytest.mark.parametrize("args", [("n1/job", "hello"), ("--raw", "n1/job", "Enter")])
def test_an_exited_session_is_an_error_and_the_server_lives(nx, tmux, args):
    tmux.exited("n1/job")
    assert "exited" in nx("send", *args, code=1).err
    assert tmux.names("n1") == ["job"]
    assert tmux("n1", "list-buffers") == ""


@pytest.mark.core
def test_several_lines_are_one_paste_and_then_one_enter(nx, recorder):
    pane = recorder("n1/api", bracketed_paste=True)
    nx("send", "n1/api", "-", stdin="one\ntwo\nthree\n")
    assert pane.take().replace(b"\n", b"\r") == b"\x1b[200~one\rtwo\rthree\x1b[201~\r"


@pytest.mark.both_engines
def test_a_megabyte_on_stdin_arrives_whole(nx, recorder):
    pane = recorder("n1/api")
    text = "".join(f"{number:07},'é;" for number in range(90_000))
    nx("send", "--no-enter", "n1/api", "-", stdin=text)
    assert pane.take() == text.encode()


def test_nul_is_refused(nx, recorder):
    pane = recorder("n1/api")
    assert "NUL" in nx("send", "n1/api", "-", stdin="a\0b", code=2).err
    assert pane.take() == b""


def test_a_line_is_refused_by_the_nodes_own_limit(nx, fleet, tmux, odd_node, tmp_path):
    write_script(tmp_path / "darwin/uname", '[ "$1" = -s ] && echo Darwin || exec /bin/uname "$@"')
    mac = odd_node(rc=f'PATH="{tmp_path}/darwin:$PATH"')
    for node in (mac, "local"):
        tmux.start(f"{node}/cat", f"exec cat >{tmp_path}/{node}")
    assert "1,023 bytes" in nx("send", f"{mac}/cat", "x" * 2000, code=1).err
    nx("send", f"{mac}/cat", "y" * 1023)
    nx("send", "local/cat", "x" * 2000)
    eventually(
        lambda: [(tmp_path / node).read_text() for node in (mac, "local")], ["y" * 1023 + "\n", "x" * 2000 + "\n"]
    )
