import click

from nx import options, output, table
from nx.agents import FleetAgents, survey_agents
from nx.fleet import Fleet
from nx.listing import Listing, node_error
from nx.resolve import resolve


@options.fleet_command("agents")
@options.on
@click.option("--explain", metavar="NAME", shell_complete=options.complete_session, help="Show which rule fired.")
@options.as_json
def command(fleet: Fleet, on: str | None, explain: str | None, as_json: bool) -> None:
    """List the coding agents, those who need a person first.

    \b
    Example:
      nx agents
      nx agents --explain dev-server/review
    """
    found = _of_session(fleet, explain, on) if explain else survey_agents(fleet, on)
    if as_json:
        output.emit_json(found.as_json())
    elif explain:
        for node, state in found.agents:
            facts = {"Agent": state.agent or "none", "State": state.state, "Rule": state.rule, "Line": state.line}
            output.say(f"{node}/{state.name}:{state.pane}")
            for label, fact in {**facts, "Detail": state.detail, "Draft": state.draft}.items():
                if fact:
                    output.say(f"  {label + ':':<8}{fact}")
    else:
        _show(found)


def _of_session(fleet: Fleet, name: str, on: str | None) -> FleetAgents:
    address = resolve(fleet, [name], on, always_list=True).one()
    listing = Listing(fleet.ask_named("agents", [address.node], name=address.name, mux=address.mux))
    if listing.silent:
        raise node_error(address.node, listing.answers[address.node])
    return FleetAgents.of(listing)


def _show(found: FleetAgents) -> None:
    sessions = [(node, state.name) for node, state in found.agents]
    rows = [
        [
            node,
            state.name if sessions.count((node, state.name)) == 1 else f"{state.name}:{state.pane}",
            state.agent or "-",
            state.state,
            "-" if state.seconds is None else output.age(state.seconds),
            state.detail,
        ]
        for node, state in found.agents
    ]
    rows += [[node, "-", "-", "[UNREACHABLE]", "-", reason] for node, reason in found.listing.unknown.items()]
    if rows:
        table.show(["Node", "Session", "Agent", "State", "For", "Question"], rows, may_cut=["Question"])
    else:
        output.say("No agents")
