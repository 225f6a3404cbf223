"""The catalogue, grouped by the manifests' categories."""

from __future__ import annotations

import shutil
from argparse import ArgumentParser, Namespace
from typing import Any

from skill_router.base.terminal import Styled, counted, one_line, print_json, say, warn
from skill_router.catalog.catalog import Catalog
from skill_router.catalog.model import Skill, Task
from skill_router.cli.options import add_json_option, add_library_options, library_from

EXAMPLES = ["skill-router list", "skill-router list --starter", "skill-router list --all --json"]

Row = dict[str, Any]


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", help="include skills hidden from the model")
    add_library_options(parser)
    add_json_option(parser)


def run(args: Namespace) -> int:
    catalog = library_from(args).catalog
    for problem in catalog.problems:
        if not problem.line:  # a whole file or folder is missing from what follows
            warn(one_line(str(problem)))
    installed = catalog.skills()
    skills = [_skill_row(skill, catalog) for skill in installed if args.all or not skill.hidden]
    tasks = [_task_row(task) for task in catalog.tasks.values()]
    categories = [
        {
            "name": category.name,
            "description": category.description,
            "tasks": [name for name, _, _ in category.tasks],
            "skills": [name for name, _, _ in category.skills],
        }
        for category in catalog.manifest.categories.values()
    ]
    if args.json:
        print_json({"skills": skills, "tasks": tasks, "categories": categories})
        return 0
    _show_groups(skills, tasks, categories)
    hidden = len(installed) - len(skills)
    remark = f"; {hidden} hidden from the model (--all shows them)" if hidden else ""
    say(f"{counted(len(skills), 'skill')}, {counted(len(tasks), 'task')}{remark}")
    if not installed:
        say("Get some with: skill-router add starter")
    return 0


def _skill_row(skill: Skill, catalog: Catalog) -> Row:
    needed = (catalog.resolve(name, near=skill.name) for name, _, _ in skill.depends_on)
    entry = catalog.manifest.skills.get(skill.name)
    return {
        "name": skill.name,
        "description": skill.description,
        "origin": skill.origin,
        "path": skill.path,
        "depends_on": list({other.name: None for other in needed if other and other != skill}),
        "aliases": list(skill.aliases),
        "auto": entry.auto if entry else True,
        "hidden": skill.hidden or None,
    }


def _task_row(task: Task) -> Row:
    return {
        "name": task.name,
        "description": task.description,
        "triggers": list(task.triggers),
        "skills": [name for name, _, _ in task.skills],
    }


def _show_groups(skills: list[Row], tasks: list[Row], categories: list[Row]) -> None:
    grouped: set[int] = set()
    for category in categories:
        rows = [row for row in tasks if row["name"] in category["tasks"]]
        rows += [row for row in skills if row["name"] in category["skills"]]
        grouped.update(map(id, rows))
        _show_group(": ".join(filter(None, (category["name"], category["description"]))), rows)
    _show_group("tasks", [row for row in tasks if id(row) not in grouped])
    for origin in dict.fromkeys(row["origin"] for row in skills):
        rows = [row for row in skills if row["origin"] == origin and id(row) not in grouped]
        _show_group(f"{origin} skills", rows)


def _show_group(title: str, rows: list[Row]) -> None:
    if not rows:
        return
    say(Styled(one_line(title), "bold"))
    width = min(max(len(row["name"]) for row in rows), 40)
    room = max(shutil.get_terminal_size((100, 24)).columns - width - 5, 30)
    for row in rows:
        if "triggers" in row:
            remark = "(task) "
        else:
            remark = f"(hidden: {row['hidden']}) " if row["hidden"] else ""
            remark += "" if row["auto"] else "(only when named) "
        name = Styled(one_line(row["name"]).ljust(width), "cyan")
        say("  ", name, "  ", one_line(remark + row["description"], room))
    say()
