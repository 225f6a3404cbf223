"""Would a habit of a kind of file help? It would offer a skill that nearly always follows one."""

from collections import Counter
from pathlib import PurePosixPath

LEAST_TIMES, LEAST_SHARE = 3, 0.6


def file_habit_offers(user):
    """For each offer that such a habit would have made, whether that skill was then loaded."""
    touched, followed, offers = Counter(), Counter(), []
    for conversation in user.conversations:
        turns, had, seen = conversation["turns"], set(conversation["loaded_before"]), set()
        for at, turn in enumerate(turns):
            later = {name for it in turns[at:] for name in (*it["loaded"], *it["loaded_later"])}
            for kind in {PurePosixPath(file).suffix for file in turn["files"]} - seen:
                seen.add(kind)
                least = max(LEAST_TIMES, LEAST_SHARE * touched[kind])
                habitual = {name for (of, name), n in followed.items() if of == kind and n >= least}
                offers += [name in later for name in habitual - had]
                touched[kind] += 1
                followed.update((kind, name) for name in later - had)
            had.update(turn["loaded"], turn["loaded_later"])
    return offers
