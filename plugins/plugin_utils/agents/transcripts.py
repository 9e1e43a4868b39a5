"""A coding agent's conversation, from the files in which it keeps it."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from ...module_utils.errors import NexusError, Unsupported
from ...module_utils.node import Node
from ...module_utils.shell import Plan, Reply, ShellWord, call, quote_path
from .states import Sighting

USER, AGENT, TOOL, ERROR, NOTICE = "user", "agent", "tool", "error", "notice"
MAX_BYTES, LAST_BYTES = 32 << 20, 2 << 20  # of the lines that matter
_UUID = re.compile(r"--(?:session-id|resume)[ =]([0-9a-f]{8}-[0-9a-f-]{27})\b")
_NOT_TYPED = re.compile(r"\s*<(system-reminder|local-command|command-|task-notification|session_context)")


@dataclass(frozen=True)
class Utterance:
    role: str
    text: str


@dataclass(frozen=True)
class Transcript:
    conversation: str | None  # its id; None if none has begun
    utterances: list[Utterance]

    @property
    def answer(self) -> str | None:
        """The last words of the last turn, if it has ended with some."""
        last = self.utterances[-1:]
        return last[0].text if last and last[0].role == AGENT else None

    @property
    def is_mid_turn(self) -> bool:
        """Not after an answer, a failure, or a person's no."""
        return any(each.role in (USER, TOOL) for each in self.utterances[-1:])

    def up_to_answer_of(self, prompt: str) -> "Transcript":
        """Without the turns that follow the last with that prompt. Empty if it has none: any answer is another's."""
        words = "".join(prompt.split())
        asked = {at: "".join(each.text.split()) for at, each in enumerate(self.utterances) if each.role == USER}
        # An agent may add to a prompt, such as a file that it names.
        own = [at for at in asked if asked[at] == words] or [at for at in asked if words in asked[at]]
        if asked and not own:
            return Transcript(self.conversation, [])
        for at in asked:
            if at > own[-1] and self.utterances[at - 1].role == AGENT:
                return Transcript(self.conversation, self.utterances[:at])
        return self

    @property
    def lines(self) -> list[str]:
        lines = []
        for each in self.utterances:
            prefix = {USER: "> ", AGENT: ""}.get(each.role, f"[{each.role}] ")
            lines += [*(f"{prefix}{line}".rstrip() for line in each.text.split("\n")), ""]
        return lines[:-1]


@dataclass(frozen=True)
class _Format:
    read: Callable[[str], Iterator[tuple[str, str]]]
    wanted: str = ""  # the node sends only the lines that match this, and not the next
    unwanted: str = "^$"


def agent_of(sighting: Sighting) -> str:
    """Also of one that nx started, and that has ended."""
    return sighting.seen.agent or sighting.view.agent


def can_be_read(sighting: Sighting) -> bool:
    return agent_of(sighting) in FORMATS


def reading(node: Node, sighting: Sighting, only_last: bool = False) -> Plan[Transcript]:
    agent, view, settings = agent_of(sighting), sighting.view, node.settings
    if not agent:
        raise NexusError("No agent runs in it")
    if agent not in FORMATS:
        raise Unsupported(f"Nexus does not know where {agent} keeps its conversation.")
    form, most = FORMATS[agent], LAST_BYTES if only_last else MAX_BYTES
    given = _UUID.search("\n".join(view.commands))
    record = ShellWord(f'"$nx_jobs"/{view.job or "none"}')
    what = (agent, record, form.wanted, form.unwanted, most, settings.remote)
    printing = call("nx_print_conversation", *what, view.conversation or (given[1] if given else ""), *view.pids[:6])

    def parse(reply: Reply) -> Transcript:
        heading, _, text = reply.text.partition("\n")
        if reply.status:
            raise NexusError(f"The conversation cannot be read: {heading}")
        cut = [Utterance(NOTICE, "The beginning is left out")] if form.wanted and len(reply.data) > most else []
        try:
            said = [Utterance(role, words.strip()) for role, words in form.read(text) if words.strip()] if text else []
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise NexusError(f"This {agent} keeps its conversation in a form that is new ({error!r})") from None
        return Transcript(heading.partition(" ")[0] or None, [*cut, *said])

    locating = call("nx_locate_jobs", quote_path(settings.records_dir), settings.socket)
    return Plan(f"{locating}; {printing}", parse, seconds=60)


def _objects(text: str) -> Iterator[Any]:
    for line in text.split("\n"):
        try:
            yield json.loads(line)
        except ValueError:
            continue  # the first may be cut, and the last half written


def _text(content: Any) -> str:
    parts = [content] if isinstance(content, str) else [part.get("text", "") for part in content or ()]
    return "\n".join(part for part in parts if part and not _NOT_TYPED.match(part))


def _tool(name: str, arguments: Any) -> tuple[str, str]:
    keys = ("command", "cmd", "file_path", "filePath", "path", "pattern", "url")
    about = next((arguments[key] for key in keys if key in arguments), "") if isinstance(arguments, dict) else ""
    return TOOL, f"{name} {about}"


def _claude(text: str) -> Iterator[tuple[str, str]]:
    for entry in _objects(text):
        if any(map(entry.get, ("isSidechain", "isMeta", "isCompactSummary"))):
            continue
        if entry["type"] == "attachment" and entry["attachment"]["type"] == "queued_command":
            yield USER, _text(entry["attachment"]["prompt"])
        elif entry["type"] == "user":
            said = _text(entry["message"]["content"])
            yield (NOTICE, "Interrupted") if said.startswith("[Request interrupted by user") else (USER, said)
        elif entry["type"] == "assistant":
            for block in entry["message"]["content"]:
                if block["type"] == "tool_use":
                    yield _tool(block["name"], block["input"])
                elif block["type"] == "text" and block["text"] != "No response requested.":  # its own, on resuming
                    yield ERROR if entry.get("isApiErrorMessage") else AGENT, block["text"]


def _codex(text: str) -> Iterator[tuple[str, str]]:
    roles = {"UserMessage": USER, "AgentMessage": AGENT}
    for payload in (entry["payload"] for entry in _objects(text)):
        kind = payload.get("type")
        if kind == "item_completed" and payload["item"]["type"] in roles:
            yield roles[payload["item"]["type"]], _text(payload["item"]["content"])
        elif kind in ("function_call", "custom_tool_call"):
            yield _tool(payload["name"], next(_objects(payload.get("arguments", "")), None))
        elif kind == "task_complete" and payload.get("error"):
            yield ERROR, payload["error"]["message"]
        elif kind == "turn_aborted":
            yield NOTICE, "Interrupted"


def _gemini(text: str) -> Iterator[tuple[str, str]]:
    """A message is written again whenever it grows."""
    roles = {"user": USER, "gemini": AGENT, "error": ERROR}
    for message in {each["id"]: each for each in _objects(text)}.values():
        if message["type"] in roles:
            yield roles[message["type"]], _text(message.get("displayContent") or message["content"])
        yield from (_tool(each["name"], each["args"]) for each in message.get("toolCalls", ()))


def _opencode(text: str) -> Iterator[tuple[str, str]]:
    for message in json.loads(text)["messages"]:
        for part in message["parts"]:
            if part["type"] == "tool":
                yield _tool(part["tool"], part["state"].get("input"))
            elif part["type"] == "text" and not part.get("synthetic"):
                yield USER if message["info"]["role"] == "user" else AGENT, part["text"]
        if error := message["info"].get("error"):
            yield ERROR, error["data"].get("message", error["name"])


FORMATS = {
    "claude": _Format(_claude, '"type":"(user|assistant|queued_command)"', '"tool_use_id":'),
    "codex": _Format(_codex, '"type":"((User|Agent)Message|(function|custom_tool)_call|task_complete|turn_aborted)"'),
    "gemini": _Format(_gemini, '^[{]"id":', r'"type":"user","content":\[[{]"functionResponse"'),
    "opencode": _Format(_opencode),
}
