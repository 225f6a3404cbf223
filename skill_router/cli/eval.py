"""Route labelled prompts or past conversations through the whole router, and report how it did."""

import os
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from skill_router.base.errors import Problem, RouterError, UsageError, did_you_mean
from skill_router.base.terminal import one_line
from skill_router.cli.options import add_json_option, add_library_options, library_from
from skill_router.core.settings import CHOICES, read_settings
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.library import Library
from skill_router.core.skills.model import Skill, WaitLimits
from skill_router.core.trace import LlmCall
from skill_router.core.turn import take_turn
from skill_router.hosts.claude.paths import HOME_VARIABLE
from skill_router.hosts.claude.transcript_files import find_transcripts, transcripts_dir
from skill_router.remote.llm import pause
from skill_router.remote.llm.endpoint import endpoint_for
from skill_router.tools.eval import report
from skill_router.tools.eval.cases import Case, read_cases
from skill_router.tools.eval.figures import LOWER_IS_BETTER, TITLES, Figure, RoutedCase, figures_of
from skill_router.tools.eval.history import score_past
from skill_router.tools.interaction import ProgressLine, caution, warn_of
from skill_router.tools.learn.archive import Archive, check_host
from skill_router.tools.output import Styled, print_json, warn
from skill_router.tools.validate.validation import source_at

EXAMPLES = [
    "skill-router eval cases.jsonl",
    "skill-router eval cases.csv --all",
    "skill-router eval cases.yaml --min-first 80% --max-noise 2%",
    "skill-router eval cases.yaml --sensitivity quiet --json",
    "skill-router eval trigger-cases.json --skill pdf",
    "skill-router eval --history",
    "SKILL_ROUTER_LLM_MODE=assist skill-router eval cases.yaml",
]
_MOST_LISTED = 20


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "cases",
        nargs="?",
        metavar="CASES",
        help="prompts and the skills that they expect, as CSV, TSV, JSON, JSON Lines or YAML; "
        "- reads stdin",
    )
    parser.add_argument(
        "--history", action="store_true", help="replay your past conversations instead of CASES"
    )
    parser.add_argument(
        "--skill",
        help="read CASES as the trigger cases of this skill, given by name or as a folder",
    )
    add_json_option(parser)
    parser.add_argument("--all", action="store_true", help="list every miss and confused pair")
    parser.add_argument(
        "--sensitivity", choices=CHOICES["sensitivity"], help="try this instead of your setting"
    )
    add_library_options(parser)
    limits = parser.add_argument_group("thresholds", "Exit 1 unless met. Write 85% or 0.85.")
    for name, title in TITLES.items():
        bound = "max" if name in LOWER_IS_BETTER else "min"
        word = "most" if name in LOWER_IS_BETTER else "least"
        flags = [f"--{bound}-{name.replace('_', '-')}"]
        if name == "first":
            flags.append("--threshold")
        limits.add_argument(
            *flags, dest=name, type=_share, metavar="SHARE", help=f"{title} is at {word} this"
        )


def run(args: Namespace) -> int:
    if args.cases is None and not args.history:
        raise UsageError("eval needs a file of CASES, or --history for your past conversations.")
    library = library_from(args)
    if args.sensitivity:
        library.settings = library.settings.replace(sensitivity=args.sensitivity)
    most = None if args.all else _MOST_LISTED
    if args.history:
        return _run_history(args, library, most)
    return _run_cases(args, library, most)


def _run_cases(args: Namespace, library: Library, most: int | None) -> int:
    skill = _open_skill(args.skill, library) if args.skill else None
    subject = skill.name if skill else ""
    cases, doubts = read_cases(args.cases, subject)
    catalog = library.catalog
    if not catalog.names():
        raise RouterError("no skills are installed, so nothing can be measured. Try --starter.")
    library.settings = library.settings.replace(learn=False)  # so that a run can be repeated
    cases, unknown = _with_known_names(cases, catalog, args.cases)
    warn_of((*read_settings()[1], *catalog.manifest.problems, *doubts, *unknown))
    outcomes, calls = _route_all(cases, library, subject)
    failures = _failures(figures_of(outcomes), args)
    if args.json:
        print_json({**report.as_json(outcomes, calls), "failures": failures})
    elif skill:
        report.show_trigger_report(outcomes, skill, most)
    else:
        report.show_report(outcomes, calls, most)
    sys.stdout.flush()
    for failure in failures:
        warn(Styled("failed: ", "red"), failure)
    return 1 if failures else 0


def _run_history(args: Namespace, library: Library, most: int | None) -> int:
    has_threshold = any(getattr(args, name) is not None for name in TITLES)
    if args.cases is not None or args.skill or args.starter or has_threshold:
        raise UsageError("--history goes with neither CASES, --skill, --starter nor a threshold.")
    check_host(args.host)
    transcripts = find_transcripts()
    if not transcripts:
        raise RouterError(
            f"{transcripts_dir()}: holds no past conversations, so nothing can be measured. "
            f"If Claude Code keeps them elsewhere, set {HOME_VARIABLE}."
        )
    reading = ProgressLine("Reading", sum(file.size for file in transcripts))
    with reading, ProgressLine("Replaying") as replaying:
        archive = Archive(transcripts, library.settings, reading.advance)
        score = score_past(archive, library, replaying.show)
    archive.warn_of_unreadable()
    if args.json:
        print_json(score.as_dict() | report.figures_as_json(score.figures))
    else:
        report.show_score(score, most)
    return 0


def _open_skill(name: str, library: Library) -> Skill:
    """Return the skill. One that is given as a folder joins the library for this run."""
    name_in_library = name
    if not library.catalog.skill(name) and os.path.exists(name):
        source = source_at(os.path.abspath(name))
        layout = library.catalog.layout
        if source.kind == "skill":
            layout = layout.replace(sources=(source, *layout.sources))
            library.opened = Catalog(layout, WaitLimits())
            path = os.path.join(source.folder, "SKILL.md")
            for found in library.catalog.skills():
                if found.path == path:
                    name_in_library = found.name
                    break
    catalog = library.catalog
    skill = catalog.resolve(name_in_library)
    if skill is None:
        remedy = did_you_mean(name, catalog.names()) or " Give its name, or its folder."
        raise RouterError(f"'{one_line(name)}' is no skill here.{remedy}")
    if skill.hidden or not catalog.is_automatic(skill.name):
        cause = f"hidden ({skill.hidden})" if skill.hidden else "muted, or has 'auto: false'"
        caution(f"{skill.name} cannot trigger: it is {cause}.")
    return skill


def _share(text: str) -> float:
    try:
        number = float(text.removesuffix("%"))
    except ValueError:
        number = -1
    if not 0 <= number <= 100:
        raise ArgumentTypeError(f"{text!r} is not a share. Write it like 85% or 0.85.")
    return number / 100 if text.endswith("%") or number > 1 else number


def _with_known_names(
    cases: list[Case], catalog: Catalog, path: str
) -> tuple[list[Case], list[Problem]]:
    """Return the cases with each name as routes spell it, and a warning for each unknown one."""
    known = [*catalog.names(), *catalog.tasks]
    spelt = {name: name for name in known}
    problems: list[Problem] = []

    def spell(names: tuple[str, ...], line: int) -> tuple[str, ...]:
        for name in names:
            if name not in spelt:
                skill = catalog.resolve(name)
                spelt[name] = skill.name if skill else name
                if not skill:
                    fault = f"'{one_line(name)}' is no skill or task here."
                    hint = did_you_mean(name, known) if len(problems) < _MOST_LISTED else ""
                    problems.append(Problem(path, line, fault + hint, "warning"))
        return tuple(spelt[name] for name in names)

    respelt = []
    for case in cases:
        if case.expect:
            case = case.replace(expect=spell(case.expect, case.line))
        reject = spell(case.reject, case.line)
        respelt.append(case.replace(reject=reject, also_ok=spell(case.also_ok, case.line)))
    return respelt, problems


def _route_all(
    cases: list[Case], library: Library, subject: str
) -> tuple[list[RoutedCase], list[LlmCall]]:
    outcomes: list[RoutedCase] = []
    calls: list[LlmCall] = []
    notices: list[str] = []
    with ProgressLine("Routing", len(cases)) as progress:
        for case in cases:
            turn = take_turn(case.prompt, library)
            outcomes.append(RoutedCase(case, turn.trace.route, subject))
            calls += turn.trace.llm_calls
            notices += turn.notices
            progress.advance(1)
    # Without its model the planner falls back, and the figures would pass for the planner's.
    if library.settings.llm_mode != "off":
        notices.append(pause.missing_model(endpoint_for(library.settings, "planner")))
    for notice in filter(None, dict.fromkeys(notices)):
        caution(notice)
    return outcomes, calls


def _failures(figures: dict[str, Figure], args: Namespace) -> list[str]:
    failures = []
    for name, figure in figures.items():
        limit = getattr(args, name)
        share = figure.share
        if limit is None:
            continue
        if share is None:
            failures.append(f"no case measures {TITLES[name]}. Add one, or drop the threshold.")
            continue
        excess = round(share - limit, 9)
        if name in LOWER_IS_BETTER and excess > 0:
            failures.append(f"{TITLES[name]} is {share:.1%}, over the threshold of {limit:.1%}.")
        elif name not in LOWER_IS_BETTER and excess < 0:
            failures.append(f"{TITLES[name]} is {share:.1%}, under the threshold of {limit:.1%}.")
    return failures
