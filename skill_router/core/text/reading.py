"""The one reading of a prompt."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.base.redact import REMOVED, redact
from skill_router.core.text.english import has_negation
from skill_router.core.text.gate import ACKNOWLEDGEMENT, gate
from skill_router.core.text.pastes import Parts, has_stack_trace, parts_of
from skill_router.core.text.request import asks_for_the_same, only_points, request_from
from skill_router.core.text.tokens import Token, tokens_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

# Machine text has one of these marks, so most prompts need not import its reader.
_MACHINE_MARKS = ("<", "[", "\n", ":", "being continued", "language model", "utomated")
_LONGEST_READ_WHOLE = 20_000
_LONGEST_BARE_REQUEST = 200
_STACK_TRACE_WITHIN = 2_000
_MAX_PATHS = 20
_AROUND_A_PATH = str.maketrans("\"`'()[]{}<>|,;", " " * 14)
_DOMAINS = ("com", "org", "net", "io", "dev", "ai", "app", "co", "edu", "gov")
_BARE_FILES = ("Dockerfile", "Makefile", "Gemfile", "Justfile", "Jenkinsfile", "Procfile")
_LIBRARIES = ("node", "next", "nuxt", "vue", "react", "three", "d3", "express", "nest", "chart")


class Prompt(Record):
    typed: str  # what the person sent, pastes included, without any machine's text
    gated: str = ""  # one of the kinds in `gate`, if it is no request by itself
    request: str = ""  # what it asks for, without what it pastes or rules out
    tokens: tuple[Token, ...] = ()  # the user's own words
    pasted: str = ""  # code, logs and errors
    paths: tuple[str, ...] = ()  # files that the user or the editor names
    ruled_out: tuple[str, ...] = ()  # words such as "python" in "golang, not python"
    parts: Parts = Parts("", "", "")  # the tokens' places are in `parts.own`
    ruling_out: tuple[int, ...] = ()  # the positions of the tokens that rule words out

    @property
    def is_question(self) -> bool:
        return self.request.rstrip().endswith(("?", "？"))

    @property
    def is_stack_trace(self) -> bool:
        """Whether it is a stack trace with few words of the user's, or none."""
        is_bare = len(self.request) < _LONGEST_BARE_REQUEST or self.request in self.pasted
        return is_bare and has_stack_trace(self.typed[:_STACK_TRACE_WITHIN])

    @property
    def leans_on_last_turn(self) -> bool:
        return not self.gated and asks_for_the_same(self.request)

    def accepted_proposal(self, reply: str) -> str:
        """Return the part of the agent's reply that it would accept, if it is an acceptance."""
        if not reply:
            return ""
        from skill_router.core.text.proposal import accepted_in

        return accepted_in(reply, self.typed, is_acknowledgement=self.gated == ACKNOWLEDGEMENT)

    def request_without(self, positions: Iterable[int]) -> str:
        """Return the request without the tokens at these positions."""
        left_out = sorted({*positions, *self.ruling_out})
        if len(left_out) == len(self.ruling_out):
            return self.request
        return request_from(self.parts, [self.tokens[at] for at in left_out])


def read_prompt(text: str) -> Prompt:
    typed, from_editor = text, ""
    if any(mark in text for mark in _MACHINE_MARKS):
        from skill_router.core.text.machine import without_machine_text

        typed, from_editor = without_machine_text(text)
    prompt = _read_typed(typed)
    if prompt.pasted and not prompt.ruling_out and only_points(prompt.request):
        inner = _read_typed(prompt.pasted)
        prompt = prompt.replace(request=inner.request, ruled_out=inner.ruled_out)
    return prompt.replace(
        gated=gate(typed, had_machine_text=typed != text),
        paths=_paths(f"{prompt.parts.own}\n{from_editor}"),
    )


def without_secrets(prompt: Prompt) -> Prompt:
    """Return the prompt without its secrets, which is the same object if it has none.

    It is read anew, since reading drops parts of the text, and so may part a secret from its label.
    """
    text = prompt.typed
    if len(text) > _LONGEST_READ_WHOLE:
        text = f"{prompt.parts.own}\n<pasted_content>{prompt.pasted}</pasted_content>"
    redacted = redact(text)
    if REMOVED not in redacted:
        return prompt
    return read_prompt(redacted.replace(REMOVED, "…"))


def _read_typed(typed: str) -> Prompt:
    parts = parts_of(typed)
    tokens = tokens_of(parts.own)
    ruled_out, ruling_out = tuple[str, ...](), tuple[int, ...]()
    if has_negation(tokens):
        from skill_router.core.text.ruled_out import find_ruled_out

        found = find_ruled_out(tokens)
        ruled_out, ruling_out = found.words, found.positions
    return Prompt(
        typed=typed,
        request=request_from(parts, [tokens[at] for at in ruling_out]),
        tokens=tuple(tokens),
        pasted=parts.pasted,
        ruled_out=ruled_out,
        parts=parts,
        ruling_out=ruling_out,
    )


def _paths(text: str) -> tuple[str, ...]:
    """Return each path once, as written but without an "@" before it or a line number after it."""
    if not any(mark in text for mark in (".", "/", "\\", "file")):
        return ()
    if not text.isascii():
        text = "".join(" " if char >= "\u2010" else char for char in text)
    found: dict[str, None] = {}
    for word in text.translate(_AROUND_A_PATH).split():
        if "://" in word or "=" in word or "@" in word[1:]:
            continue
        path = word.removeprefix("@").rstrip(".:!?\\").partition("#")[0]
        path = path[:2] + path[2:].partition(":")[0]  # the first colon may follow a drive
        if _is_path(path) or (word.startswith("@") and "/" in path):
            found[path] = None
    return tuple(found)[:_MAX_PATHS]


def _is_path(path: str) -> bool:
    folders, slash, file = path.replace("\\", "/").rpartition("/")
    if not any(map(str.isalpha, path)) or len(path) > 1000:
        return False
    if slash and (folders.startswith(("/", ".", "~")) or not file):
        return True
    return file in _BARE_FILES or _has_extension(file, is_alone=not slash)


def _has_extension(file: str, *, is_alone: bool) -> bool:
    stem, dot, extension = file.rpartition(".")
    if not (dot and extension.isalnum() and extension[0].isalpha() and extension.islower()):
        return False
    if not is_alone or not stem:
        return True
    is_library = extension == "js" and stem.lower() in _LIBRARIES
    is_prose = file in ("e.g", "i.e", "a.m", "p.m") or stem.endswith(".")
    return len(extension) <= 6 and not (is_library or is_prose or extension in _DOMAINS)
