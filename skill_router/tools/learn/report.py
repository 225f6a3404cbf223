"""What was learnt from the past, and how its replay went, for a person or for a script."""

from __future__ import annotations

import textwrap

from skill_router.base.terminal import Styled, bar, counted, one_line, say, warn
from skill_router.tools.eval.figures import Figure
from skill_router.tools.eval.history import PastScore
from skill_router.tools.learn.archive import Archive
from skill_router.tools.learn.teaching import Teacher

_MOST_TOLD = 15
_WIDTH = 100


def show_lessons(teacher: Teacher) -> None:
    read = counted(len(teacher.lessons.sessions), "conversation")
    say(
        f"Learnt from {read} in {counted(len(teacher.projects), 'project')}: "
        f"{counted(teacher.prompts, 'prompt')}, and {counted(teacher.uses.total(), 'use')} "
        f"of {counted(len(teacher.uses), 'skill')}."
    )
    for skill, times in teacher.uses.most_common(_MOST_TOLD):
        line = f": you used it {counted(times, 'time')}"
        if usual := teacher.usual_phrase(skill):
            phrase, after = usual
            line += f", {'each time' if after == times else f'{after} of them'} after '{phrase}'"
        say("  ", Styled(one_line(skill), "bold"), line)
    if len(teacher.uses) > _MOST_TOLD:
        say(f"  and {len(teacher.uses) - _MOST_TOLD:,} more")
    if teacher.uses:
        say("It applies from your next prompt. To undo it: skill-router forget")


def warn_of_unreadable(archive: Archive) -> None:
    for path, cause in archive.unreadable.items():
        message = f"{path}: cannot be read ({cause}), so it was left out. Check its permissions."
        warn(Styled("warning: ", "yellow"), message)


def score_as_json(score: PastScore) -> dict[str, object]:
    return {
        "conversations": score.conversations,
        "prompts": score.prompts,
        "figures": {"caught": score.caught.share, "spoke": score.spoke.share},
        "counts": {"caught": score.caught.as_dict(), "spoke": score.spoke.as_dict()},
        "most_missed": [missed.as_dict() for missed in score.most_missed],
        "never_used": score.never_used,
    }


def show_score(score: PastScore, most: int | None) -> None:
    heading = (
        f"{counted(score.prompts, 'prompt')} in {counted(score.conversations, 'conversation')}"
    )
    say(Styled(heading, "bold"), ", replayed in order from nothing learnt\n")
    _show_figure("Caught", score.caught, "the router offers the skill that the agent then loaded")
    _show_figure("Spoke", score.spoke, "the router speaks where the agent loaded nothing")
    if score.most_missed:
        say("\n", Styled("Most missed", "bold"))
        for it in score.most_missed[:most]:
            say(f'  {one_line(it.skill)}: {it.missed} of {it.loaded}, such as "{it.prompt}"')
        _show_rest(len(score.most_missed), most)
        say('To mend one: skill-router teach SKILL "PROMPT"')
    if score.never_used:
        say("\n", Styled(f"Never used ({len(score.never_used):,})", "bold"))
        names = ", ".join(map(one_line, score.never_used[:most]))
        for line in textwrap.wrap(
            names, _WIDTH - 2, break_on_hyphens=False, break_long_words=False
        ):
            say("  ", line)
        _show_rest(len(score.never_used), most)


def _show_figure(title: str, figure: Figure, meaning: str) -> None:
    if figure.share is None:
        say(f"  {title:<7} ", Styled("     -  no prompt measures it", "dim"))
        return
    amount = f"{figure.share:>6.1%}  {bar(figure.share)}  {figure.count}/{figure.total}"
    say(f"  {title:<7} {amount:<40} ", Styled(meaning, "dim"))


def _show_rest(total: int, most: int | None) -> None:
    if most is not None and total > most:
        say(f"  and {total - most:,} more; --all lists them")
