"""The ansible-runner engine: a fresh ansible-playbook process for each play."""

import json
import os
import re
import signal
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ansible_runner import Runner, RunnerConfig

from nx.engine import environment, scratch
from nx.engine.play import SKIPPED_TAG, Listener, Play, TaskEvent, ansible_failure

_STATUSES = ("ok", "failed", "unreachable", "skipped", "start")
_PARALLEL_HOSTS = "16"
_SURROGATE = re.compile("[\udc80-\udcff]")


def run(play: Play, listener: Listener, passwords: Mapping[str, str], verbosity: int) -> None:
    output: list[str] = []
    seen: set[str] = set()

    def on_event(event: dict[str, Any]) -> bool:
        seen.add(event["event"])
        output.append(event.get("stdout", "").replace("\r\n", "\n"))
        if verbosity and output[-1]:
            # A result of such a play holds the values of the sessions' variables.
            hidden = play.variables.get("nexus_show_secrets") and "res" in event.get("event_data", {})
            print(f"{output[-1].partition(' => ')[0]} => (hidden)" if hidden else output[-1], file=sys.stderr)
        status, data = event["event"].removeprefix("runner_on_"), event.get("event_data", {})
        if status in _STATUSES:
            status = "ok" if data.get("ignore_errors") else status
            listener(TaskEvent(data["host"], data["task"], status, data.get("res") or {}))
        return False  # nothing is kept on disk

    with scratch.directory() as directory, _interruption() as interrupted:
        config = _configure(play, Path(directory), passwords, verbosity)
        Runner(config, event_handler=on_event, cancel_callback=interrupted.is_set).run()
    if interrupted.is_set():
        raise KeyboardInterrupt
    if "playbook_on_stats" not in seen:
        raise ansible_failure("\n".join(output), "playbook_on_task_start" in seen)


def _configure(play: Play, directory: Path, passwords: Mapping[str, str], verbosity: int) -> Any:
    variables = directory / "variables.json"
    variables.write_text(json.dumps(_untemplated(play.variables), ensure_ascii=False), encoding="utf-8")
    config = RunnerConfig(
        private_data_dir=str(directory),
        playbook=play.path,
        passwords={rf"{prompt}.*:\s*$": password for prompt, password in passwords.items()},
        envvars={"MAX_EVENT_RES": str(sys.maxsize)},  # or a long scrollback comes back as {}
        suppress_env_files=True,
        quiet=True,
        fact_cache_type=None,
    )
    config.prepare()
    # pipx and uv put only nx on the PATH.
    config.command = [sys.executable, "-P", "-m", "ansible.cli.playbook", play.path, "-e", f"@{variables}"]
    config.command += [f"--inventory={source}" for source in play.inventory]
    config.command += ["--skip-tags", SKIPPED_TAG, "--forks", _PARALLEL_HOSTS]
    if play.check:
        config.command.append("--check")
    if play.limit:
        config.command.append(f"--limit={','.join(play.limit)}")
    if verbosity > 1:
        config.command.append("-" + "v" * (verbosity - 1))
    if "BECOME password" in passwords:
        config.command.append("--ask-become-pass")
    config.suppress_output_file, config.pexpect_timeout = True, 0.1
    config.cwd = str(Path.cwd())
    if "ANSIBLE_HOST_KEY_CHECKING" not in os.environ:
        del config.env["ANSIBLE_HOST_KEY_CHECKING"]  # ansible-runner turns it off
    own = {**environment.overrides(), "ANSIBLE_LOCAL_TEMP": str(directory)}
    # ansible-runner fails on bytes that are not UTF-8. The note for undoing gives those back to ssh and to `local`.
    usable = {name: value for name, value in config.env.items() if not _SURROGATE.search(name + value)}
    config.env = environment.with_undo({**usable, **own})
    return config


def _untemplated(value: Any) -> Any:
    """Ansible would run `{{ … }}` in an extra variable."""
    if isinstance(value, str):
        return {"__ansible_unsafe": value}
    if isinstance(value, dict):
        return {key: _untemplated(each) for key, each in value.items()}
    return [_untemplated(each) for each in value] if isinstance(value, list | tuple) else value


@contextmanager
def _interruption() -> Iterator[threading.Event]:
    """ansible-runner ends its process only when asked through a callback."""
    interrupted = threading.Event()
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    handlers = {number: signal.signal(number, lambda *_: interrupted.set()) for number in numbers}
    try:
        yield interrupted
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
