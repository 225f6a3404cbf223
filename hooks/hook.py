"""The script that hosts run. Exit status 2 would block the prompt, so nothing may escape it.

With --check, it only exits 1 if this Python cannot run the installation. Python compiles a script
each time, so this one is short, and it leaves `os`, which is slow to import, to the rare cases.
"""

import sys


def is_for_another_python(packages: str) -> bool:
    """Whether site-packages, or our link to it, names a version other than the one running."""
    if packages.endswith("/packages") and sys.platform != "win32":
        import posix

        try:
            packages = posix.readlink(packages)
        except OSError:
            return False
    folder = packages.rpartition("/")[0].rpartition("/")[2].removesuffix("t")  # free-threaded
    return folder.startswith("python3.") and folder != f"python3.{sys.version_info.minor}"


try:
    import gc
    from _frozen_importlib_external import SourceFileLoader

    gc.disable()  # importing sets it off again and again, and the process is about to end
    hooks = __file__.removesuffix("/hook.py")
    if not (hooks.startswith("/") and hooks.endswith("/hooks")):
        import os

        hooks = os.path.dirname(os.path.abspath(__file__)).replace(os.sep, "/")
    # -I hides a `pip install --user`, and -S every install, so the package is found from here.
    above = hooks.rpartition("/")[0]
    packages = above.removesuffix("/skill_router/bundled")
    is_stale = packages != above and is_for_another_python(packages)
    if is_stale or "--check" in sys.argv:
        import os

        if "--check" in sys.argv:
            os._exit(is_stale)
        # Some hosts take any failure for a refusal, so the script's status is dropped.
        notice = [f"{hooks}/python-changed.sh", "hook", sys.executable, *sys.argv[1:]]
        os.execv("/bin/sh", ["sh", "-c", '/bin/sh "$@" 2>/dev/null; exit 0', "sh", *notice])
    sys.path.append(packages)
    # By its path, since a search would list three folders and import two packages first.
    name, path = "skill_router.base.bytecode", f"{packages}/skill_router/base/bytecode.py"
    bytecode = type(sys)(name)
    bytecode.__file__ = path
    SourceFileLoader(name, path).exec_module(bytecode)
    bytecode.use_archive(hooks)
    from skill_router.hook.process import main
except BaseException:  # a broken or half-removed install
    sys.exit(0)

main(sys.argv[1:])
