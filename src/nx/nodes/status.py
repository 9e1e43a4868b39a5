"""How a node stands, for a table or for JSON."""

from dataclasses import dataclass

from ansible_collections.nexus.fleet.plugins.module_utils.errors import NexusError
from nx.engine.play import Result
from nx.listing import node_failed
from nx.ui import output


@dataclass(frozen=True)
class Status:
    node: str
    status: str  # ok, unreachable, missing or unsupported (of tmux), or failed
    tmux: str | None = None
    conf: str | None = None  # ok, drift or missing
    reason: str | None = None

    @classmethod
    def of(cls, node: str, result: Result) -> "Status":
        if node_failed(result):
            return cls(node, "unreachable" if result.get("unreachable") else "failed", reason=result["msg"])
        tmux = result["tmux"]
        status, conf = "ok", result["conf"]
        if tmux["problem"]:
            status = "unsupported" if tmux["path"] else "missing"
        if conf == "missing" and result.get("unnamed"):  # no bootstrap or sync reaches it, so it owes no tmux.conf
            conf = None
        return cls(node, status, tmux["version"] or None, conf, tmux["problem"] or None)

    @property
    def is_ok(self) -> bool:
        return self.status == "ok" and self.conf in ("ok", None)

    def row(self) -> list[str]:
        conf = f"[{self.conf.upper()}]" if self.conf else "-"
        return [self.node, f"[{self.status.upper()}]", self.tmux or "-", f"{conf}  {self.reason or ''}".rstrip()]


def errors_as_json(errors: dict[str, NexusError]) -> list[dict[str, str]]:
    return [{"node": node, **output.error_json(error)} for node, error in errors.items()]
