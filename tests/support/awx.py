"""Running a job as AWX does."""

import json
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import yaml

from tests.support.checkout import ROOT
from tests.support.fleet import Fleet

DATA = yaml.safe_load((ROOT / "roles/awx/vars/main.yml").read_text())
TEMPLATES = {template["name"]: template for template in DATA["awx_templates"]}
SHOWN_OF_AN_EVENT = 1024  # EVENT_STDOUT_MAX_BYTES_DISPLAY


@dataclass(frozen=True)
class Job:
    succeeded: bool
    output: str  # as the Output tab shows it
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

    def sliced(self, name: str, /, **answers: object) -> list[Job]:
        """Each slice has all the groups and one of the hosts, and is a job of a workflow with the template's name."""
        return [self(name, hosts=f"[gpu]\n{host}\n", workflow=name, **answers) for host in ("n1", "n2")]

    def __call__(self, name: str, /, *options: str, hosts: str = "n1\nn2\n", workflow: str = "", **answers) -> Job:
        """The survey's defaults stand where no answer is given. AWX marks every text answer as unsafe."""
        template, job = TEMPLATES[name], Path(tempfile.mkdtemp(dir=self.scratch))
        survey = {question["variable"]: question["default"] for question in template["survey"]}
        given = {f"nexus_{variable}": value for variable, value in answers.items()}
        assert set(given) <= set(survey)
        given |= {"awx_job_id": 1, "awx_job_template_name": name}
        given |= {"awx_workflow_job_name": workflow} if workflow else {}
        lines = [
            f"{key}: {'!unsafe ' * isinstance(value, str)}{json.dumps(value)}"
            for key, value in (survey | given).items()
        ]
        files = {
            "env/extravars": "\n".join(lines),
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
        shown = [
            event["stdout"][: None if event["event"].startswith("playbook_on") else SHOWN_OF_AN_EVENT]
            for event in events
        ]
        return Job(status.read_text() == "0", re.sub(r"\x1b\[[\d;]*m|\r", "", "\n".join(shown)), stats)
