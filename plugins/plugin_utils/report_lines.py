"""A module's result in words, for whoever reads a job's output."""

from collections.abc import Iterator, Mapping
from typing import Any

from ..module_utils.model import status_label
from ..module_utils.mux.registry import DEFAULT

_CONF = {"ok": "is as the template says", "drift": "had drifted", "missing": "was missing"}


def describe(host: str, result: Mapping[str, Any], did: str) -> list[str]:
    """`did` is what the job does to a session, such as "Killed"."""
    lines = [line for session in result.get("sessions", ()) for line in _session(host, session, did)]
    lines += [f"{host}/{each['name']}:{each['line']}" for each in result.get("matches", ())]
    for each in result.get("agents", ()):
        lines.append(f"{host}/{each['name']} {each['agent']} is {each['state']} {each['question'] or ''}".rstrip())
    lines += [f"{host}+{each['mux']} gave no answer: {each['msg']}" for each in result.get("unanswered", ())]
    if result.get("version"):
        lines.append(f"tmux {result['version']} on {host}")
    if result.get("conf") in _CONF:
        lines.append(f"tmux.conf on {host} {_CONF[result['conf']]}")
    lines += filter(None, map(result.get, ("advice", "reload_problem")))
    return lines


def _session(host: str, session: Mapping[str, Any], did: str) -> Iterator[str]:
    mux = session.get("mux", DEFAULT)
    address = f"{host}/{session['name']}" if mux == DEFAULT else f"{host}+{mux}/{session['name']}"
    if "text" in session:
        yield f"==> {address} <=="
        yield from session["text"].splitlines()
        yield from (f"Warning: {address}: {what}" for what in session["missing"])
    elif "outcome" in session:
        yield f"{address}: {session['outcome']}"
        yield from (f"  {difference}" for difference in (*session["differences"], *session["notes"]))
        yield from (f"  ran {what}" for what in session["ran"])
    elif "event" in session:
        detail = session["line"] if session["exit_code"] is None else session["exit_code"]
        yield f"{address} {session['event']}{'' if detail is None else f': {detail}'}"
    elif "status" in session:
        label = status_label(session["status"], session["exit_code"])
        facts = (session["directory"], session["command_line"] or session["command"])
        yield " ".join(filter(None, (did, address, label, *facts)))
    elif session.get("carried"):
        yield f"Carried over {address}: {session['carried']}"
    else:
        yield f"{did} {address}".strip()
        if session.get("warning"):
            yield f"Warning: {address}: {session['warning']}"
