"""nx mcp, through the SDK's own client."""

import asyncio
import json

import pytest

from tests.support.agents import install_standin
from tests.support.polling import eventually

mcp = pytest.importorskip("mcp", reason="the extra 'mcp' is not installed")

READS = {"list", "capture", "grep", "wait", "agents", "transcript"}


def session(nx, options, script):
    async def run():
        server = mcp.StdioServerParameters(command=str(nx.path), args=["mcp", *options], env=nx.env, cwd=nx.cwd)
        async with mcp.Client(server) as client:

            async def call(tool, progress=None, **arguments):
                result = await client.call_tool(tool, arguments, progress_callback=progress)
                return result.content[0].text if result.is_error else result.structured_content

            await script({tool.name for tool in (await client.list_tools()).tools}, call)

    asyncio.run(run())


def test_every_tool_is_listed_and_works(nx, fleet):
    install_standin(fleet, "n2")

    async def script(tools, call):
        assert tools == READS | {"new", "submit", "send", "prompt", "run", "kill"}
        await call("new", name="n1/x", command="cat")
        await call("send", name="x", text="hello {{ 1 }}")
        assert (await call("wait", name="x", pattern="hello"))["sessions"][0]["line"] == "hello {{ 1 }}"
        assert (await call("capture", name="n1/x"))["sessions"][0]["text"].startswith("hello")
        assert (await call("grep", pattern="hel+o"))["matches"][0]["node"] == "n1"
        await call("submit", name="j{n}", command="exit {n}", on="n3", each={"n": ["4"]}, retries=0)
        assert (await call("wait", name="j4"))["sessions"][0]["exit_code"] == 4
        await call("kill", name="j4")
        await call("new", name="n2/a", agent="claude")
        await call("wait", name="n2/a", states=["idle"])
        assert (await call("prompt", name="a", text="hi", wait=True))["sessions"][0]["answer"] == "Done."
        assert (await call("transcript", name="a"))["sessions"][0]["messages"][0] == {"role": "user", "text": "hi"}
        assert "goes with an agent" in await call("new", name="n2/b", prompt="hi")
        assert (await call("agents"))["agents"][0]["name"] == "a"
        ran = (await call("run", command="echo out; exit 2", on="n3"))["sessions"][0]
        assert (ran["output"], ran["exit_code"]) == ("out\n", 2)
        assert "not a pattern" in await call("kill", name="*/*")
        await call("kill", name="n1/x")
        assert [row["node"] for row in (await call("list"))["sessions"]] == ["n2", "n3"]
        assert "Session not found" in await call("capture", name="x")

    session(nx, ["--allow-write"], script)


def test_a_write_is_refused_without_the_flag(nx, tmux):
    tmux.start("n1/x")

    async def script(tools, call):
        assert tools == READS
        assert "Unknown tool" in await call("kill", name="n1/x")

    session(nx, [], script)
    assert tmux.names("n1") == ["x"]


@pytest.mark.both_engines
def test_on_confines_every_tool(nx, fleet, tmux, recorder):
    tmux.start("n1/mine", "echo recording; exec cat")
    theirs = recorder("n2/theirs")
    for node in ("n1", "n2"):
        install_standin(fleet, node)
        nx("new", "--agent", "claude", f"{node}/agent-{node}")
    nx("wait", "n*/agent-*", "--state", "idle")
    outside = "'n2' is not a node of the fleet"
    refused = [
        ("capture", {"name": "n2/theirs"}, outside),
        ("capture", {"name": "theirs"}, "Session not found"),
        ("wait", {"name": "n2/theirs", "pattern": "recording"}, outside),
        ("new", {"name": "n2/more"}, outside),
        ("new", {"name": "more"}, "'local' is not a node of the fleet"),
        ("submit", {"name": "j", "command": ":", "on": "n2"}, "No node or group matches 'n2'"),
        ("send", {"name": "n2/theirs", "text": "hi"}, outside),
        ("send", {"name": "theirs", "text": "hi"}, "Session not found"),
        ("prompt", {"name": "n2/agent-n2", "text": "hi"}, outside),
        ("transcript", {"name": "n2/agent-n2"}, outside),
        ("answer", {"name": "n2/agent-n2", "dialog": "x", "choice": "1"}, outside),
        ("run", {"command": ":", "on": "n2"}, outside),
        ("run", {"command": ":"}, "'local' is not a node of the fleet"),
        ("kill", {"name": "n2/theirs"}, outside),
    ]

    async def script(tools, call):
        listings = [("list", "sessions", {}), ("grep", "matches", {"pattern": "recording"}), ("agents", "agents", {})]
        assert tools == {tool for tool, _, _ in (*refused, *listings)}
        for tool, key, arguments in listings:
            assert {row["node"] for row in (await call(tool, on="all", **arguments))[key]} == {"n1"}
            assert "No node or group matches" in await call(tool, on="n2", **arguments)
        for tool, arguments, reason in refused:
            assert reason in await call(tool, **arguments), (tool, arguments)

    session(nx, ["--allow-write", "--allow-answer", "--on", "n1"], script)
    assert (tmux.names("n2"), tmux.names("local"), theirs.take()) == (["agent-n2", "theirs"], [], b"")


def test_answer_has_a_flag_of_its_own_and_needs_the_dialog(nx, fleet):
    install_standin(fleet, "n1")
    nx("new", "--agent", "claude", "--prompt", "block", "n1/a")

    async def script(tools, call):
        assert tools == READS | {"answer"}
        [asked] = (await call("wait", name="a", states=["blocked"]))["sessions"]
        assert "dialog" in await call("answer", name="a", choice="no")
        assert "has gone" in await call("answer", name="a", choice="no", dialog="")
        assert (await call("answer", name="a", choice="no", dialog=asked["dialog"]))["sessions"][0]["state"] == "idle"

    session(nx, ["--allow-answer"], script)


def test_an_answer_is_bounded_and_a_long_call_reports_progress_and_stops_when_it_is_cancelled(nx, fleet, tmux):
    nx("new", "n3/long", "seq -f '%0100g' 20000; cat")
    tmux.await_text("n3/long", "0020000")

    def is_followed():
        return any(line.startswith("sleep 0.") for line in fleet.processes("n3").values())

    async def script(tools, call):
        read = await call("capture", name="long", lines=100_000)
        assert (len(json.dumps(read)) < 80_000, read["truncated"], read["sessions"][0]["text"][-6:]) == (
            True,
            True,
            "20000\n",
        )
        heard = asyncio.Event()

        async def progress(*_):
            heard.set()

        waiting = asyncio.create_task(call("wait", progress, name="long", timeout=600))
        await heard.wait()
        await asyncio.to_thread(eventually, is_followed)
        waiting.cancel()
        await asyncio.to_thread(eventually, lambda: not any(is_followed() for _ in range(30)))

    session(nx, [], script)
