"""The rest of `doctor`: the index, manifests, settings, provider and last crash."""

import math
import os
import time
from collections.abc import Iterator
from pathlib import Path

from skill_router.base import files, places
from skill_router.base.program import in_turn
from skill_router.base.terminal import counted
from skill_router.core.settings import PREFIX, Settings, read_settings
from skill_router.core.skills.library import Library
from skill_router.core.state import history, log
from skill_router.core.state.session_files import mod_status_path
from skill_router.hosts import HOST_NAMES, host_option
from skill_router.hosts.host import text_field, texts_field
from skill_router.remote.llm import pause
from skill_router.remote.llm.client import chat
from skill_router.remote.llm.endpoint import endpoint_for
from skill_router.remote.llm.errors import LlmError
from skill_router.remote.llm.messages import ChatRequest, Message
from skill_router.tools.doctor.finding import (
    Finding,
    access_command,
    editor_command,
    file_command,
    unset_command,
    writable_command,
)
from skill_router.tools.setup import llm_mode, own_files
from skill_router.tools.validate.validation import library_problems

_MAX_SHOWN_ERRORS = 5
_RECENT_DAYS = 7
_LLM_OFF = "skill-router setup --llm off"


def index_findings(library: Library) -> Iterator[Finding]:
    catalog = library.catalog
    unreadable = catalog.unreadable
    if not catalog.is_stored:
        message = f"{places.cache_dir()} cannot be written, so every prompt builds the index again"
        yield Finding("index", "error", message, writable_command(places.cache_dir()))
    elif catalog.names():
        visible = [skill for skill in catalog.skills() if not skill.hidden]
        tasks = counted(len(catalog.tasks), "task")
        message = f"up to date: {counted(len(visible), 'skill')}, {tasks}"
        if hidden := len(catalog.names()) - len(visible):
            message += f"; {hidden:,} hidden from the model"
        yield Finding("index", "ok", message)
    elif not unreadable:
        fix = f"skill-router add starter{host_option(library.host.name)}"
        yield Finding("index", "warning", f"{library.host.title} has no skills", fix)
    # What lies in an unreadable folder is the same fault.
    outermost = [p for p in unreadable if unreadable.keys().isdisjoint(map(str, Path(p).parents))]
    for path in outermost[:_MAX_SHOWN_ERRORS]:
        fix = access_command(path, "rX")
        yield Finding("index", "error", f"{path} cannot be read ({unreadable[path]})", fix)


def manifest_findings(library: Library) -> Iterator[Finding]:
    catalog = library.catalog
    validate = f"skill-router validate{host_option(library.host.name)}"
    problems = [p for p in library_problems(catalog) if p.path not in catalog.unreadable]
    errors = [problem for problem in problems if problem.severity == "error"]
    for problem in errors[:_MAX_SHOWN_ERRORS]:
        yield Finding("manifests", "error", str(problem), editor_command(problem.path))
    if more := len(errors[_MAX_SHOWN_ERRORS:]):
        yield Finding("manifests", "error", counted(more, "more error"), validate)
    if warnings := len(problems) - len(errors):
        message = f"{counted(warnings, 'warning')} about manifests and skills"
        yield Finding("manifests", "warning", message, validate)
    if not problems:
        yield Finding("manifests", "ok", "no problems in manifests or skills")


def settings_findings() -> Iterator[Finding]:
    settings, problems = read_settings()
    findings = []
    for problem in problems:
        is_variable = problem.path.startswith(PREFIX)
        fix = unset_command(problem.path) if is_variable else editor_command(problem.path)
        findings.append(Finding("settings", problem.severity, str(problem), fix))
    if settings.disable:
        variable = f"{PREFIX}DISABLE"
        fix = editor_command(places.config_file())
        if os.getenv(variable):
            fix = unset_command(variable)
        findings.append(Finding("settings", "error", "DISABLE is on, so nothing is routed", fix))
    for name in ("clarify_llm", "llm_first"):
        if getattr(settings, name) and settings.llm_mode not in ("assist", "strict"):
            fault = f"{name.upper()} is on, but has no effect in mode {settings.llm_mode}"
            message = f"{fault}: it needs assist or strict"
            fix = "skill-router setup --llm assist"
            findings.append(Finding("settings", "warning", message, fix))
    yield from findings or [Finding("settings", "ok", "no problems")]


def provider_findings(settings: Settings) -> Iterator[Finding]:
    if settings.llm_mode == "off":
        yield Finding("provider", "ok", "LLM mode is off, so the hook makes no calls")
        return
    is_host = settings.provider == "host"
    if is_host:
        yield _mod_finding(settings)
    purposes = ["planner"]
    if settings.clarify_llm and settings.llm_mode != "shadow":
        purposes.append("clarify")
    for purpose in purposes:
        endpoint = endpoint_for(settings, purpose)
        if endpoint.problem:
            message = f"LLM mode is {settings.llm_mode}, but {endpoint.problem} Or switch it off"
            yield Finding("provider", "error", message, _LLM_OFF)
            return
        if not is_host:
            # A few tokens, and none of the user's text.
            request = ChatRequest("Reply with the word OK.", (Message("OK?"),), settings.max_tokens)
            started = time.monotonic()
            try:
                chat(endpoint, request, settings.timeout_s)
            except LlmError as error:
                message = f"{purpose}: {error} Or switch the LLM off"
                yield Finding("provider", "error", message, _LLM_OFF)
            else:
                spent = f"{(time.monotonic() - started) * 1000:,.0f} ms"
                message = f"{purpose}: {endpoint.model} at {endpoint.address} answered in {spent}"
                yield Finding("provider", "ok", message)
        if left := pause.seconds_left(endpoint):
            message = (
                f"the {purpose}'s calls are paused after repeated failures, for "
                f"{counted(math.ceil(left / 60), 'more minute')}. Wait, or switch the LLM off"
            )
            yield Finding("provider", "warning", message, _LLM_OFF)


def _mod_finding(settings: Settings) -> Finding:
    """Report what the hook saw of the mod at the last prompt, since only a real one can tell."""
    switch_on = llm_mode.host_command(settings)
    stored, _ = read_settings(with_variables=False)
    if stored.provider != "host" or stored.llm_mode == "off":
        message = "a variable asks for the provider host, which only config.yaml can switch on"
        return Finding("provider", "error", message, switch_on)
    folder = own_files.mod_folder()
    if not own_files.has_mod():
        message = f"the planner's mod is not running: it is not installed in {folder}"
        return Finding("provider", "error", message, switch_on)
    has_run = files.read_json_object(mod_status_path()).get("ran")
    failure = pause.last_failure(endpoint_for(settings, "planner"))
    if has_run and failure:
        message = (
            f"the planner's mod is running, but its last call failed ({failure.replace('_', ' ')})."
            " Check the account's limits, `model` and `timeout_s`, or switch it off"
        )
        return Finding("provider", "warning", message, _LLM_OFF)
    if has_run:
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(os.path.getmtime(mod_status_path())))
        return Finding("provider", "ok", f"the planner's mod ran for the last prompt, on {when}")
    if not own_files.client_has_mods():
        first = ".".join(map(str, own_files.FIRST_CLIENT_WITH_MODS))
        message = f"the planner's mod is not running: mods need Claude Code {first} or later"
        return Finding("provider", "warning", message, "claude update")
    if has_run is None:
        message = "the planner's mod has not run yet. Type a prompt in a new session, then check"
        return Finding("provider", "warning", message, "skill-router doctor")
    message = (
        "the planner's mod did not run for the last prompt, which got the local result. Start a "
        f"new session. If that does not help, mods are switched off, or {own_files.MOD_NAME} is"
    )
    return Finding("provider", "warning", message, "claude plugin list")


def state_findings() -> Iterator[Finding]:
    folder = places.state_dir()
    probe = os.path.join(folder, f"doctor-{os.getpid()}")
    try:
        files.write_private(probe, b"\n")
        files.remove_quietly(probe)
    except OSError as error:
        message = f"{folder} cannot be written ({error.strerror}), so skills repeat, with no log"
        yield Finding("state", "error", message, writable_command(folder))
    path = log.crash_file()
    if os.path.isfile(path):
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(os.path.getmtime(path)))
        message = f"an unexpected failure on {when} left its traceback in {path}. Report it, then"
        yield Finding("state", "warning", f"{message} clear it", file_command("rm", path))


def deadline_findings() -> Iterator[Finding]:
    since = time.time() - _RECENT_DAYS * 24 * 3600
    try:
        rows = [row for row in history.log_events() if row["event"] == log.MISSED_DEADLINE]
    except files.UnreadableFile as error:
        yield Finding("deadline", "warning", str(error))
        return
    recent = [row for row in rows if isinstance(row.get("time"), float) and row["time"] > since]
    if not recent:
        return
    project = text_field(recent[-1], "project")
    late = texts_field(recent[-1], "late")
    cause = f"without {late[0]}, which was too slow" if late else "with nothing"
    message = (
        f"the hook missed its deadline {counted(len(recent), 'time')} in the last {_RECENT_DAYS} "
        f"days. The last time, in {project}, it answered {cause}. Look for a slow disk or a huge "
        "skills folder, and bring the index up to date"
    )
    host = text_field(recent[-1], "host")
    fix = "skill-router index"
    if host in HOST_NAMES:
        fix += host_option(host)
    yield Finding("deadline", "warning", message, in_turn(file_command("cd", project), fix))
