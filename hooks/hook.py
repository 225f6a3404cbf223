"""The script that hosts run. Exit status 2 would block the prompt, so nothing may escape it."""

import sys

try:
    import os

    # -I hides a `pip install --user`, and -S every install, so the package is found from here.
    above = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    in_wheel = above.endswith(os.path.join("skill_router", "bundled"))
    sys.path.append(os.path.dirname(os.path.dirname(above)) if in_wheel else above)
    from skill_router.hook.process import main
except BaseException:  # a broken or half-removed install
    sys.exit(0)

main(sys.argv[1:])
