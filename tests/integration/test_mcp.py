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
def test_on_confines_every_tool(nx, tmux):
    for address in ("n1/mine", "n2/theirs"):
        tmux.start(address, "echo word; exec cat")

    async def script(_, call):
        assert [row["name"] for row in (await call("list", on="all"))["sessions"]] == ["mine"]
        assert {row["node"] for row in (await call("grep", pattern="word"))["matches"]} == {"n1"}
        for tool, arguments in [
            ("kill", {"name": "n2/theirs"}),
            ("capture", {"name": "theirs"}),
            ("run", {"command": ":"}),
        ]:
            assert isinstance(await call(tool, **arguments), str)

    session(nx, ["--allow-write", "--on", "n1"], script)
    assert (tmux.names("n2"), tmux.names("local")) == (["theirs"], [])
