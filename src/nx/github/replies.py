"""What a reply means, by the comments before it, and bringing it to the agent."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError
from ansible_collections.nexus.fleet.plugins.module_utils.node import Node
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.answer import answer
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.model import Agents
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.prompt import prompt
from nx.github.comments import NOTE, QUESTION, Comment, Stamp
from nx.github.news import TAG_LENGTH
from nx.unattended.roster import Watched

READING_TIME = timedelta(seconds=3)
Earlier = Sequence[tuple[Comment, Stamp | None]]  # nx's comments, and the replies that count


@dataclass(frozen=True)
class Order:
    text: str
    dialog: str = ""  # the id of the one that it answers


def order_in(reply: Comment, earlier: Earlier, agent: str) -> Order:
    """Raises if it must not be delivered."""
    if reply.is_edited:
        raise NexusError("It was edited, and others may edit a comment too. Write it again")
    if not (text := reply.own_words):
        raise NexusError("It has no words of its own")
    told = [(comment, stamp) for comment, stamp in earlier if stamp and stamp.kind != NOTE]
    if not told:
        return Order(text)
    last, stamp = told[-1]
    if last.is_edited or stamp.agent != agent:
        raise NexusError("Somebody has edited what nx wrote here")
    tag, _, rest = text.partition(" ")
    named = [each.occasion for _, each in told if each.kind == QUESTION and each.occasion[:TAG_LENGTH] == tag.lower()]
    if named and rest:
        return Order(rest.strip(), named[-1])
    # One who writes to a question cannot know that the next has come meanwhile.
    before, before_stamp = told[-2] if len(told) > 1 else (last, None)
    was_passed_over = not any(comment.has_arrived and before.id < comment.id < last.id for comment, _ in earlier)
    is_unsure = before_stamp and before_stamp.kind == QUESTION and was_passed_over
    is_answered = any(comment.has_arrived and comment.id > last.id for comment, _ in earlier)
    if stamp.kind != QUESTION or is_answered:
        is_choice = text.isdecimal() or text.lower().strip(".!") in ("y", "yes")
        if (is_unsure or stamp.kind == QUESTION) and is_choice:
            raise NexusError("The question that it may answer has gone")
        return Order(text)
    if is_unsure or reply.created - last.created < READING_TIME:
        tag = stamp.occasion[:TAG_LENGTH]
        raise NexusError(
            f"It may be meant for an earlier question. To answer the last, write its tag first: {tag} CHOICE"
        )
    return Order(text, stamp.occasion)


def deliver(order: Order, agent: Watched, agents: Agents, node: Node) -> str:
    """What was done."""
    pane, _ = agent.again(node, agents)
    if order.dialog:
        return f"was answered with option {answer(pane, order.text, order.dialog, check=False)[0].number}"
    prompt(pane, order.text, agents, check=False)
    return "was prompted"
