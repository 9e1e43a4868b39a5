"""Opening the ssh masters that tasks use, on the terminal, where ssh can ask its questions."""

import subprocess
from collections.abc import Sequence

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError
from nx import output
from nx.fleet import Answers, Fleet
from nx.listing import node_failed
from nx.reaching import Route

ADVICE = "nx nodes connect"  # in the reason of each failure that an answer can mend


def connect(fleet: Fleet, nodes: Sequence[str], only_prompts: bool = False) -> Answers:
    """How each node answers a task afterwards. Trying a task first also clears a frozen master away."""
    answers = _probe(fleet, nodes)
    locked = [
        node
        for node, result in answers.items()
        if result.get("unreachable") and (ADVICE in result["msg"] or not only_prompts)
    ]
    if not locked:
        return answers
    opened = []
    for node, result in fleet.ask_named("nodes", locked, gather=[], reach=True).items():
        if node_failed(result) or not (ssh := Route.of(result).reach.ssh):
            continue
        output.note(f"Connecting to {node}...")
        if _log_in(ssh):
            opened.append(node)
        elif ADVICE in answers[node]["msg"] and "has changed" not in answers[node]["msg"]:
            answers[node]["msg"] = "ssh could not log in"
    for node, result in (_probe(fleet, opened) if opened else {}).items():
        if ADVICE in result.get("msg", ""):
            result["msg"] = (
                "the login worked, but your ssh settings share no connection: see ControlMaster and ssh_args"
            )
        answers[node] = result
    return answers


def _probe(fleet: Fleet, nodes: Sequence[str]) -> Answers:
    return fleet.ask_named("nodes", nodes, gather=["account"])


def _log_in(ssh: Sequence[str]) -> bool:
    argv = [ssh[0], "-T", "-o", "BatchMode=no", *ssh[1:], "true"]
    try:
        return subprocess.run(argv, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=False).returncode != 255
    except OSError as error:
        raise NexusError(f"ssh cannot be run: {error}") from None
