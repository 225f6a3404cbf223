"""Make an example of a prompt, and write it into a manifest."""

from __future__ import annotations

from skill_router.base.errors import RouterError
from skill_router.base.redact import REMOVED, redact
from skill_router.core.text import gate
from skill_router.core.text.reading import read_prompt
from skill_router.core.text.words import split_words
from skill_router.tools.corrections.manifest_file import edit_manifest, texts_at
from skill_router.tools.editors.yamledit import YamlEditor

MAX_EXAMPLE_CHARACTERS = 1000
_MAX_READ_CHARACTERS = 100_000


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
    lines = kept.splitlines()
    example = "\n".join(" ".join(line.split()) for line in lines).strip()
    if not split_words(example.replace(REMOVED, "")):
        raise RouterError("that has no words that may be kept. Give the request in words.")
    return example


def add_example(name: str, example: str, path: str, *, is_for: bool) -> bool:
    """Return False if it was there already. The same words on the other side are taken out."""
    own, other = ("examples", "not_examples") if is_for else ("not_examples", "examples")
    words = split_words(example)

    def change(editor: YamlEditor) -> None:
        if words not in map(split_words, texts_at(editor, ("skills", name, own))):
            editor.append(("skills", name, own), example)
        for text in texts_at(editor, ("skills", name, other)):
            if split_words(text) == words:
                editor.remove(("skills", name, other), text)

    return edit_manifest(path, change)
