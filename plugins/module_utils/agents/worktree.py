"""A git worktree for one coding agent."""

from __future__ import annotations

import re
from collections.abc import Mapping

from ..errors import Invalid, NexusError
from ..node import Node
from ..shell import Plan, Reply, call, check_text, quote_path

CHECKOUT_SECONDS = 600
_BAD_NAME = 4


def worktree_for(node: Node, directory: str, branch: str, in_use: Mapping[str, str], check: bool) -> str:
    """The same place as `directory`, in the branch's worktree. `in_use` has the directories of the other sessions."""
    if check_text(branch, "The branch").startswith("-"):
        raise Invalid(f"'{branch}' cannot be the name of a branch.")

    def checked(reply: Reply) -> str:
        if reply.status == _BAD_NAME:
            raise Invalid(f"'{branch}' cannot be the name of a branch.")
        if reply.status:
            raise NexusError(f"No worktree of {directory} can be made: {reply.text.strip().splitlines()[-1]}")
        return reply.text

    inside, _, listed = node.run(Plan(call("nx_print_worktrees", quote_path(directory), branch), checked)).partition(
        "\n"
    )
    trees = re.findall(r"^worktree (.*)\n(?:HEAD \w+\n)?(?:branch refs/heads/(.*))?", listed, re.MULTILINE)
    main, found = trees[0][0], next((path for path, name in trees if name == branch), "")
    if found == main:
        raise NexusError(f"The branch {branch} is checked out in {main} itself. Name another")
    if found and (users := [name for name, path in in_use.items() if f"{path}/".startswith(f"{found}/")]):
        raise NexusError(f"The session '{users[0]}' has the worktree of {branch}")
    path = found or f"{main}.worktrees/{branch}"
    if not (found or check):
        arguments = [path, branch] if listed.endswith("exists\n") else ["-b", branch, path]
        adding = call("nx_add_worktree", quote_path(directory), *arguments)
        node.run(Plan(adding, checked, changes=True, seconds=CHECKOUT_SECONDS))
    return f"{path}/{inside}".rstrip("/") if found or not check else directory
