"""Just enough of AWX's API to take what the role sends, refusing what AWX 24.6.1 refuses."""

import json
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

# The lists below an object, each with the kind of its members. An approval's template has none.
LINKS = {
    "job_templates": {"credentials": "credentials"},
    "workflow_job_template_nodes": dict.fromkeys(("always_nodes", "success_nodes"), "workflow_job_template_nodes"),
}


class Api(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.objects: dict[int, dict] = {}
        self.links: dict[tuple[int, str], list[int]] = {}
        self.surveys: dict[int, dict] = {}
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def add(self, kind: str, /, **fields: object) -> dict:
        number = len(self.objects) + 1
        url = f"/api/v2/{kind}/{number}/"
        related = {name: f"{url}{name}/" for name in ("survey_spec", "update")}
        own = {"id": number, "url": url, "kind": kind, "type": kind.removesuffix("s"), "related": related}
        self.objects[number] = {"summary_fields": {}, **fields, **own}
        if kind == "projects":
            self.update(self.objects[number])
        return self.objects[number]

    def find(self, kind: str, /, **wanted: str) -> list[dict]:
        def field(each, key):
            name, _, inner = key.partition("__")
            return self.objects.get(each.get(name), {}).get(inner) if inner else each.get(name)

        def fits(each):
            tests = {key: str(field(each, key.removeprefix("or__"))) == value for key, value in wanted.items()}
            either = [tests.pop(key) for key in wanted if key.startswith("or__")]
            return all(tests.values()) and (any(either) or not either)

        kind = kind.removeprefix("unified_")
        return [each for each in self.objects.values() if each["kind"] == kind and fits(each)]

    def update(self, project: dict) -> dict:
        """A project stays at its revision until somebody asks for this."""
        head = subprocess.check_output(["git", "ls-remote", project["scm_url"], "HEAD"], text=True)
        project["scm_revision"] = head.split()[0]
        ended = {"status": "successful", "failed": False, "finished": "now", "started": "now", "elapsed": 0}
        return self.add("project_updates", name=project["name"], scm_revision=project["scm_revision"], **ended)

    def close(self) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        kind, subject, below = self._address()
        if not subject:
            found = self.server.find(kind, **dict(parse_qsl(urlsplit(self.path).query)))
        elif below in LINKS.get(kind, ()):
            found = [self.server.objects[number] for number in self.server.links.get((subject["id"], below), ())]
        elif below == "survey_spec":
            return self._answer(200, self.server.surveys.get(subject["id"], {}))
        else:
            return self._answer(404, {"detail": "Not found."}) if below else self._answer(200, subject)
        return self._answer(200, {"count": len(found), "next": None, "results": found})

    def do_POST(self) -> None:
        (kind, subject, below), api, sent = self._address(), self.server, self._sent()
        if not subject:
            self._answer(201, api.add(kind, **sent))
        elif below in LINKS.get(kind, ()):
            members = api.links.setdefault((subject["id"], below), [])
            (members.remove if sent.get("disassociate") else members.append)(sent["id"])
            self._answer(204, {})
        elif below == "survey_spec":
            api.surveys[subject["id"]] = sent
            self._answer(200, {})
        elif below == "update":
            self._answer(202, api.update(subject))
        elif below == "create_approval_template":
            made = api.add("workflow_approval_templates", **sent)
            subject["related"]["unified_job_template"] = made["url"]
            self._answer(201, made)
        else:
            self._answer(404, {"detail": "Not found."})

    def do_PATCH(self) -> None:
        subject = self._address()[1]
        subject.update(self._sent())
        self._answer(200, subject)

    def _address(self) -> tuple[str, dict | None, str]:
        kind, number, below, *_ = [*urlsplit(self.path).path.removeprefix("/api/v2/").strip("/").split("/"), "", ""]
        return kind, self.server.objects[int(number)] if number else None, below

    def _sent(self) -> dict:
        return json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")

    def _answer(self, status: int, body: dict) -> None:
        self.send_response(status)
        self.send_header("X-API-Product-Name", "AWX")
        self.end_headers()
        if status != 204:
            self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_: object) -> None:
        pass
