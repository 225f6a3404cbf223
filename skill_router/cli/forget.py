"""`skill-router forget`: drop what was learnt, whole or for one skill."""

import glob
import os
from argparse import ArgumentParser, Namespace
from collections import Counter

from skill_router.base import places
from skill_router.base.errors import RouterError, did_you_mean
from skill_router.base.terminal import counted, one_line
from skill_router.cli.options import add_host_option
from skill_router.core.evidence.actions.learning import forget_loads
from skill_router.core.evidence.habits.store import check_version, habits_dir, read_memory
from skill_router.core.evidence.habits.upkeep import forget_everything, forget_skill
from skill_router.core.skills.library import open_library
from skill_router.core.state.conversation import (
    load_conversation,
    lock_conversation,
    save_conversation,
)
from skill_router.tools.interaction import confirm
from skill_router.tools.output import say

EXAMPLES = ["skill-router forget", "skill-router forget release-notes --yes"]
_LOCK_WAIT_S = 2


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "skill", nargs="?", metavar="SKILL", help="forget only this one; default: everything"
    )
    parser.add_argument("-y", "--yes", action="store_true", help="do not ask first")
    add_host_option(parser)


def run(args: Namespace) -> int:
    uses = Counter(use.skill for use in read_memory().uses.unpacked())
    if args.skill is None:
        _forget_all(uses, yes=args.yes)
        return 0
    check_version()
    name = args.skill
    if name not in uses:  # a skill with habits need not be installed here
        catalog = open_library(host=args.host).catalog
        skill = catalog.resolve(name)
        if not skill:
            fault = f"'{one_line(name)}' is no skill here, and nothing is learnt of it."
            raise RouterError(fault + did_you_mean(name, [*uses, *catalog.names()]))
        name = skill.name
    shown = one_line(name)
    if not uses[name]:
        say(f"Nothing has been learnt about {shown}.")
        return 0
    say(f"This drops {counted(uses[name], 'use')} of {shown}, in all projects.")
    confirm("Forget them?", yes=args.yes)
    forget_skill(name)
    forget_loads(name)
    say(f"Forgot the habits of {shown}. New uses will teach again.")
    return 0


def _forget_all(uses: Counter[str], *, yes: bool) -> None:
    folder = habits_dir()
    if not os.path.isdir(folder) or set(os.listdir(folder)) <= {"lock"}:
        say("Nothing has been learnt.")
        return
    learnt = f"{counted(uses.total(), 'use')} of {counted(len(uses), 'skill')}"
    say(f"This deletes all habits, in all projects ({learnt}): {folder}")
    confirm("Forget everything?", yes=yes)
    # Conversations hold cues for the loads that may still follow them.
    conversations = os.path.join(places.state_dir(), "conversations")
    for path in glob.glob(os.path.join(glob.escape(conversations), "*.json")):
        conversation = load_conversation(path)
        if conversation.last_prompt.cues or conversation.led_to_loads:
            with lock_conversation(path, _LOCK_WAIT_S):
                conversation = load_conversation(path)
                last = conversation.last_prompt.replace(cues=(), is_counted=False)
                save_conversation(path, conversation.replace(last_prompt=last, led_to_loads=()))
    forget_everything()
    say("Forgot all habits. New prompts will teach again, unless you set `learn: false`.")
