"""Saying what became of sessions. Each function returns the exit status."""

from collections.abc import Callable
from typing import Any

from nx.address import Address
from nx.results import Results, Waits
from nx.ui import output


def report(results: Results, sentence: str | Callable[[Address], str], as_json: bool) -> int:
    """`sentence` is said of each session that was served, unless that was waited for."""
    if isinstance(results, Waits):
        return report_waits(results, as_json)
    if as_json:
        output.emit_json(results.as_json())
    else:
        output.say(
            *(sentence(each) if callable(sentence) else sentence.replace("{}", str(each)) for each in results.done)
        )
    return output.fail_each(results.errors)


def report_waits(waits: Waits, as_json: bool) -> int:
    """nx's own failure comes first; otherwise the status is the worst of the commands'."""
    if as_json:
        output.emit_json(waits.as_json())
    else:
        for address, end in waits.done.items():
            output.say(_sentence(address, end, several=len(waits.done) + len(waits.errors) > 1))
    worst = max((end.get("exit_code") or 0 for end in waits.done.values()), default=0)
    return output.fail_each(waits.errors) or worst


def _sentence(address: Address, end: dict[str, Any], several: bool) -> str:
    match end["event"]:
        case "matched":
            return (f"{address}:{end['line']}" if several else f"{end['line']}").expandtabs()
        case "state" if end["question"]:
            return f"{address} is {end['state']}: {end['question']}"
        case "state" if end["state"] == "error":
            return f"{address} has failed: {end['reason'] or 'see its screen'}"
        case "state":
            return f"{address} is {end['state']}"
        case "exited":
            return f"{address} exited {end['exit_code']}"
        case other:
            return f"{address} is {other}"
