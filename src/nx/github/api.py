"""GitHub's REST API, through `gh` and its login. One thread uses it, since GitHub asks for one request at a time."""

import json
import os
import re
import shutil
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from email.message import Message
from email.parser import HeaderParser
from typing import Any

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid, NexusError

CALL_SECONDS, BETWEEN_CHANGES, SECONDARY_LIMIT_SECONDS = 60, 1, 60
_HEADERS = ("Accept: application/vnd.github+json", "X-GitHub-Api-Version: 2022-11-28")
_AS_PLAIN_TEXT = {
    "NO_COLOR": "1",
    "CLICOLOR_FORCE": "0",
    "GH_FORCE_TTY": "",
    "GH_NO_UPDATE_NOTIFIER": "1",
    "GH_DEBUG": "0",
}


class GitHubFailure(NexusError):
    cause = "github"

    def __init__(self, message: str, status: int = 0, wait: float = 0) -> None:
        """`wait` are the seconds that a rate limit asks for."""
        super().__init__(message)
        self.status, self.wait = status, wait


@dataclass(frozen=True)
class Response:
    status: int
    headers: Message
    data: Any

    @property
    def next_page(self) -> str:
        found = re.search(r'<([^>]+)>; rel="next"', self.headers.get("Link", ""))
        return found[1] if found else ""


class GitHub:
    def __init__(self) -> None:
        if not shutil.which("gh"):
            raise Invalid("--github needs the program gh. Install it, and run `gh auth login`.")
        self._last_change = 0.0

    def get(self, path: str, etag: str = "") -> Response:
        return self._call("GET", path, ["--header", f"If-None-Match: {etag}"] if etag else [])

    def pages(self, first: Response) -> Iterator[Any]:
        """The items of that page, and of all that follow."""
        page = first
        while True:
            yield from page.data
            if not page.next_page:
                return
            page = self.get(page.next_page)

    def change(self, method: str, path: str, **fields: Any) -> Response:
        time.sleep(max(0, self._last_change + BETWEEN_CHANGES - time.monotonic()))
        try:
            return self._call(method, path, ["--input", "-"], json.dumps(fields))
        finally:
            self._last_change = time.monotonic()

    def _call(self, method: str, path: str, options: list[str], body: str = "") -> Response:
        argv = [
            "gh",
            "api",
            "--include",
            "--method",
            method,
            *(f"--header={each}" for each in _HEADERS),
            *options,
            path,
        ]
        try:
            done = subprocess.run(
                argv,
                input=body,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=CALL_SECONDS,
                env=os.environ | _AS_PLAIN_TEXT,
            )
        except subprocess.TimeoutExpired:
            raise GitHubFailure(f"gh has not answered in {CALL_SECONDS} s") from None
        head, _, content = done.stdout.partition("\n\n")
        if not (status := re.match(r"HTTP/\S+ (\d+).*\n?", head)):
            raise GitHubFailure(f"gh has failed: {' '.join(done.stderr.split())[:300]}")
        try:
            data = json.loads(content)
        except ValueError:
            data = None
        response = Response(int(status[1]), HeaderParser().parsestr(head[status.end() :]), data)
        if response.status != 304 and (response.status >= 300 or data is None):
            raise _failure(response)
        return response


def _failure(response: Response) -> GitHubFailure:
    headers, wait = response.headers, 0.0
    message = str(response.data.get("message", "")) if isinstance(response.data, dict) else "no JSON"
    if response.status in (403, 429):
        if headers.get("Retry-After", "").isdecimal():
            wait = int(headers["Retry-After"])
        elif headers.get("X-RateLimit-Remaining") == "0":
            wait = max(1, int(headers.get("X-RateLimit-Reset", "0")) - time.time() + 1)
        elif response.status == 429 or "rate limit" in message.lower():
            wait = SECONDARY_LIMIT_SECONDS
    return GitHubFailure(f"GitHub says {response.status}: {message[:300]}", response.status, wait)
