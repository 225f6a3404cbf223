"""Why-not, results and reasoning, laid out for the terminal."""

from __future__ import annotations

import os

from skill_router.base.terminal import Styled, one_line, say
from skill_router.tools.explain.reasoning import Reasoning
from skill_router.tools.explain.results import Result
from skill_router.tools.explain.why_not import WhyNot


def show_why_not(answer: WhyNot) -> None:
    say("\n", Styled(f"Why not {one_line(answer.name)}?  ", "bold"), _sentence(answer.reason))
    for standing in answer.tiers:
        say("  ", Styled(f"{standing.tier:10}", "dim"), one_line(standing.detail))
        for line in standing.evidence:
            say(" " * 14, Styled(one_line(line), "dim"))
    if answer.advice:
        say("\n", one_line(answer.advice))
    for command in answer.commands:
        say("  ", Styled(command, "green"))
    for edit in (edit for edit in answer.edits if not edit.by_command):
        how = "merge these lines into it" if os.path.exists(edit.path) else "a new file"
        say("\n", Styled(f"# {one_line(edit.path)} ({how})", "dim"))
        say(Styled(edit.lines.rstrip(), "green"))


def show_results(results: list[Result]) -> None:
    say("\n", Styled("What the agent did next", "bold"))
    for result in results:
        style = "green" if result.status in ("ok", "loaded") else "yellow"
        say("  ", _label(result), "  ", Styled(result.status, style))
        for line in result.detail.splitlines():
            say("      ", Styled(line, "dim"))
    if not results:
        say("  It loaded no skill and ran no command.")


def show_reasoning(reasoning: Reasoning) -> None:
    source = one_line(f"written by the model {reasoning.model} ({reasoning.provider})")
    say("\n", Styled("Reasoning", "bold"), f", {source}; it may be wrong")
    sections = {
        "Intent": [("", reasoning.intent)] if reasoning.intent else [],
        "Skills": [(item.name, item.reason) for item in reasoning.skills],
        "Dependencies": [(f"{e.needs} before {e.skill}", e.reason) for e in reasoning.edges],
        "Results": [
            (f"{_label(item.result, 60)}, {item.result.status}", item.reason)
            for item in reasoning.results
        ],
        "Summary": [("", reasoning.summary)] if reasoning.summary else [],
    }
    for title, rows in sections.items():
        if rows:
            say("  ", Styled(title, "bold"))
        for label, sentence in rows:
            say("    ", Styled(f"{one_line(label)}: " if label else "", "cyan"), sentence)


def _label(result: Result, limit: int = 300) -> str:
    prefix = {"command": "$ ", "load": "load "}.get(result.kind, "")
    return prefix + one_line(result.subject, limit)


def _sentence(text: str) -> str:
    return one_line(f"{text[:1].upper()}{text[1:]}.")
