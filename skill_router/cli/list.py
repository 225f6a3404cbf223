"""The catalogue, grouped by the manifests' categories."""

import shutil
from argparse import ArgumentParser, Namespace
from typing import Any

from skill_router.base.terminal import counted, one_line
from skill_router.cli.options import add_json_option, add_library_options, library_from
from skill_router.core.decision import Decision
from skill_router.core.delivery.handover import hand_over
from skill_router.core.rules.muting import is_muted
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.entries import Category, Task
from skill_router.core.skills.library import Library
from skill_router.core.skills.model import Choice, Skill
from skill_router.core.state.conversation import new_conversation
from skill_router.tools.explain.view import some_names
from skill_router.tools.output import Styled, print_json, say, warn

EXAMPLES = ["skill-router list", "skill-router list --starter", "skill-router list --all --json"]

_Row = dict[str, Any]


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", help="include skills hidden from the model")
    add_library_options(parser)
    add_json_option(parser)


def run(args: Namespace) -> int:
    library = library_from(args)
    catalog = library.catalog
    for problem in catalog.problems:
        if not problem.line:  # a whole file or folder is missing from what follows
            warn(one_line(str(problem)))
    installed = catalog.skills()
    skills = [skill_row(skill, library) for skill in installed if args.all or not skill.hidden]
    tasks = [_task_row(task, catalog) for task in catalog.tasks.values()]
    categories = [_category_row(category) for category in catalog.manifest.categories.values()]
    if args.json:
        muted = [{"pattern": item, "manifest": path} for item, path, _ in catalog.manifest.muted]
        print_json({"skills": skills, "tasks": tasks, "categories": categories, "muted": muted})
        return 0
    _show_groups(skills, tasks, categories)
    _show_totals(skills, tasks, len(installed) - len(skills), catalog)
    if not installed:
        say("Get some with: skill-router add starter")
    return 0


def _show_totals(skills: list[_Row], tasks: list[_Row], hidden: int, catalog: Catalog) -> None:
    totals = f"{counted(len(skills), 'skill')}, {counted(len(tasks), 'task')}"
    if muted := [row for row in (*skills, *tasks) if row["muted"]]:
        totals += f"; {len(muted):,} muted"
    if hidden:
        totals += f"; {hidden} hidden from the model (--all shows them)"
    say(totals)
    items: dict[str, list[str]] = {}
    for item, path, _ in catalog.manifest.muted:
        items.setdefault(path, []).append(item)
    for path, listed in items.items():
        say(f"Muted by {one_line(path)}: {some_names(listed)}")


def _remark(row: _Row) -> str:
    remarks = []
    if "triggers" in row:
        remarks.append("task")
    if row.get("hidden"):
        remarks.append(f"hidden: {row['hidden']}")
    remarks += [state for state in ("pinned", "required", "muted") if row.get(state)]
    if not row["muted"] and not row.get("auto", True):
        remarks.append("only when named")
    return "".join(f"({remark}) " for remark in remarks)


def skill_row(skill: Skill, library: Library) -> _Row:
    catalog = library.catalog
    arrival, arrival_reason = _arrival(skill, library)
    needed = (catalog.resolve(name, near=skill.name) for name, _, _ in skill.depends_on)
    needs = [other.name for other in needed if other and other != skill]
    entry = catalog.manifest.skills.get(skill.name)
    return {
        "name": skill.name,
        "description": skill.description,
        "origin": skill.origin,
        "path": skill.path,
        "depends_on": list(dict.fromkeys(needs)),
        "aliases": list(skill.aliases),
        "auto": catalog.is_automatic(skill.name),
        "muted": bool(catalog.mute_causes(skill.name)),
        "pinned": skill.name in catalog.pinned(),
        "required": bool(entry and entry.required and (entry.commands or entry.paths)),
        "hidden": skill.hidden or None,
        "arrival": arrival,
        "arrival_reason": arrival_reason,
    }


def _arrival(skill: Skill, library: Library) -> tuple[str, str]:
    """Return how the skill would reach the agent if a first prompt named it, and why."""
    if skill.hidden:
        return "never", skill.hidden
    reasons = {skill.name: "the request names it"}
    decision = Decision("skill", (Choice(skill.name),), asked=frozenset(reasons), reasons=reasons)
    _, _, context = hand_over(decision, library, new_conversation())
    own = context.deliveries[-1]
    if own.delivery == "inline":
        return "body", "it fits under the host's cap"
    if own.delivery == "reference":
        return "pointer", own.reason
    return "never", own.reason


def _task_row(task: Task, catalog: Catalog) -> _Row:
    return {
        "name": task.name,
        "description": task.description,
        "triggers": list(task.triggers),
        "skills": [name for name, _, _ in task.skills],
        "muted": is_muted(Choice(task.name, "task"), catalog),
    }


def _category_row(category: Category) -> _Row:
    return {
        "name": category.name,
        "description": category.description,
        "tasks": [name for name, _, _ in category.tasks],
        "skills": [name for name, _, _ in category.skills],
    }


def _show_groups(skills: list[_Row], tasks: list[_Row], categories: list[_Row]) -> None:
    grouped: set[int] = set()
    for category in categories:
        rows = [row for row in tasks if row["name"] in category["tasks"]]
        rows += [row for row in skills if row["name"] in category["skills"]]
        grouped.update(map(id, rows))
        parts = [category["name"], category["description"]]
        _show_group(": ".join(filter(None, parts)), rows)
    _show_group("tasks", [row for row in tasks if id(row) not in grouped])
    for origin in dict.fromkeys(row["origin"] for row in skills):
        rows = [row for row in skills if row["origin"] == origin and id(row) not in grouped]
        _show_group(f"{origin} skills", rows)


def _show_group(title: str, rows: list[_Row]) -> None:
    if not rows:
        return
    say(Styled(one_line(title), "bold"))
    width = min(max(len(row["name"]) for row in rows), 40)
    room = max(shutil.get_terminal_size((100, 24)).columns - width - 14, 30)
    for row in rows:
        name = Styled(one_line(row["name"]).ljust(width), "cyan")
        form = row.get("arrival", "").ljust(len("pointer"))
        say("  ", name, "  ", form, "  ", one_line(_remark(row) + row["description"], room))
        if row.get("arrival", "body") != "body" and not row["hidden"]:
            say(" " * (width + 13), one_line(f"({row['arrival_reason']})", 200))
    say()
