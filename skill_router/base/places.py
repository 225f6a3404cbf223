"""Every path that the program owns, looked up when it is asked for."""

from __future__ import annotations

import os

PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def home() -> str:
    return os.path.expanduser("~")


def config_file() -> str:
    return os.path.join(_xdg("XDG_CONFIG_HOME", ".config"), "config.yaml")


def cache_dir() -> str:
    return _xdg("XDG_CACHE_HOME", ".cache")


def state_dir() -> str:
    return _xdg("XDG_STATE_HOME", f".local{os.sep}state")


def program_dir() -> str:
    return _xdg("XDG_DATA_HOME", f".local{os.sep}share")


def bundled(*parts: str) -> str:
    """A file shipped beside the code: `hooks`, `skills` or `settings.template.json`."""
    in_wheel = os.path.join(PACKAGE, "bundled")
    return os.path.join(in_wheel if os.path.isdir(in_wheel) else os.path.dirname(PACKAGE), *parts)


def project_root(start: str) -> str:
    """The top of the git work tree that holds `start`, else `start` itself."""
    folders = folders_up_to_git_root(start)
    top = folders[-1]
    # Short of the file system's root, only a repository ends the search.
    is_repository = os.path.dirname(top) != top or os.path.exists(os.path.join(top, ".git"))
    return top if is_repository else folders[0]


def project_boundary(start: str) -> str:
    """The folder that a project's links may not leave.

    It is the project's root, unless that holds the home folder: some people keep their dotfiles in
    a repository there, which must not open the whole home to every folder below it.
    """
    top = project_root(start)
    return os.path.abspath(start) if is_within(home(), top) else top


def is_inside(real_path: str, folder: str) -> bool:
    """Whether a path with its links resolved is `folder` or lies below it."""
    return is_within(real_path, os.path.realpath(folder))


def is_within(path: str, folder: str) -> bool:
    """Whether a path as it is spelt is `folder` or lies below it. Windows ignores letter case."""
    start = os.path.normcase(os.path.join(folder, ""))
    return os.path.normcase(os.path.join(path, "")).startswith(start)


def is_same(one: str, other: str) -> bool:
    """Whether both paths lead to one file or folder, which exists."""
    try:
        return os.path.samefile(one, other)
    except (OSError, ValueError):
        return False


def paths_up_to(path: str, top: str) -> list[str]:
    """`path` and its parents, nearest first, for as long as they are longer than `top`.

    The list ends at the root too, which on a network share can be the longer of the two.
    """
    paths: list[str] = []
    while len(path) > len(top) and path not in paths[-1:]:
        paths.append(path)
        path = os.path.dirname(path)
    return paths


def folders_up_to_git_root(start: str) -> list[str]:
    """`start` and its parents, nearest first; without a repository, all of them."""
    folders = [os.path.abspath(start)]
    while not os.path.exists(os.path.join(folders[-1], ".git")):
        parent = os.path.dirname(folders[-1])
        if parent == folders[-1]:
            break
        folders.append(parent)
    return folders


def _xdg(variable: str, default: str) -> str:
    base = os.environ.get(variable, "")
    if os.path.isabs(base):  # the XDG specification says to ignore a relative path
        return os.path.join(base, "skill-router")
    folder = os.path.join(home(), default, "skill-router")
    # With no HOME and no account entry, "~" would become a folder in the user's project.
    return folder if os.path.isabs(folder) else os.path.join(os.devnull, "skill-router")
