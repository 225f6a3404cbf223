"""Find the package and run its hook. With --check, only exit 1 if this Python cannot run it."""

import os
import sys
from _frozen_importlib_external import SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skill_router.base.bytecode import BytecodeArchive


def is_for_another_python(packages: str) -> bool:
    """Whether site-packages, or our link to it, names a version other than the one running."""
    if packages.endswith("/packages") and sys.platform != "win32":
        try:
            packages = os.readlink(packages)
        except OSError:
            return False
    folder = packages.rpartition("/")[0].rpartition("/")[2].removesuffix("t")  # free-threaded
    return folder.startswith("python3.") and folder != f"python3.{sys.version_info.minor}"


def report_python(hooks: str, is_stale: bool) -> None:
    """Answer --check, or tell the user that Python has changed. Does not return."""
    if "--check" in sys.argv:
        os._exit(1 if is_stale else 0)
    # Some hosts take any failure for a refusal, so the script's status is dropped.
    notice = [f"{hooks}/python-changed.sh", "hook", sys.executable, *sys.argv[1:]]
    os.execv("/bin/sh", ["sh", "-c", '/bin/sh "$@" 2>/dev/null; exit 0', "sh", *notice])


def use_archive(hooks: str, packages: str) -> "BytecodeArchive | None":
    """Start importing from the archive of bytecode, and return it if there is one.

    Its loader is found by path, since a search would first list folders and run packages.
    """
    loader = SourceFileLoader(
        "skill_router.base.bytecode", f"{packages}/skill_router/base/bytecode.py"
    )
    bytecode = type(sys)(loader.name)
    bytecode.__file__ = loader.path
    loader.exec_module(bytecode)
    archive: BytecodeArchive | None = bytecode.use_archive(hooks)
    return archive


def start() -> None:
    hooks = os.path.dirname(os.path.abspath(__file__))
    # -I hides a `pip install --user`, and -S every install, so the package is found from here.
    above = os.path.dirname(hooks)
    packages = above.removesuffix(f"{os.sep}skill_router{os.sep}bundled")
    is_stale = packages != above and is_for_another_python(packages)
    if is_stale or "--check" in sys.argv:
        report_python(hooks, is_stale)
    sys.path.append(packages)
    archive = None if sys.platform == "win32" else use_archive(hooks, packages)
    from skill_router.hook.process import main

    main(sys.argv[1:], archive)


start()
