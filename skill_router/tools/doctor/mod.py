"""Whether the mod behind the provider `host` is really running."""

from __future__ import annotations

import os
import time

from skill_router.base import files
from skill_router.core.settings import Settings, read_settings
from skill_router.core.state.session_files import mod_status_path
from skill_router.hosts.claude.client import last_version
from skill_router.remote.llm import pause
from skill_router.remote.llm.endpoint import endpoint_for
from skill_router.tools.doctor.finding import Finding
from skill_router.tools.setup import mod_files
from skill_router.tools.setup.launcher import launched_words


def mod_finding(settings: Settings) -> Finding:
    """Only a real prompt can tell, so this reports what the hook saw at the last one."""
    switch_on = f"skill-router setup --llm {settings.llm_mode} --provider host"
    stored, _ = read_settings(with_variables=False)
    if stored.provider != "host" or stored.llm_mode == "off":
        message = "a variable asks for the provider host, which only config.yaml can switch on"
        return Finding("provider", "error", message, switch_on)
    folder = mod_files.mod_folder()
    if not mod_files.is_installed():
        message = f"the planner's mod is not running: it is not installed in {folder}"
        return Finding("provider", "error", message, switch_on)
    command = launched_words()
    if not command or not os.path.isfile(command[0]):
        message = "the planner's mod is not running: the program is gone, or was never set up here"
        return Finding("provider", "error", message, switch_on)
    has_run = files.read_json_object(mod_status_path()).get("ran")
    if has_run and (failure := pause.last_failure(endpoint_for(settings, "planner"))):
        message = (
            f"the planner's mod is running, but its last call failed ({failure.replace('_', ' ')})."
            " Check the account's limits, `model` and `timeout_s`, or switch it off"
        )
        return Finding("provider", "warning", message, "skill-router setup --llm off")
    if has_run:
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(os.path.getmtime(mod_status_path())))
        return Finding("provider", "ok", f"the planner's mod ran for the last prompt, on {when}")
    version = last_version()
    if version and version < mod_files.FIRST_CLIENT:
        first = ".".join(map(str, mod_files.FIRST_CLIENT))
        message = f"the planner's mod is not running: mods need Claude Code {first} or later"
        return Finding("provider", "warning", message, "claude update")
    if has_run is None:
        message = "the planner's mod has not run yet. Type a prompt in a new session, then check"
        return Finding("provider", "warning", message, "skill-router doctor")
    message = (
        "the planner's mod did not run for the last prompt, which got the local result. Start a "
        f"new session. If that does not help, mods are switched off, or {mod_files.NAME} is"
    )
    return Finding("provider", "warning", message, "claude plugin list")
