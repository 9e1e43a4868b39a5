"""Test against the real Claude Code, Codex, Gemini CLI and opencode, with a mock model. It needs root and micromamba.

python -m tests.real_agents [--newest] [--install | PYTEST-ARGUMENT…]

The agents call their makers by default, so they run only in a network namespace that has nothing but loopback.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

PINNED = {
    "@anthropic-ai/claude-code": "2.1.358",
    "@openai/codex": "0.177.4",
    "@google/gemini-cli": "0.72.0",
    "opencode-ai": "1.19.5",
}
# The process namespace ends the daemons that they leave.
ISOLATED = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
ISOLATED += ["sh", "-c", 'busybox ip link set lo up && "$@"', "sh"]


def install(newest: bool) -> Path:
    folder = Path(sys.prefix, "agents-newest" if newest else "agents")
    packages = [f"{name}@{'latest' if newest else version}" for name, version in PINNED.items()]
    done, node = folder / "installed", folder / "node"
    if not newest and done.exists() and done.read_text() == str(packages):
        return folder
    if not (node / "bin/npm").exists():
        creating = ["micromamba", "create", "--quiet", "--yes", "--channel", "conda-forge", "--prefix", node]
        subprocess.run([*creating, "nodejs=24"], check=True)
    npm, path = [node / "bin/npm", "--prefix", folder, "--silent"], f"{node}/bin:{os.environ['PATH']}"
    subprocess.run(
        [*npm, "install", "--ignore-scripts", "--no-audit", *packages], env=os.environ | {"PATH": path}, check=True
    )
    # Their own scripts put each program in its place, and may run it.
    rebuilding = [*ISOLATED, *npm, "rebuild", "@anthropic-ai/claude-code", "opencode-ai"]
    subprocess.run(rebuilding, env={"PATH": path, "HOME": str(folder)}, check=True)
    done.write_text(str(packages))
    return folder


def main() -> int:
    if os.getuid() or not shutil.which("micromamba"):
        sys.exit("This needs root, for the namespaces, and micromamba, for Node.js.")
    arguments = [word for word in sys.argv[1:] if word != "--newest"]
    folder = install("--newest" in sys.argv)
    if arguments == ["--install"]:
        return 0
    env = {"PATH": "/usr/sbin:/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": str(folder), "NX_TEST_AGENTS": str(folder)}
    pytest = [sys.executable, "-m", "pytest", str(Path(__file__).parent), *arguments]
    return subprocess.run([*ISOLATED, *pytest], env=env).returncode


if __name__ == "__main__":
    sys.exit(main())
