"""GitHub's REST API for issues, as its documentation describes it, on a socket that the real `gh` is pointed at."""

import hashlib
import itertools
import json
import os
import re
import socketserver
import threading
import time
from collections import deque
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.support.programs import program, write_script

API, REPOSITORY, LOGIN = "https://api.github.com", "me/agents", "Me"


class MockGitHub(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True

    def __init__(self, folder: Path, page_size: int = 100) -> None:
        self.private, self.page_size = True, page_size
        self.issues: list[dict] = []
        self.comments: list[dict] = []
        self.requests: list[dict] = []
        self.refusals: deque[tuple[int, dict, str]] = deque()  # the answers to the next requests
        self.broken: dict[int, int] = {}  # the status for all that goes to these issues
        self.ahead = 0  # the seconds by which its clock is
        self.lock, self._ids = threading.RLock(), itertools.count(1000)
        super().__init__(f"{folder}/github.sock", _Handler)
        (folder / "gh").mkdir()
        (folder / "gh/config.yml").write_text(f"http_unix_socket: {self.server_address}\n")
        # Without a network, since it calls GitHub by default.
        isolated = f"{program('unshare')} --net{' --map-root-user' if os.getuid() else ''}"
        write_script(
            folder / "bin/gh", f'GH_CONFIG_DIR={folder}/gh GH_TOKEN=dummy exec {isolated} {program("gh")} "$@"'
        )
        self.bin = folder / "bin"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()

    @property
    def now(self) -> str:
        return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + self.ahead))

    def issue(self, title: str) -> dict | None:
        return next((each for each in self.issues if title in each["title"]), None)

    def thread(self, title: str) -> list[dict]:
        found = self.issue(title)
        return [each for each in self.comments if found and each["issue_url"] == found["url"]]

    def add_comment(self, issue: dict, login: str, body: str) -> dict:
        with self.lock:
            comment = {"id": next(self._ids), "issue_url": issue["url"], "user": {"login": login}, "body": body}
            self.comments.append({**comment, "created_at": self.now, "updated_at": self.now, "reactions": {}})
            return self.comments[-1]

    def reply(self, title: str, body: str, login: str = LOGIN, edited: bool = False) -> dict:
        """As a person would, who takes some seconds."""
        with self.lock:
            self.ahead += 5
            comment = self.add_comment(self.issue(title), login, body)
            if edited:
                self.ahead += 1
                comment["updated_at"] = self.now
            return comment

    def answer(self, method: str, path: str, query: dict, body: dict) -> tuple[int, object]:
        if len(body.get("body", "")) > 65536:
            return 422, {"message": "Validation Failed"}
        route = f"{method} {path.removeprefix(f'/repos/{REPOSITORY}')}"
        number = int(found[0]) if (found := re.search(r"\d+", route)) else 0
        if number in self.broken:
            return self.broken[number], {"message": "Refused"}
        match re.sub(r"\d+", "N", route):
            case "GET /user":
                return 200, {"login": LOGIN}
            case "GET ":
                return 200, {"private": self.private, "has_issues": True}
            case "GET /issues":
                return 200, [each for each in self.issues if query.get("state", "open") in ("all", each["state"])]
            case "POST /issues":
                number = len(self.issues) + 1
                self.issues.append({**body, "number": number, "state": "open", "url": f"{API}{path}/{number}"})
                return 201, self.issues[-1]
            case "PATCH /issues/N":
                self.issues[number - 1].update(body)
                return 200, self.issues[number - 1]
            case "GET /issues/comments":
                return 200, [each for each in self.comments if each["updated_at"] >= query.get("since", "")]
            case "GET /issues/N/comments":
                return 200, [each for each in self.comments if each["issue_url"].endswith(f"/{number}")]
            case "POST /issues/N/comments":
                return 201, self.add_comment(self.issues[number - 1], LOGIN, body["body"])
            case "POST /issues/comments/N/reactions":
                [reactions] = [each["reactions"] for each in self.comments if each["id"] == number]
                status = 200 if body["content"] in reactions else 201
                reactions[body["content"]] = 1
                return status, {"content": body["content"]}
        return 404, {"message": "Not Found"}


class _Handler(BaseHTTPRequestHandler):
    def _serve(self) -> None:
        server, url, headers = self.server, urlsplit(self.path), {}
        query, body = dict(parse_qsl(url.query)), json.loads(self._body() or "{}")
        with server.lock:
            if server.refusals:
                status, headers, message = server.refusals.popleft()
                data = {"message": message}
            else:
                status, data = server.answer(self.command, url.path, query, body)
            if isinstance(data, list):
                size, page = min(int(query.get("per_page", 30)), server.page_size), int(query.get("page", 1))
                if len(data) > size * page:
                    headers["Link"] = f'<{API}{url.path}?{urlencode({**query, "page": page + 1})}>; rel="next"'
                data = data[size * (page - 1) : size * page]
            content = json.dumps(data).encode()
            if self.command == "GET" and status == 200:
                headers["ETag"] = f'W/"{hashlib.sha256(content).hexdigest()}"'
                if self.headers["If-None-Match"] == headers["ETag"]:
                    status, content = 304, b""
            server.requests.append({"method": self.command, "path": self.path, "status": status, "at": time.time()})
        self.send_response(status)
        for name, value in {**headers, "Content-Type": "application/json", "Content-Length": len(content)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PATCH = _serve

    def _body(self) -> bytes:
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def log_message(self, *_: object) -> None:
        pass
