"""A node's home in which the four agents are installed, past their first start, and aimed at the mock model."""

import json
import shlex
from pathlib import Path

KEY_END = "0" * 20


def furnish(home: Path, programs: Path, url: str) -> Path:
    """The directory to work in, which they all trust."""
    project = home / "project"
    project.mkdir(exist_ok=True)
    variables = {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": f"sk-ant-dummy-{KEY_END}",
        "CLAUDE_CODE_MAX_RETRIES": "0",
        "MOCK_API_KEY": "dummy",
        "GEMINI_API_KEY": "dummy",
        "GOOGLE_GEMINI_BASE_URL": url,
    }
    switches = ["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_AUTOUPDATER"]
    switches += [
        f"OPENCODE_DISABLE_{each}" for each in ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
    ]
    variables |= dict.fromkeys(switches, "1")
    with (home / ".profile").open("a") as profile:
        profile.write(f'PATH={programs}/node_modules/.bin:{programs}/node/bin:"$PATH"\n')
        profile.writelines(f'export {name}="${{{name}-{shlex.quote(value)}}}"\n' for name, value in variables.items())
    for name, content in _settings(project, url).items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(content if isinstance(content, str) else json.dumps(content))
    return project


def _settings(project: Path, url: str) -> dict[str, object]:
    seen = ["hasCompletedOnboarding", "hasResetAutoModeOptInForDefaultOffer"]
    seen += ["hasSeenAutoDefaultNotice", "hasSeenAutoDefaultNudge"]
    provider = {"npm": "@ai-sdk/anthropic", "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"}}
    return {
        ".claude.json": {
            **dict.fromkeys(seen, True),
            "theme": "dark",
            "customApiKeyResponses": {"approved": [KEY_END], "rejected": []},
            "projects": {str(project): {"hasTrustDialogAccepted": True}},
        },
        ".claude/settings.json": {"permissions": {"defaultMode": "default"}},
        ".codex/config.toml": f"""
            model = "gpt-5.5"
            model_provider = "mock"
            check_for_update_on_startup = false
            analytics.enabled = false
            feedback.enabled = false
            tui.screen_reader_detection_done = true
            tui.model_availability_nux."gpt-6.1-sol" = 4
            notice.model_migrations."gpt-5.5" = "gpt-6-sol"
            projects."{project}".trust_level = "trusted"
            [model_providers.mock]
            name = "mock"
            base_url = "{url}/v1"
            env_key = "MOCK_API_KEY"
            wire_api = "responses"
            request_max_retries = 0
            stream_max_retries = 1
        """,
        ".gemini/settings.json": {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False, "maxAttempts": 1},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
        },
        ".gemini/trustedFolders.json": {str(project): "TRUST_FOLDER"},
        ".config/opencode/opencode.json": {
            "autoupdate": False,
            "share": "disabled",
            "model": "mock/claude-mock",
            "permission": {"bash": "ask", "edit": "ask"},
            "provider": {"mock": {**provider, "models": {"claude-mock": {}}}},
        },
    }
