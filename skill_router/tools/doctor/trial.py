"""Run a registered hook as its host would, with its state in a scratch folder and no LLM."""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from skill_router.base import places
from skill_router.base.program import locate, search_path
from skill_router.base.redact import redact
from skill_router.base.terminal import one_line
from skill_router.core.local import route_locally
from skill_router.core.settings import PREFIX
from skill_router.core.skills.library import Library
from skill_router.core.state import log
from skill_router.core.turn import new_request
from skill_router.hosts import PROJECT_VARIABLE, host_option
from skill_router.hosts.host import Host
from skill_router.tools.doctor.finding import Finding
from skill_router.tools.setup.command import is_for_powershell, runs_powershell, words_run_by
from skill_router.tools.setup.launcher import NOTICE_SCRIPT
from skill_router.tools.setup.status import Registration

TIMEOUT_S = 15
_STAND_IN = "doctor-trial"
_SKILL_FOLDERS = (".claude", ".agents")
_MAX_TRIED_NAMES = 20


def try_hook(entry: Registration, library: Library, fix: str) -> Finding:
    with TemporaryDirectory(prefix="skill-router-", ignore_cleanup_errors=True) as scratch:
        quiet = {f"{PREFIX}LLM_MODE": "off", f"{PREFIX}DISABLE": "0", f"{PREFIX}QUIET": "1"}
        variables = {**os.environ, **quiet, "XDG_STATE_HOME": scratch}
        variables["PATH"] = search_path(library.project)
        name, project = _nameable_skill(library), library.project
        if not name:
            name, project = _STAND_IN, _stand_in_project(scratch)
            variables["XDG_CACHE_HOME"] = os.path.join(scratch, "cache")
        variables[PROJECT_VARIABLE] = project
        started = time.monotonic()
        fault = _fault(entry, library.host, name, project, variables)
        spent = (time.monotonic() - started) * 1000
        traceback = Path(
            scratch, os.path.relpath(log.crash_file(), Path(places.state_dir()).parent)
        )
        if fault and traceback.exists():
            fault += f", after {traceback.read_text('utf-8', 'replace').splitlines()[-1]}"
    if fault:
        return Finding("hook", "error", f"ran it, and it {fault}", fix)
    what = "a trial skill" if name == _STAND_IN else name
    return Finding("hook", "ok", f"ran it, and it delivered {what} in {spent:,.0f} ms")


def python_fault(entry: Registration) -> Finding | None:
    """Return what the hook itself says if its Python has changed, which need not be ours."""
    words = words_run_by(entry.command)
    scripts = [Path(word).with_name(NOTICE_SCRIPT) for word in words if word.endswith("hook.py")]
    if not scripts or sys.platform == "win32":
        return None
    try:
        done = subprocess.run(
            ["/bin/sh", scripts[0], "command", words[0], "doctor", "--json"],
            env={**os.environ, "PATH": search_path()},
            capture_output=True,
            timeout=TIMEOUT_S,
        )
        return Finding(**json.loads(done.stdout)["findings"][0]) if done.returncode else None
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return None


def _fault(
    entry: Registration, host: Host, name: str, project: str, variables: dict[str, str]
) -> str:
    payload = {"hook_event_name": entry.event, "cwd": project, "prompt": _prompt(name)}
    payload.update(session_id="doctor", sessionId="doctor")
    try:
        done = subprocess.run(
            _in_shell(entry.command, host, project),
            input=json.dumps(payload).encode(),
            capture_output=True,
            env=variables,
            cwd=project,
            timeout=TIMEOUT_S,
        )
    except subprocess.TimeoutExpired:
        return f"did not answer within {TIMEOUT_S} s"
    except (OSError, ValueError) as error:
        return f"could not start ({error})"
    if done.returncode:
        said = one_line(redact(done.stderr.decode("utf-8", "replace")[-2000:]), 200)
        return f"exited {done.returncode}" + (f" ({said})" if said else "")
    try:
        output = json.dumps([json.loads(line) for line in done.stdout.splitlines() if line.strip()])
    except ValueError:
        return "printed something other than one JSON object"
    is_delivered = "skill_context" in output and name in output
    return "" if is_delivered else f'gave nothing for "{_prompt(name)}"'


def _in_shell(command: str, host: Host, project: str) -> list[str]:
    """Return the words that run a command as the host does."""
    if is_for_powershell(command):
        return [locate("powershell", project), "-NoProfile", "-Command", command]
    if runs_powershell(host):  # a command that needs no shell
        program, *arguments = words_run_by(command)
        program = program if os.path.isabs(program) else locate(program, project)
        return [program, *arguments, *host_option(host.name).split()]
    return [host.windows_bash() if sys.platform == "win32" else "/bin/sh", "-c", command]


def _nameable_skill(library: Library) -> str:
    catalog = library.catalog
    plain = (name for name in catalog.names() if re.fullmatch(r"[\w:-]+", name, re.ASCII))
    for name in islice(plain, _MAX_TRIED_NAMES):
        decision = route_locally(new_request(_prompt(name), library)).decision
        if [choice.name for choice in decision.chosen] == [name]:
            return name
    return ""


def _stand_in_project(scratch: str) -> str:
    project = Path(scratch, "project")
    (project / ".git").mkdir(parents=True)
    for folder in _SKILL_FOLDERS:
        skill = project / folder / "skills" / _STAND_IN
        skill.mkdir(parents=True)
        text = f"---\nname: {_STAND_IN}\ndescription: A trial.\n---\nA trial.\n"
        (skill / "SKILL.md").write_text(text, "utf-8")
    return str(project)


def _prompt(name: str) -> str:
    return f"use the {name} skill"
