"""`nx nodes add`: bootstrap each host, and only then write it down."""

import contextlib
import copy
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid, LoginNeedsPerson, NexusError
from ansible_collections.nexus.fleet.plugins.plugin_utils.fleet_file import check_group_name
from ansible_collections.nexus.fleet.plugins.plugin_utils.host_patterns import IMPLICIT_GROUP, LOCAL
from nx.engine import scratch
from nx.engine.play import NoSuchHost, TaskEvent
from nx.fleet import Fleet
from nx.listing import node_error, node_failed
from nx.nodes import connect, fleet_edit, membership, ssh_files, sync
from nx.nodes.host import NewHost
from nx.nodes.status import errors_as_json
from nx.ui import output


@dataclass
class Progress:
    """Tells of the bootstrap's tasks as they end."""

    as_json: bool
    added: dict[str, dict[str, object]] = field(default_factory=dict)
    finished: set[str] = field(default_factory=set)
    errors: dict[str, NexusError] = field(default_factory=dict)

    def __call__(self, event: TaskEvent) -> None:
        node, result = event.host, event.result
        if event.status in ("failed", "unreachable"):
            error = node_error(node, {**result, "unreachable": event.status == "unreachable"})
            if isinstance(error, LoginNeedsPerson):  # `connect` knows only the nodes of the fleet
                error = type(error)(str(error).replace(f"`nx nodes connect {node}`", "`nx nodes add` on a terminal"))
            self.errors[node] = error
        elif result.get("package_manager") and not result["tmux"]["path"]:
            output.note(f"tmux is missing on {node}, where {result['package_manager']} can install it...")
        elif result.get("installed"):
            self.say(node, f"Installed tmux on {node}", changed=True)
        elif "version" in result:
            self.say(node, f"Verified tmux {result['version']} on {node}", result["changed"], tmux=result["version"])
            if result["began_lingering"]:
                self.say(node, f"Turned on lingering on {node}, so that sessions outlive a logout")
            if result["advice"]:
                output.note(f"Warning: {result['advice']}")
        elif "conf" in result:
            self.say(node, sync.sentence(node, result), result["changed"])
            sync.warn(node, result)
            self.finished.add(node)

    def say(self, node: str, line: str, changed: bool = False, **facts: object) -> None:
        before = self.added.get(node, {})
        self.added[node] = {"node": node, **before, **facts, "changed": changed or bool(before.get("changed"))}
        if not self.as_json:
            output.say(line)


def members(fleet: Fleet) -> dict[str, str]:
    """Each node of the fleet, with the inventory source that names it. No node is contacted."""
    return {node: result.get("source", "") for node, result in fleet.ask("nodes", ["all"], gather=[]).items()}


def add(fleet: Fleet, hosts: Sequence[NewHost], groups: Sequence[str], as_json: bool) -> int:
    known = members(fleet)
    own = [host for host in dict.fromkeys(hosts) if _is_ours(fleet, host, known)]
    names = list(dict.fromkeys(host.name for host in hosts))
    if len(names) < len(set(hosts)):
        raise Invalid("Two of these hosts would have the same name. Add them one at a time, with --name.")
    for group in groups:
        if check_group_name(group) in (*known, *names):
            raise Invalid(f"{group} is the name of a node, so it cannot be that of a group.")
        if foreign := [host.name for host in hosts if host not in own]:
            raise Invalid(f"{foreign[0]} comes from {known[foreign[0]]}. Put it into its groups there.")
    progress = Progress(as_json)
    with scratch.directory() as directory:
        trial = _with_hosts(fleet, [host for host in own if host.name not in known], Path(directory))
        _bootstrap(trial, names, progress)
    for host in own:
        if host.name in progress.finished:
            _write_down(host, groups, progress)
    if as_json:
        added = [progress.added[node] for node in names if node in progress.finished - progress.errors.keys()]
        output.emit_json({"nodes": added, "errors": errors_as_json(progress.errors)})
    return output.fail_each(progress.errors.values())


def _is_ours(fleet: Fleet, host: NewHost, known: dict[str, str]) -> bool:
    """Whether it belongs in fleet.toml. A host of an Ansible inventory is only bootstrapped."""
    if fleet.is_configured and (host.name not in known or host.name in (LOCAL, *fleet.config.nodes)):
        membership.check_same_host(fleet.config, host)
        if host.name not in known and _is_group(fleet, host.name):
            raise Invalid(f"{host.name} is the name of a group. Give the node another with --name.")
        return True
    if host.name not in known:
        raise Invalid(
            f"{host.name} is not in {', '.join(fleet.inventory)}, which nx does not edit. Add it there first."
        )
    if host.settings:
        raise Invalid(f"{host.name} comes from {known[host.name]}. Set its address there, or use --name.")
    return False


def _is_group(fleet: Fleet, name: str) -> bool:
    if fleet.config.inventory:
        with contextlib.suppress(NoSuchHost):
            return bool(fleet.ask("nodes", [name], gather=[]))
    return name in (IMPLICIT_GROUP, *fleet.config.groups)


def _with_hosts(fleet: Fleet, hosts: Sequence[NewHost], directory: Path) -> Fleet:
    """The fleet as it will be."""
    text = ""
    for host in hosts:
        text = fleet_edit.with_node(text, host)
    (directory / "fleet.toml").write_text(text, encoding="utf-8")
    trial = copy.copy(fleet)
    if hosts:
        trial.inventory = [*fleet.inventory, str(directory / "fleet.toml")]
    return trial


def _bootstrap(fleet: Fleet, nodes: list[str], progress: Progress) -> None:
    if fleet.terminal.interactive:
        answers = connect.connect(fleet, nodes, only_prompts=True)
        progress.errors.update({node: node_error(node, each) for node, each in answers.items() if node_failed(each)})
    if reached := [node for node in nodes if node not in progress.errors]:
        output.note(f"Bootstrapping {', '.join(reached)}...")
        fleet.play_live("bootstrap", reached, progress)
    for node in reached:
        if node not in progress.finished:
            progress.errors.setdefault(node, NexusError(f"The bootstrap of {node} did not finish. Try again with -v."))


def _write_down(host: NewHost, groups: Sequence[str], progress: Progress) -> None:
    node = host.name
    try:
        joined = membership.join(host, groups)
    except (NexusError, OSError) as error:
        progress.errors[node] = NexusError(f"{node} is ready, but could not be added: {error}")
        return
    if node == LOCAL:
        progress.say(node, f"{LOCAL} is named in fleet.toml, so patterns such as `all` include it", joined.listed)
    else:
        line = f"Added SSH config for {node}" if joined.ssh_block else f"SSH config for {node} is up to date"
        progress.say(node, line, joined.listed or joined.ssh_block)
    for group in groups:
        progress.say(node, f"{node} is in the group {group}", node not in joined.members_before.get(group, ()))
    if joined.first_ssh_block and not ssh_files.is_included():
        output.note(
            "For plain ssh to use these hosts too, put this line at the top of ~/.ssh/config (nx does not need it):"
        )
        output.note(f"  {ssh_files.INCLUDE_LINE}")


def offer(fleet: Fleet) -> list[str]:
    """The hosts of the user's ssh config that they pick."""
    known = members(fleet)
    numbered = dict(enumerate((name for name in ssh_files.known_hosts() if name not in known), 1))
    if not numbered:
        raise Invalid("~/.ssh/config names no host that is not in the fleet. Name one: nx nodes add USER@HOST")
    if not fleet.terminal.interactive:
        raise Invalid(f"Name the hosts to add. Your ssh config has: {', '.join(numbered.values())}")
    for number, name in numbered.items():
        output.note(f"{number:>3}) {name}")
    choices = {"all": list(numbered.values())}
    choices |= {word: [name] for number, name in numbered.items() for word in (name, str(number))}
    words = fleet.terminal.ask("Which hosts? Numbers or names, or all: ").replace(",", " ").split()
    if strange := [word for word in words if word not in choices]:
        raise Invalid(f"'{strange[0]}' is not in the list, so nothing was added.")
    if not words:
        raise NexusError("No host was chosen.")
    return [name for word in words for name in choices[word]]
