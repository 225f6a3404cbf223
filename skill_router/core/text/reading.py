"""The one reading of a prompt."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.core.text.gate import gate
from skill_router.core.text.negation import has_negation
from skill_router.core.text.pastes import Parts, parts_of
from skill_router.core.text.request import only_points, request_from
from skill_router.core.text.tokens import Token, tokens_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

# Machine text has one of these marks, so most prompts need not import its reader.
_MACHINE_MARKS = ("<", "[", "\n", ":", "being continued", "language model", "utomated")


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
    if not any(mark in text for mark in (".", "/", "\\", "file")):
        return ()
    from skill_router.core.text.paths import paths_in

    return paths_in(text)
