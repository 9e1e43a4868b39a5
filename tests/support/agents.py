"""Stand-in agents on the test fleet, and a server that takes notifications as ntfy does."""

import json
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.support.fleet import Fleet


def install_standin(fleet: Fleet, node: str) -> None:
    """As `claude`, on the node's login PATH."""
    program = fleet.home(node) / ".local/bin/claude"
    program.parent.mkdir(parents=True, exist_ok=True)
    source = Path(__file__).with_name("agent_standin.py").read_text().partition("\n")[2]
    program.write_text(f"#!{Path(sys.executable).resolve()}\n{source}")
    program.chmod(0o755)


class Ntfy(ThreadingHTTPServer):
    def __init__(self) -> None:
        self.received: list[dict] = []
        server = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                server.received.append({**body, "priority": self.headers["X-Priority"], "at": time.time()})
                self.send_response(200)
                self.end_headers()

            def log_message(self, *_: object) -> None:
                pass

        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"ntfy://127.0.0.1:{self.server_port}/fleet?mode=private"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def about(self, text: str) -> list[dict]:
        return [each for each in self.received if text in each["message"]]

    def close(self) -> None:
        self.shutdown()
        self.server_close()


def states(nx):
    return {f"{row['node']}/{row['name']}": row["state"] for row in nx("agents", "--json").json["agents"]}
