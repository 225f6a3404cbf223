"""The libraries and prompts that the weights are fitted on."""

import random
import re
from dataclasses import dataclass
from pathlib import Path

import yaml

from benchmarks.data import document_of
from skill_router.core.evidence.words.build import Document, build_postings
from skill_router.core.evidence.words.postings import Postings
from skill_router.core.text.reading import read_prompt

HERE = Path(__file__).parent


@dataclass(frozen=True)
class Suite:
    name: str
    documents: list[Document]
    cases: list[tuple[str, frozenset[int]]]  # each request with its right documents, shuffled

    @property
    def family(self):
        """A suite and its translation are left out together."""
        return self.name.removesuffix("-en").removesuffix("-zh")

    @property
    def weight(self):
        return 1.0 if self.family == self.name else 0.5


def public_suites(data):
    return [
        _suite(name, [document_of(skill) for skill in data.skills(name)], data.labelled(name))
        for name in data.suites()
    ]


def own_suites(pool):
    first, mixed = (
        yaml.safe_load((HERE / f"{name}_skills.yaml").read_text(encoding="utf-8"))
        for name in ("first", "mixed")
    )

    def cases(prompts):
        return [{"prompt": it, "expect": [name]} for name in prompts for it in prompts[name]]

    documents = [Document(name, it["description"], (), it["body"]) for name, it in first.items()]
    return [
        _suite("first", documents, cases({name: it["prompts"] for name, it in first.items()})),
        _suite("mixed", [document for document in pool if document.name in mixed], cases(mixed)),
    ]


def ordinary_prompts():
    lines = (HERE / "ordinary_prompts.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


def one_liner(document):
    """The description that a task or a first attempt would have: one sentence."""
    return re.split(r"(?<=\w{3}\.)\s|。", document.description)[0][:200]


def postings_of(documents):
    return Postings(memoryview(build_postings(documents)))


def _suite(name, documents, cases):
    numbers = {document.name: at for at, document in enumerate(documents)}
    labelled = [
        (
            read_prompt(case["prompt"]).request,
            frozenset(numbers[name] for name in case["expect"] + case.get("also_ok", [])),
        )
        for case in cases
    ]
    random.Random(0).shuffle(labelled)
    return Suite(name, documents, labelled)
