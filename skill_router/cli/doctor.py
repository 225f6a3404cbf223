"""Check the installation, and give the command that mends each fault."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from skill_router.base import files
from skill_router.base.program import with_program
from skill_router.base.terminal import counted, one_line
from skill_router.cli.options import add_json_option
from skill_router.core.settings import PREFIX
from skill_router.core.skills.library import open_library
from skill_router.hosts import DEFAULT_HOST, HOST_NAMES, load_host, start_folder
from skill_router.hosts.host import object_field
from skill_router.tools.doctor import health
from skill_router.tools.doctor.finding import Finding
from skill_router.tools.doctor.host_listing import listing_finding
from skill_router.tools.doctor.registration import hook_findings
from skill_router.tools.output import Styled, print_json, say
from skill_router.tools.setup.entries import registrations
from skill_router.tools.setup.receipts import read_receipts

EXAMPLES = ["skill-router doctor", "skill-router doctor --json"]

_MARKS = {"ok": Styled("✓", "green"), "warning": Styled("!", "yellow"), "error": Styled("✗", "red")}
_HOOK_VARIABLES = (PREFIX, "ANTHROPIC_", "OPENAI_", "OLLAMA_")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--host", choices=HOST_NAMES, help="default: each that was set up")
    add_json_option(parser)


def run(args: Namespace) -> int:
    findings = []
    for found in _findings(args.host):
        finding = found.replace(
            message=with_program(found.message),
            fix=with_program(found.fix),
            choices=tuple(map(with_program, found.choices)),
        )
        if finding not in findings:
            findings.append(finding)
            if not args.json:
                _show(finding)
    statuses = [finding.status for finding in findings]
    errors = statuses.count("error")
    warnings = statuses.count("warning")
    if args.json:
        counts = {"ok": not errors, "errors": errors, "warnings": warnings}
        print_json({**counts, "findings": [finding.as_dict() for finding in findings]})
    else:
        remark = f"; {counted(warnings, 'warning')}" if warnings else ""
        verdict = f"{counted(errors, 'fault')} to mend" if errors else "Nothing is broken"
        say(f"\n{verdict}{remark}.")
    return 1 if errors else 0


def _findings(host: str | None) -> Iterator[Finding]:
    project = start_folder()
    names = [host] if host else _hosts_set_up(project) or [DEFAULT_HOST]
    for each in map(load_host, names):
        if each.passes_settings_env:
            _adopt_variables(each.hook_files(project)[0])
    for name in names:
        library = open_library(project, host=name)
        yield from hook_findings(library)
        yield from health.index_findings(library)
        yield from health.manifest_findings(library)
        if library.host.listing_budget_key:
            yield listing_finding(library.catalog)
    yield from health.settings_findings()
    yield from health.provider_findings(library.settings)
    yield from health.state_findings()
    yield from health.deadline_findings()


def _hosts_set_up(project: str) -> list[str]:
    """Return the hosts with a hook, or with a receipt for settings that were broken since."""
    receipts = read_receipts().keys()
    return [
        host.name
        for host in map(load_host, HOST_NAMES)
        if not receipts.isdisjoint(host.hook_files(project)) or registrations(host, project)
    ]


def _adopt_variables(user_settings: str) -> None:
    """Take on the user's `env`, as the hook does. A project's could redirect their key."""
    variables = object_field(files.read_json_object(user_settings), "env")
    for name, value in variables.items():
        is_usable = name.isidentifier() and str(value).isprintable()
        # DISABLE is reported with the file that sets it.
        if is_usable and name.startswith(_HOOK_VARIABLES) and name != f"{PREFIX}DISABLE":
            os.environ[name] = str(value)


def _show(finding: Finding) -> None:
    say(_MARKS[finding.status], Styled(f" {finding.check:10}", "bold"), one_line(finding.message))
    for choice in finding.choices:
        say(" " * 12, "- ", choice)
    if finding.fix:
        say(" " * 12, "fix: ", Styled(finding.fix.replace("\n", "\\n"), "cyan"))
