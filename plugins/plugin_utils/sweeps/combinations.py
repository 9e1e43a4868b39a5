"""The jobs that the values of `each` make."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from ...module_utils.errors import Invalid
from ...module_utils.mux.registry import NexusServer
from .shell_line import ShellLine

MOST_JOBS = 10_000
_SHELL = re.compile(r"(.*/)?(ba|da|z|m?k|a)?sh")
_KEY = re.compile(r"[A-Za-z_][\w-]*", re.ASCII)


def parse_each(given: Any) -> dict[str, list[str]]:
    if isinstance(given, Mapping):
        pairs = [(str(key), _values(key, values)) for key, values in given.items()]
    elif isinstance(given, str):
        pairs = [_pair(line) for line in given.removeprefix("\ufeff").splitlines() if line.strip()]
    elif isinstance(given, Sequence) or given is None:
        pairs = [_pair(str(line)) for line in given or ()]
    else:
        raise Invalid(f"each must give values for keys, not {given!r:.60}.")
    for key, times in Counter(key for key, _ in pairs).items():
        if not _KEY.fullmatch(key):
            raise Invalid(f"'{key:.60}' cannot be a key. Use letters, digits and underscores.")
        if times > 1:
            raise Invalid(f"The key {key} is given twice. Give all of its values at once: {key}=1,2.")
    if (jobs := math.prod(len(values) for _, values in pairs)) > MOST_JOBS:
        raise Invalid(f"That makes {jobs:,} jobs, and one submit takes at most {MOST_JOBS:,}.")
    return dict(pairs)


def _pair(line: str) -> tuple[str, list[str]]:
    key, equals, text = line.partition("=")
    if not (equals and text.strip()):
        raise Invalid(f"'{line:.60}' gives no values. Write KEY=VALUE,VALUE.")
    return key.strip(), [value.strip().replace("\\,", ",") for value in re.split(r"(?<!\\),", text)]


def _values(key: object, given: Any) -> list[str]:
    values = given if isinstance(given, Sequence) and not isinstance(given, str) else [given]
    if not values or not all(isinstance(value, str | int | float) for value in values):
        raise Invalid(f"The key {key} needs a list of texts or numbers.")
    return list(map(str, values))


def _is_shell_code(before: Sequence[str]) -> bool:
    """Whether the word after these is, as in `env A=1 bash -lc CODE`."""
    has_shell = any(_SHELL.fullmatch(word) for word in before[:-1])
    return has_shell and bool(re.fullmatch("-[a-z]*c", before[-1]))


def jobs_of(options: Mapping[str, Any]) -> list[dict[str, Any]]:
    """For each job, in order, the options that differ."""
    each, environment = (
        parse_each(options["each"]),
        {name: str(value) for name, value in options["environment"].items()},
    )
    if not (options["command"].strip() or options["argv"]):
        raise Invalid("A queued job needs a command.")
    # In `${K}`, the braces are the shell's.
    slot = re.compile(rf"(?<!\$)\{{({'|'.join(each) or '(?!)'})\}}")
    line = ShellLine(options["command"], each)
    argv = options["argv"]
    inner = {at: ShellLine(word, each) for at, word in enumerate(argv) if _is_shell_code(argv[:at])}
    plain = [word for at, word in enumerate(argv) if at not in inner]
    texts = [options["name"], options["directory"], options["log"], *plain, *environment.values()]
    used = {
        *(key for code in (line, *inner.values()) for key in code.keys),
        *(key for text in texts for key in slot.findall(text)),
    }
    if unused := [key for key in each if key not in used]:
        raise Invalid(f"The key {unused[0]} is not used. Write {{{unused[0]}}} in the name or the command.")

    def job(values: Mapping[str, str]) -> dict[str, Any]:
        def filled(text: str) -> str:
            return slot.sub(lambda found: values[found[1]], text)

        name = slot.sub(lambda found: values[found[1]].replace("/", "_"), options["name"])
        return {
            "name": NexusServer.check_name(NexusServer.usable_name(name)),
            "command": line.filled(values),
            "argv": [inner[at].filled(values) if at in inner else filled(word) for at, word in enumerate(argv)],
            "directory": filled(options["directory"]),
            "log": filled(options["log"]),
            "environment": {variable: filled(value) for variable, value in environment.items()},
        }

    jobs = [job(dict(zip(each, values, strict=True))) for values in itertools.product(*each.values())]
    name, times = Counter(job["name"] for job in jobs).most_common(1)[0]
    if times > 1:
        lacking = [f"{{{key}}}" for key in each if len(each[key]) > 1 and key not in slot.findall(options["name"])]
        remedy = f"Put {' and '.join(lacking)} into the name." if lacking else "Its values must differ."
        raise Invalid(f"{times} jobs would be called '{name}'. {remedy}")
    return jobs
