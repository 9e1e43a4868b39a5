"""The front doors, `nx` and `ansible-playbook`, as the user of a test fleet runs them."""

import json
import subprocess
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tests.support.fleet import SCRIPTS

TIMEOUT = 60


@dataclass(frozen=True)
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self) -> Any:
        return json.loads(self.out)


@dataclass(frozen=True)
class Program:
    """Call it with arguments. The exit status must be `code` (None takes any), and a traceback always fails."""

    path: Path
    env: dict[str, str] = field(repr=False)
    cwd: Path

    def __call__(self, *args: object, code: int | None = 0, stdin: str = "", timeout: float = TIMEOUT) -> Result:
        __tracebackhide__ = True
        with self.start(*args, stdin=subprocess.PIPE) as process:
            try:
                out, err = process.communicate(stdin.encode(), timeout)
            except BaseException:  # also the test's own timeout
                process.kill()
                raise
        result = Result(process.returncode, out.decode(), err.decode())
        if code not in (None, result.code) or "Traceback (most recent call last)" in result.err:
            raise AssertionError(
                f"{self.path.name} {args!r:.300} exited {result.code}, not {code}\n{result.out[-3000:]}\n{result.err}"
            )
        return result

    def piped(self, *args: object, stdin: bytes = b"") -> subprocess.CompletedProcess:
        """With bytes in and out, and any exit status."""
        return subprocess.run(
            [self.path, *map(str, args)], env=self.env, cwd=self.cwd, input=stdin, capture_output=True, timeout=TIMEOUT
        )

    def start(self, *args: object, stdin: int = subprocess.DEVNULL, **options: Any) -> subprocess.Popen:
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "start_new_session": True, **options}
        return subprocess.Popen([self.path, *map(str, args)], env=self.env, cwd=self.cwd, stdin=stdin, **options)

    def with_env(self, **changes: object) -> "Program":
        return replace(self, env={**self.env, **{name: str(value) for name, value in changes.items()}})

    def within(self, directory: Path) -> "Program":
        return replace(self, cwd=directory)


class Nx(Program):
    def sessions(self, *options: object) -> dict[str, dict[str, Any]]:
        """What `list --json` reports, by NODE/NAME."""
        return {f"{row['node']}/{row['name']}": row for row in self("list", "--json", *options).json["sessions"]}

    def unreachable(self, *options: object) -> dict[str, str]:
        return {row["node"]: row["reason"] for row in self("list", "--json", *options).json["unreachable"]}


def unsafe(text: str) -> dict[str, str]:
    """Text that Ansible must not template."""
    return {"__ansible_unsafe": text}


@dataclass(frozen=True)
class Playbooks:
    """Runs plays with plain `ansible-playbook`."""

    env: dict[str, str] = field(repr=False)
    inventory: Path
    scratch: Path

    def __call__(self, name: str | Path, *options: object, code: int | None = 0, **variables: Any) -> Any:
        """Run a shipped playbook by its short name, or a file, and return the `nexus_result` that it publishes."""
        __tracebackhide__ = True
        out = self.run(name, *options, code=code, **variables).out
        stats = out.partition("CUSTOM STATS:")[2].partition("RUN:")[2].strip()
        return json.JSONDecoder().raw_decode(stats)[0]["nexus_result"]

    def run(self, name: str | Path, *options: object, code: int | None = 0, **variables: Any) -> Result:
        __tracebackhide__ = True
        program = Program(SCRIPTS / "ansible-playbook", {**self.env, "ANSIBLE_SHOW_CUSTOM_STATS": "1"}, self.scratch)
        target = name if isinstance(name, Path) else f"nexus.fleet.{name}"
        return program("-i", self.inventory, target, "-e", json.dumps(variables), *options, code=code)

    def tasks(self, host: str, *tasks: dict[str, Any], **variables: Any) -> list[dict[str, Any]]:
        """Run tasks on one host, and return the result of each."""
        steps = [{**task, "register": f"step{number}"} for number, task in enumerate(tasks)]
        results = "{{ [" + ", ".join(step["register"] for step in steps) + "] }}"
        publish = {"ansible.builtin.set_stats": {"data": {"nexus_result": results}}}
        play = self.scratch / "play.yml"
        play.write_text(json.dumps([{"hosts": host, "gather_facts": False, "tasks": [*steps, publish]}]))
        return self(play, **variables)
