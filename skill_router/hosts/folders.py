"""The layout of a host whose skills are plain folders, which its agent reads as files."""

from __future__ import annotations

import os

from skill_router.base import files, places
from skill_router.base.textfile import truth_of
from skill_router.core.skills.front_matter import declared_name, front_matter_of, peek_value
from skill_router.core.skills.listing import list_source
from skill_router.core.skills.model import Layout, ManifestFile, Skill, Source
from skill_router.hosts.claude.paths import project_skills_dir, user_skills_dir


def repository_folders(project: str) -> list[str]:
    """Return the folders from `project` up to its repository's top; with none, `project` alone."""
    folders = places.folders_up_to_git_root(project)
    return folders if os.path.exists(os.path.join(folders[-1], ".git")) else folders[:1]


def folder_layout(
    kind: str, project: str, in_project: list[str], of_user: list[str], disabled: list[str]
) -> Layout:
    """Return the layout of the `skills` folder in each of these. A project's skills win."""
    roots = [(root, "project") for root in in_project if root not in of_user]
    roots += [(root, "user") for root in of_user]
    sources = []
    for root, origin in roots:
        folder = os.path.join(root, "skills")
        if os.path.lexists(folder):
            sources.append(Source(kind, folder, origin))
    hidden = dict.fromkeys(_folder_names(disabled, sources), "the host's settings disable it")
    return layout_of(project, sources, hidden)


def layout_of(project: str, sources: list[Source], hidden: dict[str, str]) -> Layout:
    """Return the layout of these sources, with their manifests."""
    top = places.project_boundary(project)
    # Claude Code's two manifests serve every host, after any that lie beside the host's skills.
    origins = {source.folder: source.origin for source in sources}
    origins.setdefault(user_skills_dir(), "user")
    origins.setdefault(project_skills_dir(top), "project")
    manifests = []
    for folder, origin in origins.items():
        confined_to = top if origin == "project" else ""
        manifests.append(ManifestFile(os.path.join(folder, "manifest.yaml"), confined_to))
    return Layout(tuple(sources), tuple(manifests), hidden, False, project)


def listed_name(skill: Skill, required: tuple[str, ...]) -> str:
    """Return the front matter's name, or else the folder's; "" if the host may not list it so.

    These hosts drop a skill without the `required` keys, and each respells an unusual name.
    """
    if skill.origin not in ("user", "project"):
        return ""
    front_matter = "\n" + front_matter_of(skill.path)
    if not front_matter.strip() or any(f"\n{key}:" not in front_matter for key in required):
        return ""
    name = declared_name(skill.path) or os.path.basename(os.path.dirname(skill.path))
    return name if name.isascii() and name.replace("-", "").replace("_", "").isalnum() else ""


def _folder_names(names: list[str], sources: list[Source]) -> list[str]:
    """Return the names, and the folders of skills whose front matter gives one of them.

    These hosts know a skill by that name, which is nearly always its folder's.
    """
    unmatched = set()
    for name in names:
        if not any(os.path.isdir(os.path.join(source.folder, name)) for source in sources):
            unmatched.add(name.lower())
    if not unmatched:
        return names
    found = list(names)
    for source in sources:
        for folder, path in list_source(source).paths.items():
            if declared_name(path).lower() in unmatched:
                found.append(folder)
    return found


def with_invocation_policy(layout: Layout) -> Layout:
    """Return the layout without the skills whose agents/openai.yaml keeps them for the user."""
    sources = [source.replace(is_withheld=_is_explicit_only) for source in layout.sources]
    return layout.replace(sources=tuple(sources))


def _is_explicit_only(folder: str, watched: dict[str, int]) -> bool:
    path = f"{folder}{os.sep}agents{os.sep}openai.yaml"
    if not os.access(path, os.F_OK):
        return False
    watched[path] = files.stamp(path)
    return truth_of(peek_value(path, "allow_implicit_invocation")) is False
