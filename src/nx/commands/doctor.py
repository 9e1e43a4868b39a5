import itertools

import click

from nx.fleet import Fleet
from nx.nodes import doctor
from nx.nodes.select import pattern, some_nodes
from nx.ui import options, output

_LABELS = {
    doctor.OK: ("[OK]  ", "green"),
    doctor.WARNING: ("[WARN]", "yellow"),
    doctor.PROBLEM: ("[FAIL]", "red"),
}


# Not a fleet_command: that would stop at a broken configuration, which is a finding here.
@options.fleet_options
@click.command("doctor")
@options.on
@options.as_json
@some_nodes
@click.pass_obj
def command(fleet: Fleet, on: str | None, as_json: bool, nodes: tuple[str, ...]) -> int:
    """Check the configuration, ssh and each node, and say how to fix what is wrong.

    It changes nothing. It exits 1 if a check fails; warnings do not count.

    \b
    Example:
      nx doctor dev-server
    """
    fleet.terminal.stay_in_client()
    findings = list(doctor.examine(fleet, pattern(nodes, on)))
    failed = any(finding.status == doctor.PROBLEM for finding in findings)
    if as_json:
        output.emit_json({"ok": not failed, "findings": [vars(finding) for finding in findings]})
        return int(failed)
    for node, group in itertools.groupby(findings, lambda finding: finding.node):
        print(output.colored(output.printable(node or "nx"), None, bold=True))
        for finding in group:
            print(f"  {output.colored(*_LABELS[finding.status])} {finding.check}: {output.printable(finding.message)}")
            if finding.fix:
                output.say(f"         Fix: {finding.fix}")
    return int(failed)
