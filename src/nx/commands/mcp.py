import click

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid
from nx.fleet import Fleet
from nx.ui import options, output


@options.fleet_command("mcp")
@options.on
@click.option("--allow-write", is_flag=True, help="Also offer new, send, prompt, run and kill.")
@click.option("--allow-answer", is_flag=True, help="Also offer answer, by which it grants other agents' permissions.")
def command(fleet: Fleet, on: str | None, allow_write: bool, allow_answer: bool) -> None:
    """Serve the fleet to a coding agent, as an MCP server on stdio.

    It can only read, unless --allow-write is given. --on confines every tool to those nodes.

    \b
    Example:
      claude mcp add fleet -- nx mcp --on gpu
    """
    fleet.terminal.stay_in_client()
    try:
        from nx.mcp import tools
        from nx.mcp.server import serve
    except ModuleNotFoundError:
        raise Invalid(f"This needs the extra 'mcp'. {output.install_hint('mcp')}") from None
    # With --on all, an agent must not get a shell on this machine unless the configuration names it.
    fleet.limit = (fleet.nodes_to_change(on) if allow_write or allow_answer else [on]) if on else []
    serve(fleet, [tools.Reads, *[tools.Writes] * allow_write, *[tools.Approvals] * allow_answer])
