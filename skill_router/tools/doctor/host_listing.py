"""What Claude Code's own skill listing costs and leaves out, and the price of each other choice."""

import math

from skill_router.base.record import Record
from skill_router.base.terminal import counted
from skill_router.core.skills.catalog import Catalog
from skill_router.hosts.claude import HOST
from skill_router.hosts.claude.client import CUT, FRACTION
from skill_router.hosts.claude.listing_budget import (
    BUDGET_VARIABLE,
    CONTEXTS,
    DEFAULTS,
    HostListing,
)
from skill_router.tools.doctor.finding import Finding, editor_command

LEAN_COMMAND = "skill-router setup --lean"
_CUTS = (400, 300, 200, 150, 100)


class ListingChoice(Record):
    how: str  # a command, or a setting and its value
    characters: int  # this and the next are for a 1M-token model
    described: int
    characters_200k: int
    described_200k: int


def listing_choices(listing: HostListing) -> list[ListingChoice]:
    """Return the listing as it is, and then each choice that would change it."""
    options: dict[str, dict[str, float]] = {"as it is": {}}
    # `--lean` first undoes the way that it took last time.
    undone = DEFAULTS if listing.is_lean() else {}
    options[LEAN_COMMAND] = undone | listing.lean_settings()
    context = "1M" if listing.size().undescribed else "200K"
    if listing.size(context=context).undescribed:
        for cut in _CUTS:
            if cut < listing.settings[CUT] and not listing.size({CUT: cut}, context).undescribed:
                options[f"set {CUT} to {cut}"] = {CUT: cut}
                break
        if not listing.fixed_budget:
            needed = listing.size({FRACTION: math.inf}).characters / CONTEXTS[context]
            fraction = math.ceil(needed * 200) / 200
            options[f"raise {FRACTION} to {fraction}"] = {FRACTION: fraction}
    choices: dict[tuple[int, int], ListingChoice] = {}
    for how, changes in options.items():
        large = listing.size(changes)
        small = listing.size(changes, "200K")
        choice = ListingChoice(
            how,
            characters=large.characters,
            described=listing.describable - len(large.undescribed),
            characters_200k=small.characters,
            described_200k=listing.describable - len(small.undescribed),
        )
        choices.setdefault((large.characters, small.characters), choice)
    return list(choices.values())


def listing_finding(catalog: Catalog) -> Finding:
    if not catalog.layout.has_skill_tool:
        return Finding("listing", "ok", "the Skill tool is denied, so Claude Code lists no skills")
    listing = HostListing(catalog)
    now, *others = listing_choices(listing)
    total = listing.describable
    dropped = total - now.described
    dropped_200k = total - now.described_200k
    message = (
        f"Claude Code's own listing takes about {now.characters:,} characters of every request, "
        f"a subagent's too. It drops {_about(dropped)} of {counted(total, 'description')}"
    )
    if dropped_200k:
        message += (
            f" with a 1M-token model, and {_about(dropped_200k)} with a 200K one. "
            "The router still sees them all"
        )
    if listing.fixed_budget:
        message += f". {BUDGET_VARIABLE} sets its size"
    prices = []
    for choice in others:
        change = choice.characters - now.characters
        change_200k = choice.characters_200k - now.characters_200k
        prices.append(
            f"{choice.how}: {choice.characters:,} characters ({change:+,}), "
            f"{choice.described:,} of {total:,} described; with 200K, "
            f"{choice.characters_200k:,} ({change_200k:+,}) and {choice.described_200k:,}"
        )
    choices = tuple(prices) if total else ()
    if listing.is_lean():
        return Finding("listing", "ok", f"lean: {message}", choices=choices)
    if not dropped and dropped_200k <= total / 2:
        return Finding("listing", "ok", message, choices=choices)
    settings_file = HOST.hook_files(catalog.layout.project)[0]
    return Finding("listing", "warning", message, editor_command(settings_file), choices)


def _about(count: int) -> str:
    return f"about {count:,}" if count else "0"
