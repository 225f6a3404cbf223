"""Two other skill routers, installed from PyPI into scratch venvs and run as black boxes."""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from skill_router.core.trace import Candidate, Route

VENVS = Path(__file__).resolve().parents[1] / ".cache" / "peers"
_SCRIPTS = "Scripts" if os.name == "nt" else "bin"


def scratch_environment(home):
    kept = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    return kept | {
        "HOME": str(home),
        "USERPROFILE": str(home),
        "CLAUDE_CONFIG_DIR": str(home / ".claude"),
        "LANG": "C.UTF-8",
        "LOCKKEEPER_TELEMETRY": "0",
    }


@dataclass(frozen=True)
class Peer:
    """Each reads the skills in `home/.claude/skills`, and is run from `home/project`."""

    name: str
    version: str
    venvs: Path = VENVS

    @property
    def program(self):
        return str(self.venvs / f"{self.name}-{self.version}" / _SCRIPTS / self.name)

    def install(self):
        if not shutil.which(self.program):
            scripts = Path(self.program).parent
            subprocess.run([sys.executable, "-m", "venv", scripts.parent], check=True)
            pip = [scripts / "python", "-m", "pip", "install", "--quiet"]
            subprocess.run([*pip, f"{self.name}=={self.version}"], check=True)
        return self

    def index(self, home):
        run_offline(self.index_command(home), b"", home)

    def route(self, prompt, home):
        return self.read(run_offline(*self.route_command(prompt, home), home))


class Lockkeeper(Peer):
    def index_command(self, home):
        return [self.program, "rebuild"]

    def route_command(self, prompt, home):
        """The command line and its stdin."""
        payload = {
            "session_id": os.urandom(8).hex(),
            "cwd": str(home / "project"),
            "hook_event_name": "UserPromptSubmit",
            "prompt": prompt,
        }
        return [self.program, "route-hook", "--runtime", "claude"], json.dumps(payload).encode()

    def read(self, output):
        if not output.strip():
            return Route()
        context = json.loads(output)["hookSpecificOutput"]["additionalContext"]
        # The folder, since it calls a skill by the name in its front matter.
        listed = re.findall(r"^- .*?\[(\w+)\].*[/\\]([^/\\]+)[/\\]SKILL\.md", context, re.MULTILINE)
        primary = [name for role, name in listed if role == "primary"]
        names = [name for _, name in listed]
        return route_of(names, primary, [name for name in names if name not in primary])


class Skillroute(Peer):
    def index_command(self, home):
        return [self.program, "index", "--root", str(home / ".claude" / "skills")]

    def route_command(self, prompt, home):
        """The command line and its stdin."""
        return [self.program, "route", "--json", "--backend", "fts5", "--", prompt], b""

    def read(self, output):
        reply = json.loads(output)
        names = [
            Path(it["evidence"][0]["source_path"]).parent.name if it["evidence"] else it["name"]
            for it in reply["candidates"]
        ]
        shown = [] if reply["clarification_needed"] else names
        return route_of(names, shown[:1], shown[1:])


def installed_peers(venvs=VENVS):
    peers = Lockkeeper("lockkeeper", "1.4.0", venvs), Skillroute("skillroute", "0.6.0", venvs)
    return [peer.install() for peer in peers]


def route_of(ranked, primary, suggested):
    return Route(
        route_type="ranked" if primary or suggested else "none",
        matched=primary[0] if primary else None,
        skills=tuple(primary),
        suggested=tuple(suggested),
        candidates=tuple(Candidate(name, "skill", 0.0) for name in ranked[:10]),
    )


def run_offline(command, stdin, home):
    done = subprocess.run(
        [*without_network(), *command],
        input=stdin,
        capture_output=True,
        env=scratch_environment(home),
        cwd=home / "project",
        timeout=1800,
    )
    if done.returncode:
        raise RuntimeError(f"{command[:2]} failed: {done.stderr.decode(errors='replace')}")
    return done.stdout.decode()


@cache
def without_network():
    """A prefix for commands that leaves them no network, where the system offers one."""
    prefix = ["unshare", "--map-root-user", "--net"]
    works = (
        shutil.which("unshare")
        and not subprocess.run([*prefix, "true"], capture_output=True).returncode
    )
    return prefix if works else []
