"""Every tool of the MCP server, through a real client."""

import asyncio
import statistics
import time

import mcp

from tests.benchmark.bench import Bench
from tests.support.agents import install_standin
from tests.support.polling import eventually

CALLS = {
    "new": {"name": "n1/y", "command": "true"},
    "wait": {"name": "n1/y"},
    "kill": {"name": "n1/y"},
    "capture": {"name": "n1/n1-job1"},
    "send": {"name": "n1/n1-job1", "text": "hi"},
    "run": {"command": "true", "on": "n1"},
    "prompt": {"name": "n1/a", "text": "hi"},
    "list": {},
    "grep": {"pattern": "99"},
    "agents": {},
}


def run(bench: Bench) -> None:
    bench.populate()
    install_standin(bench.fleet, "n1")
    bench.nx("new", "--agent", "claude", "--env", "STANDIN_TURN=0", "n1/a")
    eventually(lambda: "idle" in bench.nx("agents", "--on", "n1").out)
    print("\nThrough MCP")
    for tool, times in asyncio.run(_time_calls(bench)).items():
        print(f"  {tool:<32}{statistics.median(times) * 1000:8.1f} ms")


async def _time_calls(bench: Bench) -> dict[str, list[float]]:
    server = mcp.StdioServerParameters(command=str(bench.nx.path), args=["mcp", "--allow-write"], env=bench.fleet.env)
    times: dict[str, list[float]] = {tool: [] for tool in CALLS}
    async with mcp.Client(server) as client:
        for _ in range(bench.rounds):
            for tool, arguments in CALLS.items():
                started = time.perf_counter()
                if (result := await client.call_tool(tool, arguments)).is_error:
                    raise SystemExit(f"{tool} failed: {result.content}")
                times[tool].append(time.perf_counter() - started)
    return times
