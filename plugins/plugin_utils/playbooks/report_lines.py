"""A module's result in words, for whoever reads a job's output."""

from collections.abc import Iterator, Mapping
from typing import Any

from ...module_utils.model import WAITING, count, status_label
from ...module_utils.mux.registry import DEFAULT

_CONF = {
    "ok": ("is as the template says", "is as the template says"),
    "drift": ("had drifted, and was mended", "has drifted, and would be mended"),
    "missing": ("was missing, and was written", "is missing, and would be written"),
}


def describe(host: str, result: Mapping[str, Any], did: str, check: bool) -> list[str]:
    """`did` is what the job does to a session, such as "Killed", or in a check "Would kill"."""
    lines = [line for session in result.get("sessions", ()) for line in _session(host, session, did, check)]
    lines += [f"{_address(host, each)}:{each['line']}" for each in result.get("matches", ())]
    lines += [line for each in result.get("agents", ()) for line in _agent(_address(host, each), each)]
    for each in result.get("kept", ()):
        difference = "; ".join(each["differences"])
        lines.append(f"{_address(host, each)} exists already{difference and ', but '}{difference}")
    lines += [f"{host}+{each['mux']} gave no answer: {each['msg']}" for each in result.get("unanswered", ())]
    if result.get("warning"):
        lines.append(f"Warning: {host}: {result['warning']}")
    if result.get("needs_tmux"):
        lines.append(f"Would install tmux on {host}")
    if result.get("version"):
        lines.append(f"tmux {result['version']} on {host}")
    if result.get("conf") in _CONF:
        lines.append(f"tmux.conf on {host} {_CONF[result['conf']][check]}")
    lines += filter(None, map(result.get, ("advice", "reload_problem")))
    return lines


def complaints(errors: Mapping[str, Mapping[str, Any]], label: str) -> list[str]:
    """Hosts that have the same one share a line."""
    hosts: dict[str, list[str]] = {}
    for host, result in errors.items():
        hosts.setdefault(result["msg"], []).append(host)
    return [f"{label}: {', '.join(names)}: {message}" for message, names in hosts.items()]


def _address(host: str, session: Mapping[str, Any]) -> str:
    mux = session.get("mux", DEFAULT)
    return f"{host}/{session['name']}" if mux == DEFAULT else f"{host}+{mux}/{session['name']}"


def _agent(address: str, state: Mapping[str, Any]) -> Iterator[str]:
    yield f"{address} {state['agent']} is {state['state']} {state['question'] or state['reason'] or ''}".rstrip()
    if state["dialog"]:
        yield from (f"  {line}" for line in state["subject"].splitlines())
        yield from (f"  {option['number']}. {option['label']}" for option in state["options"])
        yield f"  Dialog: {state['dialog']}"


def _session(host: str, session: Mapping[str, Any], did: str, check: bool) -> Iterator[str]:
    address = _address(host, session)
    if "text" in session:
        yield f"==> {address} <=="
        yield from session["text"].removesuffix("\n").split("\n")
        yield from (f"Warning: {address}: {what}" for what in session["missing"])
    elif "conversation" in session:
        yield f"==> {address} <=="
        yield from session.get("lines") or (session["answer"] or "No answer").split("\n")
    elif "rule" in session:
        yield from _agent(address, session)
    elif "outcome" in session:
        yield f"{address}: {'would be ' * (check and session['outcome'] != 'unchanged')}{session['outcome']}"
        yield from (f"  {difference}" for difference in (*session["differences"], *session["notes"]))
        yield from (f"  {'would run' if check else 'ran'} {what}" for what in session["ran"])
    elif "event" in session:
        detail = session["line"] if session["exit_code"] is None else session["exit_code"]
        yield f"{address} {session['event']}{'' if detail is None else f': {detail}'}"
    elif "status" in session:
        label = status_label(WAITING if session["waiting"] else session["status"], session["exit_code"])
        facts = (session["directory"], session["command_line"] or session["command"])
        removed = session.get("removed") and f"(removed {session['removed']})"
        restarts = session.get("restarts") and f"({count(session['restarts'], 'restart')})"
        yield " ".join(filter(None, (did, address, label, session["agent_state"], restarts, *facts, removed)))
        if said := session["agent_detail"] or session["last_line"]:
            yield f"  {said}"
    elif session.get("queued"):
        yield f"Queued {address} again"
    elif "to" in session:
        yield f"{did} {address} to {session['to']}"
    elif "command_line" in session:
        yield f"{did} {address}: {session['command_line']}"
    elif session.get("carried"):
        yield f"{'Would carry' if check else 'Carried'} over {address}: {session['carried']}"
    else:
        yield f"{did} {address}{', in place of the old one' * bool(session.get('replaced'))}".strip()
        if session.get("warning"):
            yield f"Warning: {address}: {session['warning']}"
