"""Route pasted issues, review findings and short reports that no fit has seen, with the LLM off."""

from collections import defaultdict

from benchmarks import router
from benchmarks.data import parser_with_data
from benchmarks.kinds.examples import sections
from skill_router.core.decision import Circumstances
from skill_router.core.turn import take_turn

# This user has all of obra/superpowers installed.
LIBRARY, PLUGIN = "real/entire-graph/skills", "superpowers:"
DEBUGGING, TESTS, IDEAS = "systematic-debugging", "test-driven-development", "brainstorming"
# The skills that are counted. For "other", each one is a mistake.
COUNTED = {
    "issue": (DEBUGGING, TESTS, IDEAS),
    "findings": ("receiving-code-review",),
    "report": (DEBUGGING,),
    "other": (DEBUGGING, TESTS, IDEAS),
}
LAST_REPLY = "I have made the change in both files."


def main():
    parser = parser_with_data(__doc__)
    parser.add_argument("--each", action="store_true", help="list what each prompt gets")
    args = parser.parse_args()
    rows = {}
    for kind, routed in first_skills(args.data).items():
        counted = sum(skill in COUNTED[kind] for _, skill in routed)
        silent = sum(not skill for _, skill in routed)
        rows[f"{kind} ({len(routed)})"] = {
            "Counted skill first": 100 * counted / len(routed),
            "Nothing": 100 * silent / len(routed),
        }
        if args.each:
            for text, skill in routed:
                print(f"{kind:9}{skill or '-':32}{text[:70]!r}")
    router.print_table("Prompts", rows)


def first_skills(data):
    """Each prompt with the first skill that it is handed, by kind. Issues open a conversation."""
    skills = [
        {"name": skill["name"].removeprefix(PLUGIN), "text": skill["text"]}
        for skill in data.rows(LIBRARY)
        if skill["name"].startswith(PLUGIN)
    ]
    routed = defaultdict(list)
    with router.library_of(skills) as library:
        for (kind,), text in sections("unseen"):
            reply = LAST_REPLY if kind in ("findings", "report") else ""
            route = take_turn(text, library, None, Circumstances(last_reply=reply)).trace.route
            routed[kind].append((text, next(iter(route.skills + route.suggested), "")))
    return routed


if __name__ == "__main__":
    main()
