import click

from nx.fleet import Answers, Fleet
from nx.listing import node_error, node_failed
from nx.nodes import connect, sync
from nx.nodes.host import NewHost
from nx.nodes.select import pattern, some_nodes
from nx.nodes.status import Status, errors_as_json
from nx.ui import options, output, table


@options.fleet_options
@click.group("nodes")
def command() -> None:
    """List, add, remove and mend the fleet's nodes.

    \b
    Example:
      nx nodes add me@dev-server
      nx nodes ls
    """


@options.fleet_command("ls")
@options.on
@click.option("--check", is_flag=True, help="Exit 1 unless every node is OK.")
@options.as_json
def list_nodes(fleet: Fleet, on: str | None, check: bool, as_json: bool) -> int:
    """Show each node's tmux, and whether its tmux.conf has drifted.

    \b
    Example:
      nx nodes ls --check
    """
    nodes = [Status.of(node, result) for node, result in fleet.ask("nodes", [on or "all"]).items()]
    if as_json:
        output.emit_json({"nodes": [vars(node) for node in nodes]})
    else:
        table.show(["Node", "Status", "tmux version", "tmux.conf"], [node.row() for node in nodes])
        if mendable := [node.node for node in nodes if node.status == "ok" and not node.is_ok]:
            output.note(f"To mend tmux.conf: nx nodes sync {' '.join(mendable)}")
    return int(check and not all(node.is_ok for node in nodes))


@options.fleet_command("add")
@click.option("-p", "--port", type=click.IntRange(1, 65535), metavar="PORT", help="The ssh port.")
@click.option("--name", metavar="NAME", help="The node's name in the fleet. Default: HOST.")
@click.option("-g", "--group", "groups", metavar="GROUP", multiple=True, help="Also put the nodes into this group.")
@click.option("-K", "--ask-become-pass", is_flag=True, help="Ask for the password that installing tmux needs.")
@options.as_json
@click.argument("hosts", metavar="[[USER@]HOST]...", nargs=-1)
def add_nodes(
    fleet: Fleet,
    port: int | None,
    name: str | None,
    groups: tuple[str, ...],
    ask_become_pass: bool,
    as_json: bool,
    hosts: tuple[str, ...],
) -> int:
    """Bootstrap hosts and add them to the fleet.

    It installs tmux where that is missing, and pushes tmux.conf. With no HOST, pick from your ssh config.

    \b
    Example:
      nx nodes add gpu1 me@10.0.0.7
      nx nodes add me@example.org --port 2222 --name lab
    """
    fleet.terminal.stay_in_client()
    from nx.nodes import add

    if name is not None and len(hosts) != 1:
        raise click.UsageError("--name needs exactly one HOST.")
    wanted = [NewHost.parse(text, port, name) for text in hosts or add.offer(fleet)]
    if ask_become_pass:
        fleet.ask_password("BECOME password")
    return add.add(fleet, wanted, groups, as_json)


@options.fleet_command("rm")
@options.as_json
@click.argument("nodes", metavar="NODE...", nargs=-1, required=True, shell_complete=options.complete_node)
def remove_nodes(fleet: Fleet, as_json: bool, nodes: tuple[str, ...]) -> None:
    """Take nodes out of the fleet. Their sessions keep running.

    \b
    Example:
      nx nodes rm dev-server
    """
    from nx.nodes import remove

    names = list(dict.fromkeys(nodes))
    remove.remove(fleet, names)
    if as_json:
        output.emit_json({"removed": names})
        return
    for name in names:
        output.say(f"Removed {name} from the fleet. Its sessions keep running.")


@options.fleet_command("sync")
@options.on
@click.option("--dry-run", is_flag=True, help="Only show the difference.")
@options.as_json
@some_nodes
def sync_nodes(fleet: Fleet, on: str | None, dry_run: bool, as_json: bool, nodes: tuple[str, ...]) -> int:
    """Show how each tmux.conf has drifted, and mend it.

    The old file is kept as a backup, and sessions live on.

    \b
    Example:
      nx nodes sync --dry-run
    """
    chosen = fleet.nodes_to_change(pattern(nodes, on))
    answers = fleet.ask("drift", chosen, check=dry_run, patient=True)
    served = {node: result for node, result in answers.items() if not node_failed(result)}
    if as_json:
        rows = [{"node": node, **each, "diff": "\n".join(sync.difference(each))} for node, each in served.items()]
        return _finish(answers, {"nodes": rows})
    for node, result in served.items():
        if result["conf"] == "drift" or dry_run:
            sync.show_difference(result)
        output.say(sync.sentence(node, result, dry_run))
        sync.warn(node, result)
    return _finish(answers)


@options.fleet_command("connect")
@options.on
@options.as_json
@some_nodes
def connect_nodes(fleet: Fleet, on: str | None, as_json: bool, nodes: tuple[str, ...]) -> int:
    """Log in now, so that a host key, passphrase or second factor is asked for once.

    The commands that follow share the connection, until it has been idle for 10 minutes.

    \b
    Example:
      nx nodes connect dev-server
    """
    fleet.terminal.stay_in_client()
    answers = connect.connect(fleet, list(fleet.ask("nodes", [pattern(nodes, on)], gather=[])))
    connected = [node for node, result in answers.items() if not node_failed(result)]
    if as_json:
        return _finish(answers, {"connected": connected})
    for node in connected:
        output.say(f"Connected to {node}")
    return _finish(answers)


def _finish(answers: Answers, as_json: dict[str, object] | None = None) -> int:
    errors = {node: node_error(node, result) for node, result in answers.items() if node_failed(result)}
    if as_json:
        output.emit_json({**as_json, "errors": errors_as_json(errors)})
    return output.fail_each(errors.values())


for each in (list_nodes, add_nodes, remove_nodes, sync_nodes, connect_nodes):
    command.add_command(each)
