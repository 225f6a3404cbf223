"""What a manifest declares. A prompt loads this only if there is a manifest."""

from __future__ import annotations

from skill_router.base.record import Record

# A name as a file declares it: the name, the file and the line.
Declared = tuple[str, str, int]


class SkillEntry(Record):
    """What manifests say about one skill."""

    name: str
    manifest: str
    line: int
    description: str = ""
    path: str = ""  # absolute
    depends_on: tuple[Declared, ...] = ()
    aliases: tuple[str, ...] = ()
    triggers: tuple[str, ...] = ()
    never_on: tuple[str, ...] = ()
    auto: bool = True
    paths: tuple[str, ...] = ()  # globs from the project's root
    commands: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()
    not_examples: tuple[str, ...] = ()
    # For these two None is "not said", since the user's "false" overrules a project's "true".
    always: bool | None = None
    required: bool | None = None


class Task(Record):
    name: str
    manifest: str
    line: int
    description: str = ""
    triggers: tuple[str, ...] = ()
    skills: tuple[Declared, ...] = ()


class Category(Record):
    name: str
    description: str = ""
    tasks: tuple[Declared, ...] = ()
    skills: tuple[Declared, ...] = ()


class Example(Record):
    """A prompt that should, or should not, get a skill."""

    skill: str
    text: str
    is_for: bool
    labels: tuple[str, ...] = ()  # see `labels.example_labels`
