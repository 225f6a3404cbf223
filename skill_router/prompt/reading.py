"""The one reading of a prompt."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.prompt.gate import gate
from skill_router.prompt.pastes import part_blocks
from skill_router.prompt.request import request_in
from skill_router.prompt.tokens import Token, clipped, own_tokens


class Prompt(Record):
    typed: str  # what the person sent, pastes included, without any machine's text
    gated: str = ""  # why it is no request by itself, if it is not
    request: str = ""  # what it asks for, without what it pastes or rules out
    tokens: tuple[Token, ...] = ()  # the user's own words
    pasted: str = ""  # code, logs and errors
    paths: tuple[str, ...] = ()  # files that the user or the editor names
    ruled_out: tuple[str, ...] = ()  # words such as "python" in "golang, not python"


def read_prompt(text: str) -> Prompt:
    return Prompt(
        typed=text,
        gated=gate(text),
        request=request_in(clipped(text)),
        tokens=tuple(own_tokens(text)),
        pasted=part_blocks(clipped(text))[1],
    )
