"""What there is to say of an agent."""

from collections.abc import Callable

from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.model import State
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.screen import without_escapes
from ansible_collections.nexus.fleet.plugins.plugin_utils.agents.transcripts import Transcript
from nx.github.comments import NEWS, QUESTION, Stamp, code_block
from nx.unattended.roster import Watched, digest

TAG_LENGTH = 4


def news_of(agent: Watched, conversation_end: Callable[[], Transcript]) -> tuple[Stamp, str] | None:
    """The same news have the same stamp, for any watcher."""
    view, state = agent.sighting.view, agent.sighting.state
    if state.dialog:
        options = ["{number}. {label}  {detail}".format(**option).rstrip() for option in state.options]
        asked = code_block("\n".join([*filter(None, (state.subject, state.question)), "", *options]))
        how = f"Reply with an option's number or its first words. This is question `{state.dialog[:TAG_LENGTH]}`."
        return Stamp(QUESTION, agent.key, state.dialog), f"**It asks:**\n\n{asked}\n\n{how}"
    if view.dead and not view.stopping:
        heading, text = (
            f"It has exited with status {view.exit_code}.",
            "\n".join(without_escapes(line) for line in view.lines[-10:]),
        )
    elif state.state == State.BLOCKED:
        heading, text = "It needs a person at its terminal.", state.detail
    elif state.state in (State.ERROR, State.OVER_LIMIT):
        heading, text = (
            "Its turn has failed." if state.state == State.ERROR else "It is over a limit.",
            state.reason or "",
        )
    elif state.state in (State.IDLE, State.WORKING_BACKGROUND):
        heading, text = "Its turn has ended.", ""
    else:
        return None
    said = conversation_end()
    if state.state in (State.IDLE, State.WORKING_BACKGROUND):
        if not said.utterances:
            return None
        heading, text = heading if said.answer else "Its turn has ended without an answer.", said.answer or ""
    occasion = digest(heading, said.utterances[-20:] or text)
    return Stamp(NEWS, agent.key, occasion), f"**{heading}**\n\n{code_block(text) if text else ''}"
