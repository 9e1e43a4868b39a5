"""`python -m nx.controller SOCKET SETTINGS`: the controller's process, from before Ansible is imported."""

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
        from ansible.plugins.loader import init_plugin_loader

        init_plugin_loader()  # Ansible's own importer must be the first to import the collection
        from nx import cli
        from nx.controller.server import serve

        cli.import_commands()
        serve(path, json.loads(sys.argv[2]), cli.run)
