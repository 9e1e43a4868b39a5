"""A model server for the APIs of Anthropic, OpenAI and Gemini. The last order in a prompt scripts its turn:

SLOW[N]       streams for N seconds (20)     TOUCH   runs `touch touched`      SLEEP[N]   runs `sleep N`
LATE[N]       is silent, and then TOUCH      EDIT    writes a file             BACKGROUND leaves `sleep 40` running
FAIL[STATUS]  answers with that error        ASK     asks which colour         LIMIT[N]   is at a limit for N seconds
"""

import contextlib
import json
import re
import threading
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ORDER = re.compile(r"\b(SLOW|LATE|FAIL|TOUCH|EDIT|ASK|SLEEP|BACKGROUND|LIMIT)(\d*)\b")
ADDED_BY_THE_AGENT = re.compile(r"\s*<(system-reminder|environment_context|session_context|local-command|turn_aborted)")
SIDE_REQUESTS = ("[SUGGESTION MODE", "Generate a concise", "You are a title", "Generate a title")
SIDE_ANSWER = {"title": "A task", "next_speaker": "user", "complexity_score": 10, "complexity_reasoning": "none"}
COLOURS = [{"label": "Red", "description": "Warm"}, {"label": "Blue", "description": "Cool"}]
QUESTION = {"question": "Which colour should the button be?", "header": "Colour", "options": COLOURS}


@dataclass
class Request:
    api: str
    prompts: list[str] = field(default_factory=list)  # all of the conversation's
    results: list[object] = field(default_factory=list)  # of tools, since the last prompt
    tools: list[str] = field(default_factory=list)

    @property
    def prompt(self) -> str:
        return self.prompts[-1] if self.prompts else ""

    @property
    def is_turn(self) -> bool:
        """And no request for a title or the like."""
        return bool(self.tools) and not self.prompt.startswith(SIDE_REQUESTS)

    def hear(self, texts: list[str | None]) -> None:
        if own := [text for text in texts if text and not ADDED_BY_THE_AGENT.match(text)]:
            self.prompts += own
            self.results.clear()


def answer_to(prompt: str) -> str:
    return f"Answer to {re.sub(r'[^A-Za-z0-9 ]', '', prompt)[:30].strip()}."


class Model(ThreadingHTTPServer):
    def __init__(self, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.turns: list[Request] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    @property
    def prompts(self) -> list[str]:
        """The prompt with which each turn began."""
        return [turn.prompt for turn in self.turns if not turn.results]

    def close(self) -> None:
        self.shutdown()
        self.server_close()


def _read(path: str, body: dict) -> Request:
    if "/messages" in path:
        request = Request("anthropic", tools=[tool.get("name") for tool in body.get("tools", ())])
        for message in (each for each in body["messages"] if each["role"] == "user"):
            content = message["content"]
            blocks = content if isinstance(content, list) else [{"type": "text", "text": content}]
            request.results += [block.get("content") for block in blocks if block["type"] == "tool_result"]
            request.hear([block.get("text") for block in blocks])
    elif "/responses" in path:
        tools = [*(body.get("tools") or ()), *(tool for item in body["input"] for tool in item.get("tools", ()))]
        request = Request("openai", tools=[tool.get("name") or tool.get("type") for tool in tools])
        for item in body["input"]:
            if item.get("type", "").endswith("call_output"):
                request.results.append(item.get("output"))
            elif item.get("role") == "user":
                request.hear([block.get("text") for block in item["content"]])
    else:
        declared = [each["name"] for tool in body.get("tools", ()) for each in tool.get("functionDeclarations", ())]
        request = Request("gemini", tools=declared)
        for content in (each for each in body["contents"] if each.get("role") == "user"):
            request.results += [part["functionResponse"] for part in content["parts"] if "functionResponse" in part]
            request.hear([part.get("text") for part in content["parts"]])
    return request


def _tool_call(order: str, seconds: int, tools: list[str]) -> tuple[str, dict]:
    command = {"BACKGROUND": "sleep 40", "SLEEP": f"sleep {seconds}"}.get(order, "touch touched")
    shell, behind, note = {"command": command, "description": "Run it"}, order == "BACKGROUND", "note.txt"
    patch = f"apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: {note}\n+hello\n*** End Patch\nEOF"
    escalated = {"sandbox_permissions": "require_escalated", "justification": "May I run it?"}
    by_agent = [
        {
            "": ("Bash", {**shell, "run_in_background": behind}),
            "EDIT": ("Write", {"file_path": note, "content": "hello\n"}),
            "ASK": ("AskUserQuestion", {"questions": [{**QUESTION, "multiSelect": False}]}),
        },
        {
            "": ("bash", shell),
            "EDIT": ("write", {"filePath": note, "content": "hello\n"}),
            "ASK": ("question", {"questions": [QUESTION]}),
        },
        {
            "": ("run_shell_command", {**shell, "is_background": behind}),
            "EDIT": ("write_file", {"file_path": note, "content": "hello\n"}),
            "ASK": ("ask_user", {"questions": [{**QUESTION, "type": "choice"}]}),
        },
        {
            "": ("exec_command", {"cmd": command, "yield_time_ms": 500 if behind else 20000, **escalated}),
            "EDIT": ("exec_command", {"cmd": patch}),
            "ASK": ("request_user_input", {"questions": [{**QUESTION, "id": "colour"}]}),
        },
    ]
    calls = next((each for each in by_agent if each[""][0] in tools), by_agent[-1])
    return calls.get(order, calls[""])


def _slowly(seconds: int) -> Iterator[str]:
    for number in range(2 * seconds):
        yield f"Sentence {number} of the slow answer.\n\n"
        time.sleep(0.5)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self._answer(404, {})

    def do_HEAD(self) -> None:
        self._answer(404, {})

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        with contextlib.suppress(ConnectionError):
            if re.search("count_?tokens", self.path, re.IGNORECASE):
                self._answer(200, {"input_tokens": 10, "totalTokens": 10})
            else:
                self._take_turn(_read(self.path, body), body)

    def _take_turn(self, request: Request, body: dict) -> None:
        order, number = (ORDER.findall(request.prompt) or [("", "")])[-1]
        chunks, call = [answer_to(request.prompt)], None
        if not request.is_turn:
            wants_json = request.api != "anthropic" or "JSON" in json.dumps(body)
            order, chunks = "", [json.dumps(SIDE_ANSWER) if wants_json else SIDE_ANSWER["title"]]
        else:
            self.server.turns.append(request)
        if order in ("FAIL", "LIMIT"):
            return self._fail(request.api, order, int(number or 7200))
        if request.results:
            chunks = ["The tool is done."]
        elif order == "SLOW":
            chunks = _slowly(int(number or 20))
        elif order:
            time.sleep(int(number or 3) if order == "LATE" else 0)
            call = _tool_call(order, int(number or 15), request.tools)
        if not (body.get("stream") or "stream" in self.path):
            return self._at_once(request.api, "".join(chunks))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        return getattr(self, f"_{request.api}")(chunks, call, uuid.uuid4().hex[:20])

    def _fail(self, api: str, order: str, number: int) -> None:
        is_limit, resets = order == "LIMIT", int(time.time()) + number
        status, headers = 429 if is_limit else number, {}
        message = {429: "You exceeded your current quota", 401: "API key not valid"}.get(status, "The model has failed")
        if api == "anthropic":
            kinds = {400: "invalid_request", 401: "authentication", 429: "rate_limit", 529: "overloaded"}
            error = {"type": f"{kinds.get(status, 'api')}_error"}
            limit = {"status": "rejected", "reset": resets, "representative-claim": "five_hour"}
            if is_limit:
                headers = {f"anthropic-ratelimit-unified-{key}": value for key, value in limit.items()}
                headers["x-should-retry"] = "false"
        elif api == "openai":
            error = {"type": "usage_limit_reached", "plan_type": "plus", "resets_at": resets} if is_limit else {}
        else:
            error = {
                "code": status,
                "status": {429: "RESOURCE_EXHAUSTED", 401: "UNAUTHENTICATED"}.get(status, "INTERNAL"),
            }
            daily = [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}]
            if is_limit:
                error["details"] = [{"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": daily}]
        self._answer(status, {"type": "error", "error": {**error, "message": message}}, headers)

    def _at_once(self, api: str, text: str) -> None:
        if api == "gemini":
            content = {"role": "model", "parts": [{"text": text}]}
            self._answer(200, {"candidates": [{"content": content, "finishReason": "STOP"}]})
        else:
            self._answer(200, {**_message("0"), "content": [{"type": "text", "text": text}], "stop_reason": "end_turn"})

    def _anthropic(self, chunks, call, key: str) -> None:
        self._event("message_start", message=_message(key))
        if call:
            block = {"type": "tool_use", "id": f"toolu_{key}", "name": call[0], "input": {}}
            deltas = [{"type": "input_json_delta", "partial_json": json.dumps(call[1])}]
        else:
            block, deltas = {"type": "text", "text": ""}, ({"type": "text_delta", "text": chunk} for chunk in chunks)
        self._event("content_block_start", index=0, content_block=block)
        for delta in deltas:
            self._event("content_block_delta", index=0, delta=delta)
        self._event("content_block_stop", index=0)
        ending = {"stop_reason": "tool_use" if call else "end_turn"}
        self._event("message_delta", delta=ending, usage={"output_tokens": 20})
        self._event("message_stop")

    def _openai(self, chunks, call, key: str) -> None:
        self._event("response.created", response={"id": f"resp_{key}"})
        if call:
            item = {"type": "function_call", "id": f"fc_{key}", "call_id": f"call_{key}", "name": call[0]}
            item["arguments"] = json.dumps(call[1])
        else:
            item = {"type": "message", "id": f"msg_{key}", "role": "assistant", "phase": "final_answer", "content": []}
            self._event("response.output_item.added", output_index=0, item=item)
            text, place = "", {"item_id": item["id"], "output_index": 0, "content_index": 0}
            for chunk in chunks:
                text += chunk
                self._event("response.output_text.delta", delta=chunk, **place)
            item["content"] = [{"type": "output_text", "text": text}]
        self._event("response.output_item.done", output_index=0, item=item)
        usage = {"input_tokens": 100, "output_tokens": 20, "total_tokens": 120}
        self._event("response.completed", response={"id": f"resp_{key}", "usage": usage})

    def _gemini(self, chunks, call, key: str) -> None:
        parts = [{"functionCall": {"name": call[0], "args": call[1]}}] if call else ({"text": each} for each in chunks)
        for part in parts:
            self._event("", candidates=[{"content": {"role": "model", "parts": [part]}}])
        last = {"content": {"role": "model", "parts": [{"text": ""}]}, "finishReason": "STOP"}
        usage = {"promptTokenCount": 100, "candidatesTokenCount": 20, "totalTokenCount": 120}
        self._event("", candidates=[last], usageMetadata=usage)

    def _event(self, kind: str, **data: object) -> None:
        heading, data = (f"event: {kind}\n", {"type": kind, **data}) if kind else ("", data)
        self.wfile.write(f"{heading}data: {json.dumps(data)}\n\n".encode())

    def _answer(self, status: int, body: dict, headers: dict | None = None) -> None:
        data = json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_: object) -> None:
        pass


def _message(key: str) -> dict:
    usage = {"input_tokens": 100, "output_tokens": 1}
    return {"id": f"msg_{key}", "type": "message", "role": "assistant", "model": "mock", "content": [], "usage": usage}
