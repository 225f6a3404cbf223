"""Skills of one name in several plugins: whether they are one skill, and which one to give."""

from skill_router.core.decision import Request
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.model import Choice
from skill_router.core.text.words import content_stems

_SHARED_BY_VERSIONS = 0.4  # of the shorter description's words


def are_versions(first: Choice, second: Choice, catalog: Catalog) -> bool:
    """Tell whether two skills have one name and one job, as aws:deploy and gcp:deploy have not."""
    name = first.name.rpartition(":")[2]
    descriptions = []
    plugins = []
    for choice in (first, second):
        skill = catalog.skill(choice.name)
        if skill is None or choice.kind == "task" or choice.name.rpartition(":")[2] != name:
            return False
        descriptions.append(set(content_stems(skill.description)))
        plugins.append(set(content_stems(choice.name.rpartition(":")[0])))
    shared = descriptions[0] & descriptions[1]
    if all(plugins[at] & (descriptions[at] - shared) for at in (0, 1)):
        return False  # each is about the product that its plugin is named for
    if "-" in name:
        return True  # two authors seldom hit on one name of several words
    return len(shared) >= _SHARED_BY_VERSIONS * min(map(len, descriptions))


def preferred_version(versions: list[Choice], request: Request) -> Choice:
    """Return the one in the conversation, else the most used that is not muted, else the host's."""
    catalog = request.catalog
    uses = request.habits.uses if request.habits else {}

    def preference(choice: Choice) -> tuple[bool, bool, float, tuple[int, int, str]]:
        is_held = choice.name in request.conversation.loaded
        is_muted = not catalog.is_automatic(choice.name)
        return not is_held, is_muted, -uses.get(choice.name, 0.0), catalog.precedence(choice.name)

    return min(versions, key=preference)
