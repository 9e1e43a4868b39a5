"""`python -m nx.engine.daemon SOCKET SETTINGS`: the controller's process, from before Ansible is imported."""

import json
import os
import sys
import tempfile
from pathlib import Path

if __name__ == "__main__":
    if os.fork():  # so that whoever started us has no child to wait for
        os._exit(0)
    path = Path(sys.argv[1])
    with tempfile.TemporaryDirectory(prefix=f"scratch-{os.getpid()}-", dir=path.parent) as scratch:
        os.environ["ANSIBLE_LOCAL_TEMP"] = scratch
        from nx.engine.controller import serve

        serve(path, json.loads(sys.argv[2]))
