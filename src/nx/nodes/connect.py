"""Opening the ssh masters that tasks use, on the terminal, where ssh can ask its questions."""

import subprocess
from collections.abc import Sequence

from ansible_collections.nexus.fleet.plugins.module_utils.errors import (
    HostKeyChanged,
    LoginNeedsPerson,
    LoginRefused,
    NexusError,
    Unreachable,
    from_data,
)
from nx.fleet import Answers, Fleet
from nx.listing import node_failed
from nx.live.endpoint import Endpoint
from nx.ui import output


def connect(fleet: Fleet, nodes: Sequence[str], only_prompts: bool = False) -> Answers:
    """How each node answers a task afterwards. Trying a task first also clears a frozen master away."""
    answers = _probe(fleet, nodes)
    errors = {node: from_data(result) for node, result in answers.items() if node_failed(result)}
    locked = [
        node for node, error in errors.items() if isinstance(error, LoginNeedsPerson if only_prompts else Unreachable)
    ]
    if not locked:
        return answers
    opened = []
    for node, result in fleet.ask_named("nodes", locked, gather=[], with_endpoint=True).items():
        if node_failed(result) or not (ssh := Endpoint.of(result).command.ssh):
            continue
        output.note(f"Connecting to {node}...")
        if _log_in(ssh):
            opened.append(node)
        elif isinstance(errors[node], LoginNeedsPerson) and not isinstance(errors[node], HostKeyChanged):
            answers[node] = {**answers[node], **LoginRefused("ssh could not log in").as_data()}
    for node, result in (_probe(fleet, opened) if opened else {}).items():
        if node_failed(result) and isinstance(from_data(result), LoginNeedsPerson):
            unshared = "the login worked, but your ssh settings share no connection: see ControlMaster and ssh_args"
            result.update(LoginRefused(unshared).as_data())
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
