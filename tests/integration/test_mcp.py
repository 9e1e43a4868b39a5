"""nx mcp, through the SDK's own client."""

import asyncio

import pytest

from tests.support.agents import install_standin

mcp = pytest.importorskip("mcp", reason="the extra 'mcp' is not installed")

READS = {"list", "capture", "grep", "wait", "agents"}


def session(nx, options, script):
    async def run():
        server = mcp.StdioServerParameters(command=str(nx.path), args=["mcp", *options], env=nx.env, cwd=nx.cwd)
        async with mcp.Client(server) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                return result.content[0].text if result.is_error else result.structured_content

            await script({tool.name for tool in (await client.list_tools()).tools}, call)

    asyncio.run(run())


def test_every_tool_is_listed_and_works(nx, fleet):
    install_standin(fleet, "n2")

    async def script(tools, call):
        assert tools == READS | {"new", "send", "prompt", "run", "kill"}
        await call("new", name="n1/x", command="cat")
        await call("send", name="x", text="hello {{ 1 }}")
        assert (await call("wait", name="x", pattern="hello"))["sessions"][0]["line"] == "hello {{ 1 }}"
        assert (await call("capture", name="n1/x"))["sessions"][0]["text"].startswith("hello")
        assert (await call("grep", pattern="hel+o"))["matches"][0]["node"] == "n1"
        await call("new", name="n2/a", agent="claude")
        await call("wait", name="n2/a", states=["idle"])
        assert (await call("prompt", name="a", text="hi", wait=True))["sessions"][0]["state"] == "idle"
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
        ("send", {"name": "n2/theirs", "text": "hi"}, outside),
        ("send", {"name": "theirs", "text": "hi"}, "Session not found"),
        ("prompt", {"name": "n2/agent-n2", "text": "hi"}, outside),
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

    session(nx, ["--allow-write", "--on", "n1"], script)
    assert (tmux.names("n2"), tmux.names("local"), theirs.take()) == (["agent-n2", "theirs"], [], b"")
