"""Run a registered hook as its host would, with its state in a scratch folder and no LLM."""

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
from skill_router.tools.setup.command import (
    is_for_powershell,
    is_runnable,
    runs_powershell,
    words_run_by,
)
from skill_router.tools.setup.entries import Registration
from skill_router.tools.setup.launcher import NOTICE_SCRIPT

TIMEOUT_S = 15
_PROMPT = "use the {} skill"
_STAND_IN = "doctor-trial"
_MAX_TRIED_NAMES = 20


def try_hook(entry: Registration, library: Library, fix: str) -> Finding:
    """Return whether the hook delivers a skill. `fix` is the command that registers it again."""
    if finding := _python_fault(entry):
        return finding
    if is_for_powershell(entry.command):
        has_its_shell = sys.platform == "win32"
    else:
        has_its_shell = library.host.hook_file_is_code or not runs_powershell(library.host)
    if not has_its_shell and "skill-router hook" not in entry.command:
        return Finding("hook", "error", f"{entry.path} was written for another shell", fix)
    if not entry.from_plugin and not is_runnable(entry.command):
        message = f"{entry.path} runs a program that is gone, or was never set up on this machine"
        return Finding("hook", "error", message, fix)

    with TemporaryDirectory(prefix="skill-router-", ignore_cleanup_errors=True) as scratch:
        quiet = {f"{PREFIX}LLM_MODE": "off", f"{PREFIX}DISABLE": "0", f"{PREFIX}QUIET": "1"}
        variables = {**os.environ, **quiet, "XDG_STATE_HOME": scratch}
        variables["PATH"] = search_path(library.project)
        variables[PROJECT_VARIABLE] = library.project
        name = _nameable_skill(library) or _STAND_IN
        if name == _STAND_IN:
            variables[PROJECT_VARIABLE] = _stand_in_project(scratch)
            variables["XDG_CACHE_HOME"] = os.path.join(scratch, "cache")
        started = time.monotonic()
        fault = _run_hook(entry, library.host, name, variables)
        spent = (time.monotonic() - started) * 1000
        crash = Path(scratch, os.path.relpath(log.crash_file(), Path(places.state_dir()).parent))
        if fault and crash.exists():
            fault += f", after {crash.read_text('utf-8', 'replace').splitlines()[-1]}"
    if fault:
        return Finding("hook", "error", f"ran it, and it {fault}", fix)
    what = "a trial skill" if name == _STAND_IN else name
    return Finding("hook", "ok", f"ran it, and it delivered {what} in {spent:,.0f} ms")


def _python_fault(entry: Registration) -> Finding | None:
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


def _run_hook(entry: Registration, host: Host, name: str, variables: dict[str, str]) -> str:
    """Ask the hook for a skill by name, and return what went wrong; "" if nothing."""
    project = variables[PROJECT_VARIABLE]
    prompt = _PROMPT.format(name)
    payload = {"hook_event_name": entry.event, "cwd": project, "prompt": prompt}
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
        return f"exited {done.returncode} ({said})" if said else f"exited {done.returncode}"
    try:
        output = json.dumps([json.loads(line) for line in done.stdout.splitlines() if line.strip()])
    except ValueError:
        return "printed something other than one JSON object"
    is_delivered = "skill_context" in output and name in output
    return "" if is_delivered else f'gave nothing for "{prompt}"'


def _in_shell(command: str, host: Host, project: str) -> list[str]:
    """Return the words that run a command as the host does."""
    if is_for_powershell(command):
        return [locate("powershell", project), "-NoProfile", "-Command", command]
    if runs_powershell(host):  # a command that needs no shell
        program, *arguments = words_run_by(command)
        program = program if os.path.isabs(program) else locate(program, project)
        return [program, *arguments, *host_option(host.name).split()]
    shell = host.windows_bash() if sys.platform == "win32" else "/bin/sh"
    return [shell, "-c", command]


def _nameable_skill(library: Library) -> str:
    plain = (name for name in library.catalog.names() if re.fullmatch(r"[\w:-]+", name, re.ASCII))
    for name in islice(plain, _MAX_TRIED_NAMES):
        decision = route_locally(new_request(_PROMPT.format(name), library)).decision
        if [choice.name for choice in decision.chosen] == [name]:
            return name
    return ""


def _stand_in_project(scratch: str) -> str:
    project = Path(scratch, "project")
    (project / ".git").mkdir(parents=True)
    for folder in (".claude", ".agents"):
        skill = project / folder / "skills" / _STAND_IN
        skill.mkdir(parents=True)
        text = f"---\nname: {_STAND_IN}\ndescription: A trial.\n---\nA trial.\n"
        (skill / "SKILL.md").write_text(text, "utf-8")
    return str(project)
