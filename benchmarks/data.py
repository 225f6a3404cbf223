"""The routing data: public skill libraries with labelled prompts, kept outside this repository."""

import argparse
import json
import lzma
import os
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from skill_router.core.evidence.words.build import Document
from skill_router.core.skills.skill_file import parse_skill


@dataclass(frozen=True)
class Data:
    folder: Path

    def rows(self, name, limit=None):
        with lzma.open(self.folder / f"{name}.jsonl.xz", "rt", encoding="utf-8") as lines:
            return [json.loads(line) for line in islice(lines, limit)]

    def suites(self):
        return sorted(path.name for path in (self.folder / "suites").iterdir() if path.is_dir())

    def skills(self, suite):
        return self.rows(f"suites/{suite}/skills")

    def labelled(self, suite):
        return [case for case in self.rows(f"suites/{suite}/cases") if case["expect"]]

    def everyday(self):
        return [row["prompt"] for row in self.rows("everyday") if not row["dev_workflow"]]

    def pool(self, size=None):
        return self.rows("pool", size)


def parser_with_data(description):
    parser = argparse.ArgumentParser(description=description)
    named = os.environ.get("SKILL_ROUTER_DATA")
    parser.add_argument(
        "--data",
        type=lambda folder: Data(Path(folder).resolve()),
        default=named,
        required=not named,
        help="the folder of routing data (default: $SKILL_ROUTER_DATA)",
    )
    return parser


def document_of(skill):
    file = parse_skill(skill["text"].lstrip("\ufeff").replace("\r\n", "\n"))
    description = f"{file.description} {file.when_to_use}".strip()
    return Document(skill["name"], description, file.keywords, file.body)


def write_skills(folder, skills):
    for skill in skills:
        (folder / skill["name"]).mkdir(parents=True, exist_ok=True)
        (folder / skill["name"] / "SKILL.md").write_bytes(skill["text"].encode())
