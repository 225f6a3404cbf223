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

printf '%s\n' >&2 \
  "install.sh: skill-router needs Python 3.11 or newer, and ${PYTHON:+PYTHON=}${PYTHON:-what is on the PATH} is not that." \
  "Get one, then run this again:" \
  "  macOS            brew install python@3.13" \
  "  Debian, Ubuntu   sudo apt install python3 python3-venv" \
  "  anywhere         uv python install 3.13" \
  "If you have one elsewhere: PYTHON=/path/to/python3 ./install.sh"
exit 1
