"""The script that hosts run. Exit status 2 would block the prompt, so nothing may escape it."""

import sys

try:
    import gc

    gc.disable()  # importing sets it off again and again, and the process is about to end
    import os

    # -I hides a `pip install --user`, and -S every install, so the package is found from here.
    hooks = os.path.dirname(os.path.abspath(__file__))
    above = os.path.dirname(hooks)
    sys.path.append(above.removesuffix(f"{os.sep}skill_router{os.sep}bundled"))
    from skill_router.base.bytecode import use_archive

    use_archive(hooks)
    from skill_router.hook.process import main
except BaseException:  # a broken or half-removed install
    sys.exit(0)

main(sys.argv[1:])
