#!/bin/sh
# Installs skill-router for this user and registers its hooks. See ./install.sh --help.
# The work is in skill_router/tools/setup/installer.py.
self=$0
while [ -L "$self" ]; do
  target=$(readlink "$self")
  case $target in
    /*) self=$target ;;
    *) self=$(dirname -- "$self")/$target ;;
  esac
done
bootstrap=$(dirname -- "$self")/scripts/bootstrap
if [ ! -f "$bootstrap" ]; then
  echo "install.sh: run it from a whole clone of skill-router; $bootstrap is missing." >&2
  exit 1
fi

/bin/sh "$bootstrap" installer "$@"
status=$?
[ "$status" -eq 127 ] || exit "$status"
echo 'Then run install.sh again. If you have one elsewhere: PYTHON=/path/to/python3 ./install.sh' >&2
exit 1
