"""Where this machine's installation lies, and the files by which a registered hook finds it.

Settings get synced and committed, so they hold no path. The paths are in two files of the
program's folder: a script for the shell, and a list of words for whatever has no shell.
"""

import os
import shlex
import site
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path

from skill_router.base import files, places
from skill_router.base.errors import RouterError
from skill_router.base.program import CURRENT, managed_folder
from skill_router.base.record import Record

# Inside an environment that we build:
PACKAGES = "packages"  # a link to site-packages, whose path holds Python's version
SOURCE = "source"  # what it was built from, so that it can be built again without the clone
LAUNCHER = "launcher"
LAUNCHER_WORDS = "launcher.txt"  # one to a line; hooks/*.js and hooks/plugin.sh read it too
NOTICE_SCRIPT = "python-changed.sh"
# Python ignores -X options that it does not know, so this label works in every shell.
LABEL = "-X skill-router"
# Python then takes UTF-8 without loading a locale, and glibc maps no heap for each thread.
_QUICK_START = "LC_ALL=C MALLOC_ARENA_MAX=1"
_RUN_CLI = "import sys; from skill_router.cli.main import main; sys.exit(main())"


class Installation(Record):
    """Where one copy of the program lies."""

    hook_words: list[str]  # its Python, the options, and hooks/hook.py
    notice_script: str


def this_installation() -> Installation:
    script = Path(places.bundled("hooks", "hook.py"))
    packages = Path(sysconfig.get_path("platlib")).resolve()
    options = ["-I"]
    if script.resolve().is_relative_to(packages) and sys.base_prefix not in site.PREFIXES:
        if folder := managed_folder():
            return installation_in(Path(folder))
        options.append("-S")  # the script lies in the only site-packages, so no search is needed
    words = [Path(sys.executable).as_posix(), *options, *LABEL.split(), script.as_posix()]
    return Installation(words, script.with_name(NOTICE_SCRIPT).as_posix())


def installation_in(folder: Path) -> Installation:
    """Return the one that install.sh or the plugin builds, by paths that outlast an upgrade."""
    current = folder / CURRENT
    script = current / PACKAGES / "skill_router" / "bundled" / "hooks" / "hook.py"
    words = [str(current / "bin" / "python"), "-I", "-S", *LABEL.split(), str(script)]
    return Installation(words, str(current / SOURCE / "hooks" / NOTICE_SCRIPT))


def launcher_script(installation: Installation) -> bytes:
    """Return a `skill-router` program that can still speak when its Python is gone.

    The one that installers write cannot, and also breaks on a path with a quote or a dollar sign.
    A personal registration reads it into its own shell, which saves a process.
    """
    python = shlex.quote(installation.hook_words[0])
    notice = shlex.quote(installation.notice_script)
    return os.fsencode(f"""\
#!/bin/sh
case "$* " in
  hook*' -h '* | hook*' --help '*) ;;
  'hook '*)
    [ -f {notice} ] || return 127 2>/dev/null || exit 127
    shift
    {_QUICK_START} {shlex.join(installation.hook_words)} "$@" 2>/dev/null ||
      /bin/sh {notice} hook {python} "$@" 2>/dev/null
    exit 0
    ;;
esac
/bin/sh {notice} command {python} "$@" || exit
exec {python} -I -c {shlex.quote(_RUN_CLI)} "$@"
""")


def write_launcher(installation: Installation) -> None:
    """Make it the installation that registered hooks run on this machine."""
    folder = Path(places.program_dir())
    words = "".join(f"{word}\n" for word in installation.hook_words)
    files.write_user_file(str(folder / LAUNCHER), launcher_script(installation), 0o755)
    files.write_user_file(str(folder / LAUNCHER_WORDS), os.fsencode(words))


def write_missing_launcher(installation: Installation) -> None:
    """Write it, if that can be done, unless it runs an installation that is still there."""
    words = launched_words()
    if not words or not os.path.isfile(words[0]):
        with suppress(RouterError):
            write_launcher(installation)


def launched_words() -> list[str]:
    """Return the hook's command that the launcher runs; empty if that installation is gone."""
    data = files.read_or_nothing(os.path.join(places.program_dir(), LAUNCHER_WORDS), 1 << 16)
    try:
        words = [os.fsdecode(line) for line in data.splitlines()]
    except UnicodeError:
        return []
    return words if words and os.path.isfile(words[-1]) else []
