import click

from nx.fleet import Fleet
from nx.resolve import Names
from nx.sessions.agents.listing import FleetAgents, agents_of, list_agents
from nx.ui import options, output, table


@options.fleet_command("agents")
@options.on
@click.option(
    "--explain", metavar="NAME", shell_complete=options.complete_session, help="Show all that it asks, and why."
)
@options.as_json
def command(fleet: Fleet, on: str | None, explain: str | None, as_json: bool) -> None:
    """List the coding agents, those who need a person first.

    \b
    Example:
      nx agents
      nx agents --explain dev-server/review
    """
    found = agents_of(fleet, Names([explain], on)) if explain else list_agents(fleet, on)
    if as_json:
        output.emit_json(found.as_json())
    elif explain:
        for node, state in found.agents:
            facts = {"Agent": state.agent or "none", "State": state.state, "Rule": state.rule, "Line": state.line}
            output.say(f"{node}/{state.name}:{state.pane}")
            choices = "\n".join("{number}. {label}  {detail}".format(**option).rstrip() for option in state.options)
            asked = {"Detail": state.detail, "About": state.subject, "Choose": choices, "Dialog": state.dialog}
            for label, fact in {**facts, "Branch": state.branch, **asked, "Draft": state.draft}.items():
                for number, line in enumerate(fact.split("\n") if fact else ()):
                    output.say(f"  {'' if number else label + ':':<8}{line}")
    else:
        _show(found)


def _show(found: FleetAgents) -> None:
    sessions = [(node, state.name) for node, state in found.agents]
    branches = ["Branch"] * any(state.branch for _, state in found.agents)
    rows = [
        [
            node,
            state.name if sessions.count((node, state.name)) == 1 else f"{state.name}:{state.pane}",
            state.agent or "-",
            *[state.branch or "-"] * len(branches),
            state.state,
            "-" if state.seconds is None else output.age(state.seconds),
            " ".join([state.detail, *(state.subject or "").split("\n")[-1:]]).strip(),
        ]
        for node, state in found.agents
    ]
    rows += [
        [node, "-", "-", *["-"] * len(branches), "[UNREACHABLE]", "-", reason]
        for node, reason in found.listing.unknown.items()
    ]
    if rows:
        table.show(["Node", "Session", "Agent", *branches, "State", "For", "Question"], rows, may_cut=["Question"])
    else:
        output.say("No agents")
