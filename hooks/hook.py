"""The script that hosts run. Exit status 2 would block the prompt, so nothing may escape it.

With --check, it only exits 1 if this Python cannot run the installation.
"""

import sys


def is_for_another_python(packages: str) -> bool:
    """Whether site-packages, or our link to it, names a version other than the one running."""
    if packages.endswith("/packages") and os.path.islink(packages):
        packages = os.readlink(packages)
    folder = os.path.basename(os.path.dirname(packages)).removesuffix("t")  # free-threaded
    return folder.startswith("python3.") and folder != f"python3.{sys.version_info.minor}"


try:
    import gc

    gc.disable()  # importing sets it off again and again, and the process is about to end
    import os

    # -I hides a `pip install --user`, and -S every install, so the package is found from here.
    hooks = os.path.dirname(os.path.abspath(__file__))
    above = os.path.dirname(hooks)
    packages = above.removesuffix(f"{os.sep}skill_router{os.sep}bundled")
    is_stale = packages != above and is_for_another_python(packages)
    if "--check" in sys.argv:
        os._exit(1 if is_stale else 0)
    if is_stale:
        # Some hosts take any failure for a refusal, so the script's status is dropped.
        notice = [os.path.join(hooks, "python-changed.sh"), "hook", sys.executable, *sys.argv[1:]]
        os.execv("/bin/sh", ["sh", "-c", '/bin/sh "$@" 2>/dev/null; exit 0', "sh", *notice])
    sys.path.append(packages)
    from skill_router.base.bytecode import use_archive

    use_archive(hooks)
    from skill_router.hook.process import main
except BaseException:  # a broken or half-removed install
    sys.exit(0)

main(sys.argv[1:])
