"""The published Codex, Gemini CLI, Copilot CLI and OpenCode, in a scratch home on loopback."""

import os
import subprocess
from contextlib import contextmanager

from tests.support.downloads import client_program
from tests.support.home import write
from tests.support.model_api import ModelApi, text_of
from tests.support.network import loopback_only, refusing_proxy
from tests.support.plugins import update_json

_CODEX_CONFIG = """\
model = "scripted"
model_provider = "loopback"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false

[model_providers.loopback]
name = "loopback"
base_url = "{url}/v1"

[projects."{project}"]
trust_level = "trusted"
"""


@contextmanager
def other_client(host, home):
    program = client_program(host)
    with loopback_only(), ModelApi() as api:
        clients = {"codex": Codex, "gemini": Gemini, "copilot": Copilot, "opencode": OpenCode}
        yield clients[host](program, home, api)


class _Client:
    def __init__(self, program, home, api):
        self.program, self.home, self.api = program, home, api
        self.env = {**os.environ, **refusing_proxy(api.url), **self.configure()}

    def ask(self, prompt, *, resume=False, cwd=None):
        """The text of the turn's last request to the model."""
        earlier = len(self.api.requests)
        self.done = subprocess.run(
            [self.program, *self.arguments(prompt, resume)],
            env=self.env,
            cwd=cwd or self.home.project,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=180,
        )
        output = self.done.stdout + self.done.stderr
        assert self.done.returncode == 0 and self.api.requests[earlier:], output
        return text_of(self.api.requests[-1])


class Codex(_Client):
    is_trusting = True

    def configure(self):
        config = _CODEX_CONFIG.format(url=self.api.url, project=self.home.project)
        write(self.home.path / ".codex" / "config.toml", config)
        return {}

    def arguments(self, prompt, resume):
        # A user grants this trust in the terminal interface, which a test does not have.
        trust = ["--dangerously-bypass-hook-trust"] if self.is_trusting else []
        again = ["resume", "--last"] if resume else []
        # Its sandbox cannot start in every container.
        return ["exec", "--skip-git-repo-check", "-s", "danger-full-access", *trust, *again, prompt]


class Gemini(_Client):
    def configure(self):
        update_json(
            self.home.path / ".gemini" / "settings.json",
            security={"auth": {"selectedType": "gemini-api-key"}},
            privacy={"usageStatisticsEnabled": False},
        )
        return {
            "GEMINI_API_KEY": "made-up",
            "GOOGLE_GEMINI_BASE_URL": self.api.url,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }

    def arguments(self, prompt, resume):
        options = ["--model", "gemini-2.5-flash", "--approval-mode", "yolo"]
        return [*options, *(["--resume", "latest"] if resume else []), "-p", prompt]


class Copilot(_Client):
    def configure(self):
        trusted = [str(self.home.project)]
        update_json(self.home.path / ".copilot" / "config.json", trustedFolders=trusted)
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{self.api.url}/v1",
            "COPILOT_MODEL": "scripted",
        }

    def arguments(self, prompt, resume):
        return [*(["--continue"] if resume else []), "--allow-all", "-p", prompt]


class OpenCode(_Client):
    def configure(self):
        update_json(
            self.home.path / ".config" / "opencode" / "opencode.json",
            model="anthropic/claude-sonnet-4-5",
            provider={"anthropic": {"options": {"baseURL": f"{self.api.url}/v1"}}},
        )
        switches = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
        return {
            "ANTHROPIC_API_KEY": "made-up",
            # It tries an npm install at each start, and gives up soonest on a 404.
            "NPM_CONFIG_REGISTRY": self.api.url,
            **{f"OPENCODE_DISABLE_{name}": "1" for name in switches},
        }

    def arguments(self, prompt, resume):
        return ["run", *(["--continue"] if resume else ["--title", "test"]), *prompt.split()]
