"""An evaluation, for a person or for a script."""

import textwrap

from skill_router.base.terminal import counted, one_line
from skill_router.core.skills.model import Skill
from skill_router.core.trace import LlmCall
from skill_router.tools.eval.figures import TITLES, Figure, RoutedCase, confusions_of, figures_of
from skill_router.tools.eval.history import PastScore
from skill_router.tools.interaction import first_names, show_list
from skill_router.tools.output import Styled, bar, say
from skill_router.tools.validate.writing import missing_words

_MEANINGS = {
    "first": "a right skill comes first",
    "top_10": "a right skill is a candidate",
    "delivered": "a right skill reaches the agent",
    "noise": "output where none was expected",
    "sure": "a skill is loaded, not just suggested",
    "sure_precision": "the loaded skill is right",
    "rejected": "a rejected skill is loaded",
    "caught": "the router offers the skill that the agent then loaded",
    "spoke": "the router speaks where the agent loaded nothing",
}


def figures_as_json(figures: dict[str, Figure]) -> dict[str, object]:
    return {
        "figures": {name: figure.share for name, figure in figures.items()},
        "counts": {name: figure.as_dict() for name, figure in figures.items()},
    }


def as_json(outcomes: list[RoutedCase], calls: list[LlmCall]) -> dict[str, object]:
    misses = []
    for outcome in outcomes:
        if fault := outcome.fault():
            got = {"fault": fault, "first": outcome.first, "output": outcome.output}
            misses.append(outcome.case.as_dict() | got)
    return {
        "cases": len(outcomes),
        **figures_as_json(figures_of(outcomes)),
        "misses": misses,
        "confusions": [confusion.as_dict() for confusion in confusions_of(outcomes)],
        "llm": _usage(calls),
    }


def show_report(outcomes: list[RoutedCase], calls: list[LlmCall], most: int | None) -> None:
    say(Styled(counted(len(outcomes), "case"), "bold"), "\n")
    _show_figures(figures_of(outcomes), "case")
    if calls:
        usage = _usage(calls)
        say(
            f"\n  Planner: {counted(len(calls), 'call')}, {usage['failed']} failed, "
            f"median {usage['median_milliseconds']} ms, "
            f"{usage['input_tokens']:,} tokens in and {usage['output_tokens']:,} out"
        )
    misses = [_miss(outcome) for outcome in outcomes if outcome.fault()]
    show_list(f"Misses ({len(misses)})", misses, most)
    confusions = []
    for pair in confusions_of(outcomes):
        lost = f"{one_line(pair.expected)} lost to {one_line(pair.got)}"
        confusions.append(f"{pair.count:>3} × {lost}")
    show_list(f"Confused pairs ({len(confusions)})", confusions, most)


def show_trigger_report(outcomes: list[RoutedCase], skill: Skill, most: int | None) -> None:
    failed = [outcome for outcome in outcomes if outcome.fault()]
    passed = f"{len(outcomes) - len(failed):,} of {counted(len(outcomes), 'case')} passed"
    say(Styled(f"{one_line(skill.name)}: {passed}", "bold"), "\n")
    figures = figures_of(outcomes)
    for title, name in (("Should trigger", "delivered"), ("Should not", "noise")):
        figure = figures[name]
        say(f"  {title:<15} {bar(figure.share or 0)}  {figure.count} of {figure.total} triggered")
    entries = [_failed_trigger(outcome, skill) for outcome in failed]
    show_list(f"Failed ({len(entries)})", entries, most)


def show_score(score: PastScore, most: int | None) -> None:
    scope = f"{counted(score.prompts, 'prompt')} in {counted(score.conversations, 'conversation')}"
    say(Styled(scope, "bold"), ", replayed in order from nothing learnt\n")
    _show_figures(score.figures, "prompt")
    misses = []
    for miss in score.most_missed:
        times = f"{miss.missed} of {miss.loaded}"
        misses.append(f'{one_line(miss.skill)}: {times}, such as "{miss.prompt}"')
    show_list("Most missed", misses, most)
    if misses:
        say('To mend one: skill-router teach SKILL "PROMPT"')
    names = first_names(score.never_used, most)
    lines = textwrap.wrap(names, 98, break_on_hyphens=False, break_long_words=False)
    show_list(f"Never used ({len(score.never_used):,})", lines)


def _show_figures(figures: dict[str, Figure], unit: str) -> None:
    width = max(map(len, figures)) + 1
    for name, figure in figures.items():
        title = TITLES.get(name, name.capitalize()).ljust(width)
        if figure.share is not None:
            amount = f"{figure.share:>6.1%}  {bar(figure.share)}  {figure.count}/{figure.total}"
            say(f"  {title} {amount:<40} ", Styled(_MEANINGS[name], "dim"))
        elif name != "rejected":
            say(f"  {title} ", Styled(f"     -  no {unit} measures it", "dim"))


def _usage(calls: list[LlmCall]) -> dict[str, int]:
    times = sorted(call.milliseconds for call in calls)
    return {
        "calls": len(calls),
        "failed": len([call for call in calls if call.error]),
        "median_milliseconds": round(times[len(times) // 2]) if times else 0,
        "input_tokens": sum(call.input_tokens for call in calls),
        "output_tokens": sum(call.output_tokens for call in calls),
    }


def _failed_trigger(outcome: RoutedCase, skill: Skill) -> list[str]:
    case = outcome.case
    lines = [f"line {case.line}: {one_line(case.prompt, 85)}"]
    if not case.expect:
        return [*lines, "triggered, and should not"]
    lines.append(f"did not trigger; got {one_line(', '.join(outcome.output)) or 'nothing'}")
    if words := missing_words(skill, case.prompt):
        lines.append(f"the description lacks: {one_line(', '.join(words))}")
    return lines


def _miss(outcome: RoutedCase) -> list[str]:
    case = outcome.case
    expected = ", ".join(case.expect or ()) or "nothing"
    if outcome.fault() == "rejected":
        expected = f"anything but {', '.join(case.reject)}"
    got = ", ".join(outcome.output) or "nothing"
    if outcome.first and not outcome.output:
        got += f" (best candidate: {outcome.first})"
    verdict = one_line(f"{outcome.fault()}: expected {expected}; got {got}")
    return [f"line {case.line}: {one_line(case.prompt, 85)}", verdict]
