"""Measure routing in languages other than English: python -m benchmarks.languages"""

import json
from dataclasses import dataclass
from pathlib import Path

import yaml

from benchmarks import router
from benchmarks.data import parser_with_data
from skill_router.tools.eval.cases import Case
from skill_router.tools.eval.figures import figures_of

REQUESTS = Path(__file__).with_name("requests")
PUBLIC = ("japanese", "korean", "russian")
MIXED_IN, MIXED_AMONG = 4, "engineering-en"


@dataclass(frozen=True)
class Trial:
    skills: list
    requests: list
    everyday: list


@dataclass(frozen=True)
class Tally:
    requests: int
    missed: list  # requests that did not get their skill
    everyday: int
    noisy: list  # everyday prompts that drew output


def public_trial(data, language):
    lines = (REQUESTS / f"{language}.txt").read_text(encoding="utf-8").splitlines()[1:]
    labelled = (line.split(": ", 1) for line in lines)
    everyday = (data.folder / "languages" / language / "everyday.txt").read_text(encoding="utf-8")
    return Trial(
        data.rows(f"languages/{language}/skills"),
        [Case(prompt, tuple(names.split())) for names, prompt in labelled],
        everyday.splitlines(),
    )


def small_trials():
    libraries = yaml.safe_load((REQUESTS / "small_libraries.yaml").read_text(encoding="utf-8"))
    return {language: _small_trial(library) for language, library in libraries.items()}


def _small_trial(library):
    skills = [
        {"name": name, "text": f"---\ndescription: {json.dumps(text, ensure_ascii=False)}\n---\n"}
        for name, text in library["skills"].items()
    ]
    labelled = zip(library["skills"], library["requests"], strict=True)
    return Trial(skills, [Case(prompt, (name,)) for name, prompt in labelled], library["everyday"])


def mixed(trial, data):
    """The trial with only a few of its skills, among those of an English suite."""
    wanted = list(dict.fromkeys(case.expect[0] for case in trial.requests))
    few = wanted[:: max(1, len(wanted) // MIXED_IN)][:MIXED_IN]
    return Trial(
        [*data.skills(MIXED_AMONG), *(skill for skill in trial.skills if skill["name"] in few)],
        [case for case in trial.requests if case.expect[0] in few],
        trial.everyday,
    )


def tally(trial):
    with router.library_of(trial.skills) as library:
        asked = router.route_all(trial.requests, library)
        idle = router.route_all([Case(prompt, ()) for prompt in trial.everyday], library)
    return Tally(
        requests=len(asked),
        missed=[it.case.prompt for it in asked if not figures_of([it])["delivered"].share],
        everyday=len(idle),
        noisy=[it.case.prompt for it in idle if figures_of([it])["noise"].share],
    )


def main():
    parser = parser_with_data(__doc__)
    parser.add_argument("--misses", action="store_true", help="also list the prompts that failed")
    args = parser.parse_args()
    trials = {language: public_trial(args.data, language) for language in PUBLIC} | small_trials()
    print(
        "| Library | Delivered | Noise | Mixed: delivered | Mixed: noise |\n|---|--:|--:|--:|--:|"
    )
    for language, trial in trials.items():
        tallies = tally(trial), tally(mixed(trial, args.data))
        cells = (
            f"{it.requests - len(it.missed)}/{it.requests} | {len(it.noisy)}/{it.everyday}"
            for it in tallies
        )
        print(f"| {language} |", " | ".join(cells), "|", flush=True)
        for it in tallies:
            if args.misses and (it.missed or it.noisy):
                print("  missed:", it.missed, "noisy:", it.noisy)


if __name__ == "__main__":
    main()
