"""Make an example of a prompt, find its telling word, and write what is taught to a manifest."""

import os
import re

from skill_router.base.errors import RouterError, UsageError
from skill_router.base.redact import REMOVED, redact
from skill_router.base.shell import runs
from skill_router.core.delivery.body import body_or_nothing
from skill_router.core.evidence.words.lexicon import is_ordinary, usage_of
from skill_router.core.rules.triggers import PromptStems, cover
from skill_router.core.skills.catalog import Catalog
from skill_router.core.text import gate
from skill_router.core.text.reading import read_prompt
from skill_router.core.text.words import content_stems, is_plainly_english, split_words
from skill_router.tools.corrections.manifest_file import edit_manifest, texts_at
from skill_router.tools.editors.yamledit import YamlEditor
from skill_router.tools.validate.triggers import breadth_fault, can_fire

_OPPOSITE = {
    "triggers": "never_on",
    "never_on": "triggers",
    "examples": "not_examples",
    "not_examples": "examples",
}
MAX_EXAMPLE_CHARACTERS = 1000
_MAX_READ_CHARACTERS = 100_000
_MAX_RULE_CHARACTERS = 200
_TELLING_RARITY = 1.4  # fewer than 20 of 5,000 public skills use the word
_TELLING_TOPICALITY = -0.3  # above "weird" and "Tuesday", which are rare but no subject
_BONUS = 3  # more than any rarity
_PUNCTUATION = ".,;:!?()[]{}<>\"'`*“”‘’¿¡"
# CrashLoopBackOff, ECONNRESET, max_connections or TS2345, but not a commit's hash.
_IDENTIFIER = re.compile(r"[a-z][A-Z]|[A-Z]{6}|[^\W\d]_[^\W\d]|^[A-Z]+\d{3,5}$")


def example_from(text: str) -> str:
    """Return the prompt as a manifest may hold it: without secrets, and without a long paste."""
    prompt = read_prompt(redact(text[:_MAX_READ_CHARACTERS]))
    if prompt.gated:
        raise RouterError(
            f"that is {gate.describe(prompt.gated)}, which asks for nothing by itself, so it "
            "cannot be an example. Give the request in words."
        )
    kept = prompt.typed.strip()
    if len(kept) > MAX_EXAMPLE_CHARACTERS:
        kept = " ".join(prompt.parts.own.split())
    if len(kept) > MAX_EXAMPLE_CHARACTERS or len(text) > _MAX_READ_CHARACTERS:
        raise RouterError(
            f"an example has at most {MAX_EXAMPLE_CHARACTERS:,} characters. "
            "Give the sentence that makes the request."
        )
    example = "\n".join(" ".join(line.split()) for line in kept.splitlines()).strip()
    if not split_words(example.replace(REMOVED, "")):
        raise RouterError("that has no words that may be kept. Give the request in words.")
    return example


def telling_word(example: str, name: str, catalog: Catalog) -> str:
    """Return the word of an example that would make the best trigger; "" if none is safe."""
    prompt = read_prompt(example.replace(REMOVED, "."))
    stems = PromptStems(list(prompt.tokens), prompt)
    entry = catalog.manifest.skills.get(name)
    if entry and any(cover(stems, trigger) for trigger in entry.triggers):
        return ""
    own: set[str] = set()
    of_others: set[str] = set()
    for skill in catalog.skills():
        if catalog.original(skill.name) == name:
            own.update(content_stems(f"{skill.description} {body_or_nothing(skill, '')}"))
        else:
            of_others.update(content_stems(skill.description))
    is_english = is_plainly_english(split_words(example))

    words = [piece.strip(_PUNCTUATION) for piece in prompt.typed.split()]
    scores = {word: _trigger_score(word, own, is_english=is_english) for word in words}
    for word in sorted(scores, key=scores.__getitem__, reverse=True):
        if not scores[word] or of_others.issuperset(content_stems(word)):
            continue
        found = cover(stems, word)
        if found and not found.negated and not breadth_fault(word):
            return word
    return ""


def _trigger_score(word: str, own_stems: set[str], *, is_english: bool) -> float:
    """Return how well a word tells a skill's requests from others; 0 if it does not."""
    stems = content_stems(word)
    # A path, an address or a number belongs to one prompt.
    if not stems or not re.fullmatch(r"[^\W\d]\w{2,39}", word):
        return 0
    usage = max(map(usage_of, stems), key=lambda usage: usage.rarity)
    is_own = own_stems.issuperset(stems)
    is_identifier = bool(_IDENTIFIER.search(word))
    if is_ordinary(usage.rarity):
        return 0
    if is_own or is_identifier:
        return usage.rarity + _BONUS * (is_own + is_identifier)
    is_term = usage.rarity >= _TELLING_RARITY and usage.topicality >= _TELLING_TOPICALITY
    return usage.rarity if is_term and is_english and word.isalpha() else 0


def rule_from(key: str, text: str, root: str) -> str:
    """Return an item for the manifest's list `key`, or refuse one that must not or cannot work."""
    item = text.strip() if key == "paths" else " ".join(text.split())
    if not item or len(item) > _MAX_RULE_CHARACTERS:
        raise UsageError(f"--on, --path and --command take 1 to {_MAX_RULE_CHARACTERS} characters.")
    if key == "paths":
        item = item.removeprefix(os.path.join(root, ""))
    if redact(item) != item or REMOVED in item:
        raise RouterError("that looks like a key or a password, so it is not kept. Leave it out.")
    if key == "triggers" and not can_fire(item):
        raise RouterError(f"'{item}' holds only filler words, so it cannot fire. Name the subject.")
    if key == "commands" and not runs(item, item):
        raise RouterError(f"'{item}' is not how one command starts. Give such as 'git commit'.")
    return item


def add_rules(name: str, rules: dict[str, list[str]], path: str, *, required: bool) -> bool:
    """Add each item to its list in the skill's entry. Return False if all were there already."""

    def change(editor: YamlEditor) -> None:
        for key, items in rules.items():
            for item in items:
                editor.append(("skills", name, key), item)
                if key in _OPPOSITE:
                    editor.remove(("skills", name, _OPPOSITE[key]), item)
        if required:
            editor.set(("skills", name, "required"), True)

    return edit_manifest(path, change)


def add_example(name: str, key: str, example: str, path: str) -> bool:
    """Add it to the list `key`, and take it from the opposite. Return False if it was there."""
    own = ("skills", name, key)
    opposite = ("skills", name, _OPPOSITE[key])
    words = split_words(example)

    def change(editor: YamlEditor) -> None:
        if words not in map(split_words, texts_at(editor, own)):
            editor.append(own, example)
        for text in texts_at(editor, opposite):
            if split_words(text) == words:
                editor.remove(opposite, text)

    return edit_manifest(path, change)
