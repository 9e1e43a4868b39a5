"""The settings under which nx runs Ansible."""

import configparser
import json
import os
import sys
from collections.abc import Mapping
from pathlib import Path

from ansible_collections.nexus.fleet.plugins.module_utils.errors import Invalid
from ansible_collections.nexus.fleet.plugins.plugin_utils.runtime import CALLER_ENVIRONMENT
from nx.engine.play import COLLECTION

_FIXED = {
    "ANSIBLE_STRATEGY": "linear",  # the others have no run_once
    "ANSIBLE_HOST_PATTERN_MISMATCH": "error",
    "ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED": "true",
    "ANSIBLE_TRANSFORM_INVALID_GROUP_CHARS": "ignore",
    "ANSIBLE_RETRY_FILES_ENABLED": "false",
    "ANSIBLE_RUN_TAGS": "all",
    "ANSIBLE_ENABLE_TASK_DEBUGGER": "false",
    "ANSIBLE_NO_LOG": "false",
    "ANSIBLE_NOCOLOR": "true",
    "ANSIBLE_NOCOWS": "true",
    "LC_ALL": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8",  # Ansible refuses any other encoding
}
_PROMPTS = {
    "SSH password": ("ANSIBLE_ASK_PASS", "defaults", "ask_pass"),
    "BECOME password": ("ANSIBLE_BECOME_ASK_PASS", "privilege_escalation", "become_ask_pass"),
    "Vault password": ("ANSIBLE_ASK_VAULT_PASS", "defaults", "ask_vault_pass"),
}


def config_candidates() -> list[Path]:
    """Where Ansible looks, less the current directory: a file that merely lies there could run any code."""
    named = [Path(os.environ["ANSIBLE_CONFIG"]).expanduser().absolute()] if os.environ.get("ANSIBLE_CONFIG") else []
    own = [path / "ansible.cfg" if path.is_dir() else path for path in named]
    return [*own, Path.home() / ".ansible.cfg", Path("/etc/ansible/ansible.cfg"), Path(__file__).with_name("empty.cfg")]


def overrides() -> dict[str, str]:
    """What nx adds to the caller's environment."""
    file, config = _config()
    configured = config.get("defaults", "collections_path", fallback="")
    theirs = os.environ.get("ANSIBLE_COLLECTIONS_PATH") or ":".join(
        str(file.parent / Path(os.path.expandvars(part)).expanduser()) for part in configured.split(":") if part
    )
    home = os.environ.get("ANSIBLE_HOME", "~/.ansible")
    # Ours first, since an older copy in ~/.ansible would shadow it.
    paths = f"{COLLECTION.parents[2]}:{theirs or f'{home}/collections:/usr/share/ansible/collections'}"
    usual = config.get("inventory", "enable_plugins", fallback="host_list,script,auto,yaml,ini,toml")
    cached_facts = "ANSIBLE_CACHE_PLUGIN" in os.environ or config.has_option("defaults", "fact_caching")
    return {
        **_FIXED,
        **({} if cached_facts else {"ANSIBLE_INJECT_FACT_VARS": "false"}),  # there are none, and looking is slow
        "ANSIBLE_CONFIG": str(file),
        "ANSIBLE_COLLECTIONS_PATH": paths,
        "ANSIBLE_INVENTORY_ENABLED": f"nexus.fleet.fleet,{os.environ.get('ANSIBLE_INVENTORY_ENABLED', usual)}",
    }


def with_undo(environment: Mapping[str, str]) -> dict[str, str]:
    """Ansible's environment, with a note of how to get the caller's back."""
    changed = {name for name in {*environment, *os.environ} if environment.get(name) != os.environ.get(name)}
    return {**environment, CALLER_ENVIRONMENT: json.dumps({name: os.environ.get(name) for name in changed})}


def password_prompts() -> list[str]:
    """The passwords that the user's Ansible configuration asks for."""
    config = _config()[1]
    return [
        prompt
        for prompt, (variable, section, key) in _PROMPTS.items()
        if os.environ.get(variable, config.get(section, key, fallback="")).lower() in ("1", "true", "yes", "on", "y")
    ]


def _config() -> tuple[Path, configparser.ConfigParser]:
    file = next(path for path in config_candidates() if os.access(path, os.R_OK))
    config = configparser.ConfigParser(inline_comment_prefixes=(";",), interpolation=None)
    try:
        config.read(file, encoding="utf-8")
    except (configparser.Error, UnicodeDecodeError) as error:
        raise Invalid(f"Ansible cannot read {file}: {error}") from None
    return file, config
