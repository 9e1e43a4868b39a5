"""What an error tells its reader to do, in the words of the front door that they came through."""

from __future__ import annotations

from typing import NamedTuple

NX, PLAYBOOK, AWX = "nx", "playbook", "awx"
_door = NX  # one process serves one door


def use_door(door: str) -> None:
    global _door
    _door = door


class Advice(NamedTuple):
    nx: str
    playbook: str
    awx: str

    def __str__(self) -> str:
        return str(getattr(self, _door))


def _job(command: str, playbook: str) -> Advice:
    return Advice(f"`{command}`", f"the playbook `{playbook}`", f"the template `{playbook}`")


KILL = _job("kill", "kill")
SEND = _job("nx send", "send")
PEEK = _job("nx peek", "capture")
RESTORE = _job("nx restore", "restore")
BOOTSTRAP = _job("nx nodes add", "bootstrap")
EXPLAIN_AGENT = _job("nx agents --explain", "capture")
FORCE = Advice("add --force", "set nexus_force=true", "answer Force with true")
FORCED_RESTART = Advice(
    "`restart --force`", "the playbook `restart` with nexus_force=true", "the template `restart` with Force"
)
PRUNE = Advice("--prune", "nexus_prune=true", "Prune")
REPLACE = Advice("add --replace", "set nexus_replace=true", "answer Replace with true")
ONTO_ANOTHER_NODE = Advice("--to", "nexus_to", "Onto this node")
NAME_AGENT = Advice("add --agent", "name one", "name one in Agent")
NAME_NODES = Advice("--on", "nexus_on", "Nodes")
SEE_NODES = Advice("See `nx nodes ls`", "See `ansible-inventory --graph`", "See the inventory's hosts and groups")
BECOME_PASSWORD = Advice(
    "Give a become password with -K",
    "Give a become password with -K",
    "Give the machine credential a privilege escalation password",
)
# These three are templates for `str.format`.
ACCEPT_HOST_KEY = Advice(
    "check and accept it with `nx nodes connect {node}`",
    "check and accept it with `ssh {known_as}`",
    "add it to the known_hosts file that the jobs are given",
)
REPLACE_HOST_KEY = Advice(
    "remove the old key with `ssh-keygen -R {known_as}` and run `nx nodes connect {node}`",
    "remove the old key with `ssh-keygen -R {known_as}` and accept the new one with ssh",
    "replace it in the known_hosts file that the jobs are given",
)
LOG_IN = Advice(
    "for a password, passphrase or second factor run `nx nodes connect {node}`",
    "load the key with ssh-add, or give a password with -k",
    "check the template's machine credential",
)
