"""The command line that a host is given: how it is written, and how it is recognised again."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import site
import sys
import sysconfig
from pathlib import Path
from typing import Any

from skill_router.base import places
from skill_router.base.program import CURRENT, managed_folder
from skill_router.base.record import Record
from skill_router.hosts import PROJECT_VARIABLE, host_option
from skill_router.hosts.claude.paths import HOME_IN_SHELL, claude_dir
from skill_router.hosts.host import Host

# Inside an environment that we build:
PACKAGES = "packages"  # a link to site-packages, whose path holds Python's version
SOURCE = "source"  # what it was built from, so that it can be built again without the clone
LAUNCHER = "launcher"  # in the program's folder: runs the installation that last ran `setup`
_NOTICE_SCRIPT = "python-changed.sh"
# Python ignores -X options that it does not know, so this label works in every shell.
_LABEL = ("-X", "skill-router")
_OURS = re.compile(r"""-X skill-router(\s|$)|(^|[\s/\\'"])skill-router(\.exe)?['"]? hook(\s|$)""")
_SHARED_START = "grep -qs -e '-X skill-router ' "  # hook/plugin_guard.py looks for this too
# In a linked worktree, whose .git is a file, the main checkout's local settings apply too.
_UNLESS_LOCAL_IN_MAIN_CHECKOUT = (
    f'read -r g g <"${{{PROJECT_VARIABLE}:-.}}/.git" && '
    f'{_SHARED_START}"${{g%/.git/*}}/.claude/settings.local.json" || '
)
_RUN_CLI = "import sys; from skill_router.cli.main import main; sys.exit(main())"


class Installation(Record):
    """Where one copy of the program lies."""

    python: str
    script: str  # hooks/hook.py
    notice_script: str
    is_self_contained: bool  # the script lies in the only site-packages

    @property
    def hook_words(self) -> list[str]:
        # -S saves the search for site-packages.
        flags = ["-I", "-S"] if self.is_self_contained else ["-I"]
        return [self.python, *flags, *_LABEL, self.script]

    def notice_words(self, mode: str) -> list[str]:
        return ["sh", self.notice_script, mode, self.python]


def this_installation() -> Installation:
    script = Path(places.bundled("hooks", "hook.py"))
    packages = Path(sysconfig.get_path("platlib")).resolve()
    is_self_contained = (
        script.resolve().is_relative_to(packages) and sys.base_prefix not in site.PREFIXES
    )
    if is_self_contained and (folder := managed_folder()):
        return installation_in(Path(folder))
    return Installation(
        python=Path(sys.executable).as_posix(),
        script=script.as_posix(),
        notice_script=script.with_name(_NOTICE_SCRIPT).as_posix(),
        is_self_contained=is_self_contained,
    )


def installation_in(folder: Path) -> Installation:
    """Return the one that install.sh or the plugin builds, by paths that outlast an upgrade."""
    current = folder / CURRENT
    return Installation(
        python=str(current / "bin" / "python"),
        script=str(current / PACKAGES / "skill_router" / "bundled" / "hooks" / "hook.py"),
        notice_script=str(current / SOURCE / "hooks" / _NOTICE_SCRIPT),
        is_self_contained=True,
    )


def settings_for(host: Host, *, shared: bool = False) -> dict[str, Any]:
    """Return what the host's hook file must hold. A `shared` one can be committed."""
    command = shared_command(host) if shared and can_share(host) else personal_command(host)
    settings = host.registration(command)
    return host.fit_to_client(settings, shared)


def hook_words(host: Host, *, shared: bool = False) -> list[str]:
    """Return the command for a host that runs it with no shell."""
    if shared and can_share(host):
        return ["sh", "-c", shared_command(host)]
    return this_installation().hook_words + host_option(host.name).split()


def personal_command(host: Host) -> str:
    """Return the line that runs this installation. It always succeeds: failure can block a host."""
    words = hook_words(host)
    if _runs_powershell(host):
        return f"& {' '.join(map(_quote_powershell, words))} 2>$null; exit 0"
    notice = this_installation().notice_words("hook") + host_option(host.name).split()
    return f"{_join(words)} 2>/dev/null || {_join(notice)} 2>/dev/null || true"


def shared_command(host: Host) -> str:
    """Return a line with nobody's paths, which runs the first installation that it finds.

    It leaves the event to a personal hook, if there is one. With neither, it only reads its input,
    or the host would see a broken pipe.
    """
    programs = (
        f'"$d/{LAUNCHER}" "$d/{CURRENT}/bin/skill-router" skill-router ~/.local/bin/skill-router '
        f'"$c"/plugins/data/skill-router-*/{CURRENT}/bin/skill-router'
    )
    other_form = "'^const COMMAND'" if host.hook_file_is_code else "'skill-router hook[ \"]'"
    unless_local = _UNLESS_LOCAL_IN_MAIN_CHECKOUT if host.has_local_file else ""
    return (
        f"{_SHARED_START}-e {other_form} {host.personal_hook_files} || {{ "
        'd="${XDG_DATA_HOME:-$HOME/.local/share}/skill-router" '
        f'c="{HOME_IN_SHELL}"; {unless_local}'
        f'for p in {programs}; do "$p" hook{host_option(host.name)} && exit; done; '
        "} 2>/dev/null; cat >/dev/null || true"
    )


def shared_command_finds_a_program() -> bool:
    """Return whether any of the places that `shared_command` tries holds a program."""
    own, in_environment = Path(places.program_dir()), f"{CURRENT}/bin/skill-router"
    plugins = Path(claude_dir()).glob(f"plugins/data/skill-router-*/{in_environment}")
    linked = Path(places.home(), ".local", "bin", "skill-router")
    programs = (own / LAUNCHER, own / in_environment, "skill-router", linked, *plugins)
    return any(shutil.which(str(program)) for program in programs)


def launcher_script(installation: Installation) -> bytes:
    """Return a `skill-router` program that can still speak when its Python is gone.

    The one that installers write cannot, and also breaks on a path with a quote or a dollar sign.
    """
    hook, python = shlex.join(installation.hook_words), shlex.quote(installation.python)
    in_hook, in_command = (shlex.join(installation.notice_words(m)) for m in ("hook", "command"))
    return os.fsencode(f"""\
#!/bin/sh
case "$* " in
  hook*' -h '* | hook*' --help '*) ;;
  'hook '*)
    [ -f {shlex.quote(installation.notice_script)} ] || exit 127
    shift
    {hook} "$@" 2>/dev/null || {in_hook} "$@" 2>/dev/null
    exit 0
    ;;
esac
{in_command} "$@" || exit
exec {python} -I -c {shlex.quote(_RUN_CLI)} "$@"
""")


def can_share(host: Host) -> bool:
    """The shared command needs a POSIX shell."""
    return not _runs_powershell(host)


def is_ours(command: object) -> bool:
    """A hand-written `skill-router hook` is ours too."""
    return isinstance(command, str) and bool(_OURS.search(command))


def is_shared(command: str) -> bool:
    return command.startswith(_SHARED_START)


def is_runnable(command: str) -> bool:
    """Return whether the program and the script that a command names are still there."""
    words = _split(command)
    if not words or not any(map(shutil.which, _readings(words[0]))):
        return False
    scripts = [word for word in words if word.endswith("hook.py")]
    return all(any(map(os.path.isfile, _readings(script))) for script in scripts)


def notice_words_for(command: str) -> list[str]:
    """Return what asks whether a personal command's Python has changed; empty if nothing can."""
    words = _split(command)
    scripts = [word for word in words if word.endswith(_NOTICE_SCRIPT) and os.path.isfile(word)]
    return ["sh", scripts[0], "command", words[0]] if scripts else []


def line_of(words: list[str]) -> str:
    """Return the shell's form of what `hook_words` gave."""
    return words[2] if words[:2] == ["sh", "-c"] and len(words) == 3 else _join(words)


def quote(word: str) -> str:
    """Hosts fill in $NAME before the shell sees any quotes, so a name never follows the sign."""
    return shlex.quote(word).replace("$", "$''")


def _join(words: list[str]) -> str:
    return " ".join(map(quote, words))


def _split(command: str) -> list[str]:
    try:
        return shlex.split(command.removeprefix("& "))
    except ValueError:
        return []


def _readings(word: str) -> tuple[str, str]:
    """Setup quotes a dollar sign that is part of a name; a hand-written one is a variable."""
    return word, os.path.expanduser(os.path.expandvars(word))


def _runs_powershell(host: Host) -> bool:
    return sys.platform == "win32" and not host.windows_bash()


def _quote_powershell(word: str) -> str:
    return word if re.fullmatch(r"[\w-]+", word) else "'" + word.replace("'", "''") + "'"
