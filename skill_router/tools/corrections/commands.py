"""The skills that a command line names, and the command lines that advice gives."""

from skill_router.base.errors import RouterError, did_you_mean
from skill_router.base.program import typed
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.index.source_index import spelling
from skill_router.hosts import DEFAULT_HOST, host_option


def installed_name(word: str, catalog: Catalog) -> str:
    """Return the name of the skill or task that the user means."""
    if catalog.skill(word) or word in catalog.tasks:
        return word
    if skill := catalog.resolve(word.removeprefix("/")):
        return skill.name
    if meanings := catalog.spelt(spelling(word)):
        raise RouterError(f"'{word}' could mean {' or '.join(meanings)}. Name one.")
    hint = did_you_mean(word, [*catalog.names(), *catalog.tasks])
    hint = hint or " See them all with: skill-router list"
    raise RouterError(f"no skill is named '{word}'.{hint}")


def installed_skill(word: str, catalog: Catalog) -> str:
    """Return the name of the skill that the user means. Of several copies, the one that counts."""
    name = installed_name(word, catalog)
    if not catalog.skill(name):
        raise RouterError(f"'{name}' is a task, and this takes a skill. Name one of its own.")
    return catalog.original(name)


def command_line(*words: str, host: str = DEFAULT_HOST, in_project: bool = False) -> str:
    """Return a `skill-router` command that a shell reads back as these words."""
    line = ["skill-router"]
    for word in words:
        if word.startswith("-") and word not in ("--not", "--on", "--last", "--id", "--why-not"):
            word = f" {word}"  # so that a prompt is not taken for an option
        line.append(word)
    if in_project:
        line.append("--project")
    return typed(*line) + host_option(host)
