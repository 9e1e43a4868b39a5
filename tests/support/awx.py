"""Running a job as AWX does, and just enough of AWX's API to take what the role sends."""

import json
import subprocess
import tempfile
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import yaml

from tests.support.checkout import ROOT
from tests.support.fleet import Fleet

DATA = yaml.safe_load((ROOT / "roles/awx/vars/main.yml").read_text())
TEMPLATES = {template["name"]: template for template in DATA["awx_templates"]}


@dataclass(frozen=True)
class Job:
    succeeded: bool
    output: str
    stats: dict

    @property
    def artifacts(self) -> dict:
        return self.stats.get("artifact_data", {})


@dataclass(frozen=True)
class Launcher:
    fleet: Fleet
    programs: Path
    project: Path
    scratch: Path

    def __call__(self, name: str, /, *options: str, hosts: str = "n1\nn2\n", **answers: object) -> Job:
        """The survey's defaults stand where no answer is given. AWX marks every text answer as unsafe."""
        template, job = TEMPLATES[name], Path(tempfile.mkdtemp(dir=self.scratch))
        survey = {question["variable"]: question["default"] for question in template["survey"]}
        given = {f"nexus_{variable}": value for variable, value in answers.items()}
        assert set(given) <= set(survey)
        lines = [
            f"{key}: {'!unsafe ' * isinstance(value, str)}{json.dumps(value)}"
            for key, value in (survey | given).items()
        ]
        files = {
            "env/extravars": "\n".join([*lines, yaml.safe_dump(DATA["awx_extra_vars"])]),
            "env/cmdline": " ".join([*options, *["--diff"] * template.get("diff_mode", False)]),
            "inventory/hosts": hosts,
        }
        for path, text in files.items():
            (job / "sent" / path).parent.mkdir(parents=True, exist_ok=True)
            (job / "sent" / path).write_text(text)
        subprocess.run(["git", "clone", "-q", self.project, job / "sent/project"], check=True)
        (job / "home").mkdir()
        env = {
            "HOME": str(job / "home"),
            "LANG": "C.UTF-8",
            "PATH": f"{self.fleet.root}/bin:{self.programs}:/usr/bin:/bin",
        }
        env |= {name: self.fleet.env[name] for name in ("XDG_RUNTIME_DIR", "TMUX_TMPDIR")}
        steps = f"transmit sent -p {template['playbook']}", "worker --private-data-dir work", "process received"
        pipeline = " | ".join(f"ansible-runner {step}" for step in steps)
        (job / "received").mkdir()
        done = subprocess.run(pipeline, shell=True, env=env, cwd=job, stdin=subprocess.DEVNULL, capture_output=True)
        events = [json.loads(path.read_text()) for path in (job / "received").rglob("job_events/*.json")]
        assert events, done.stderr
        events.sort(key=lambda event: event["counter"])
        stats = next((event["event_data"] for event in events if event["event"] == "playbook_on_stats"), {})
        [status] = (job / "received").rglob("rc")
        return Job(status.read_text() == "0", "\n".join(event["stdout"] for event in events), stats)


class Api(ThreadingHTTPServer):
    """Collections of objects that can be listed by a field, made and changed."""

    def __init__(self, **existing: str) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.objects: dict[str, list[dict]] = {}
        for kind, name in existing.items():
            self.add(kind, {"name": name})
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def add(self, kind: str, fields: dict) -> dict:
        number = sum(map(len, self.objects.values())) + 1
        url = f"/api/v2/{kind}/{number}/"
        related = {name: f"{url}{name}/" for name in ("survey_spec", "create_approval_template", "update")}
        made = {
            "id": number,
            "url": url,
            "type": kind.removesuffix("s"),
            "related": related,
            "summary_fields": {},
            "scm_revision": "0",
            **fields,
        }
        self.objects.setdefault(kind, []).append(made)
        return made

    def close(self) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        kind, wanted = self._kind(), parse_qsl(urlsplit(self.path).query)
        kinds = ["job_templates"] if kind == "unified_job_templates" else [kind]
        names = [value for key, value in wanted if key.removeprefix("or__") in ("name", "identifier")]
        found = [each for kind in kinds for each in self.server.objects.get(kind, ())]
        found = [each for each in found if not names or each.get("identifier", each.get("name")) in names]
        self._answer(200, {"count": len(found), "next": None, "results": found})

    def do_POST(self) -> None:
        kind = self._kind()
        made = self.server.add(kind, json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        last = kind.rpartition("/")[2]
        self._answer(200 if last == "survey_spec" else 204 if "/" in kind and "approval" not in last else 201, made)

    def _kind(self) -> str:
        return urlsplit(self.path).path.removeprefix("/api/v2/").strip("/")

    def _answer(self, status: int, body: dict) -> None:
        self.send_response(status)
        self.send_header("X-API-Product-Name", "AWX")
        self.end_headers()
        if status != 204:
            self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_: object) -> None:
        pass
