"""The command line that a host is given: how it is written, and how it is recognised again."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from skill_router.base import places
from skill_router.base.program import CURRENT, locate
from skill_router.hosts import PROJECT_VARIABLE, host_option
from skill_router.hosts.claude.paths import HOME_IN_SHELL, claude_dir
from skill_router.hosts.host import Host
from skill_router.tools.setup.launcher import LABEL, LAUNCHER, LAUNCHER_WORDS, launched_words

_OURS = re.compile(r"""-X skill-router(\s|$)|(^|[\s/\\'"])skill-router(\.exe)?['"]? hook(\s|$)""")
SHARED_START = f"grep -qs -e '{LABEL} ' "  # hook/plugin_guard.py looks for this too
_PERSONAL_SIGN = f"/skill-router/{LAUNCHER}"  # and hooks/plugin.sh for this
# In a linked worktree, whose .git is a file, the main checkout's local settings apply too.
_UNLESS_LOCAL_IN_MAIN_CHECKOUT = (
    f'read -r g g <"${{{PROJECT_VARIABLE}:-.}}/.git" && '
    f'{SHARED_START}"${{g%/.git/*}}/.claude/settings.local.json" || '
)
# Each line runs the launcher. Failing that, it runs a `skill-router` that is not the project's,
# which the label tells to write the launcher. Failing that too, it only reads its input, or the
# host would see a broken pipe. It always succeeds, since a failure can block a prompt.
# It has no $HOME or $PWD, whose values Gemini CLI pastes in before the shell sees the line.
_PERSONAL_IN_SH = (
    "trap 'exit 0' EXIT; set -- ARGUMENTS; "
    'case "$XDG_DATA_HOME" in /*|?:*) d="$XDG_DATA_HOME";; *) d=~/.local/share;; esac; '
    f'{{ [ -r "$d{_PERSONAL_SIGN}" ] && . "$d{_PERSONAL_SIGN}"; '
    f'p=$(command -v skill-router); d="${{{PROJECT_VARIABLE}:-$(pwd)}}"; '
    '[ "$d" = ~ ] || case $p in "$d"/*) p=;; esac; '
    'for p in ~/.local/bin/skill-router "$p"; do '
    f'case $p in /*) "$p" "$@" {LABEL} && exit;; esac; done; '
    "command -p cat >/dev/null; } 2>/dev/null || true"
)
# It reads the words, since Windows runs no script by default. A cmdlet would have to load a module.
_PERSONAL_IN_POWERSHELL = (
    "& { $h = $env:USERPROFILE; $d = $env:XDG_DATA_HOME; "
    "if ($d -notmatch '^(/|.:)') { $d = $h + '/.local/share' }; "
    f"try {{ $p, $w = [IO.File]::ReadAllLines($d + '/skill-router/{LAUNCHER_WORDS}'); "
    "if ([IO.File]::Exists($w[-1])) { & $p @w ARGUMENTS; return } } catch {}; "
    "$d = (Get-Location).Path; "
    "foreach ($p in Get-Command ($h + '/.local/bin/skill-router'), skill-router -Type Application "
    "-ErrorAction Ignore) { if ($h.StartsWith($d, 5) -or !$p.Source.StartsWith($d, 5)) "
    f"{{ & $p ARGUMENTS {LABEL} ; return }} }}; "
    "$null = [Console]::In.ReadToEnd() } 2>$null; exit 0"
)


def settings_for(host: Host, *, shared: bool = False) -> dict[str, Any]:
    """Return what the host's hook file must hold. A `shared` one can be committed."""
    return host.fit_to_client(registration_for(host, shared=shared), shared)


def registration_for(host: Host, *, shared: bool = False) -> dict[str, Any]:
    """Return the same as the newest client takes it."""
    in_sh = sh_command(host, shared=shared)
    if shared and not runs_powershell(host):
        return host.registration(in_sh)
    in_powershell = _PERSONAL_IN_POWERSHELL.replace("ARGUMENTS", f"hook{host_option(host.name)}")
    is_powershell = runs_powershell(host) and not host.hook_file_is_code
    settings = host.registration(in_powershell if is_powershell else in_sh)
    if host.takes_both_shells:
        for [entry] in settings["hooks"].values():
            entry.update(bash=in_sh, powershell=in_powershell)
    return settings


def sh_command(host: Host, *, shared: bool) -> str:
    """Return the line for `sh`. A team's runs the first installation that it finds.

    It leaves the event to a personal hook, if there is one. With neither, it only reads its input.
    """
    if not shared or runs_powershell(host):
        return _PERSONAL_IN_SH.replace("ARGUMENTS", f"hook{host_option(host.name)}")
    programs = (
        f'"$d/{LAUNCHER}" "$d/{CURRENT}/bin/skill-router" skill-router ~/.local/bin/skill-router'
    )
    of_plugin = f'"{HOME_IN_SHELL}"/plugins/data/skill-router-*/{CURRENT}/bin/skill-router'
    run = f'do "$p" hook{host_option(host.name)} && exit; done'
    other_form = "'^const COMMAND'" if host.hook_file_is_code else "'skill-router hook[ \"]'"
    unless_local = _UNLESS_LOCAL_IN_MAIN_CHECKOUT if host.has_local_file else ""
    # Codex uses the user's shell, and zsh ends at a wildcard that matches nothing: so a subshell.
    return (
        f"{SHARED_START}-e {other_form} {host.personal_hook_files} || {{ "
        f'd="${{XDG_DATA_HOME:-$HOME/.local/share}}/skill-router"; {unless_local}'
        f"{{ for p in {programs}; {run}; (for p in {of_plugin}; {run}); }}; "
        "} 2>/dev/null; cat >/dev/null || true"
    )


def shared_command_finds_a_program() -> bool:
    """Return whether any of the places that a team's line tries holds a program."""
    own = Path(places.program_dir())
    in_environment = f"{CURRENT}/bin/skill-router"
    plugins = Path(claude_dir()).glob(f"plugins/data/skill-router-*/{in_environment}")
    programs = (own / LAUNCHER, own / in_environment, *plugins)
    return any(shutil.which(str(program)) for program in programs) or bool(_installed_program())


def runs_powershell(host: Host) -> bool:
    return sys.platform == "win32" and not host.windows_bash()


def is_ours(command: str) -> bool:
    """Return whether setup wrote the command, or it is a hand-written `skill-router hook`."""
    return bool(_OURS.search(command))


def is_for_powershell(command: str) -> bool:
    return command.startswith("& ")


def words_run_by(command: str) -> list[str]:
    """Return the program that a personal command runs on this machine, with its arguments."""
    if _PERSONAL_SIGN in command:
        return launched_words() or _installed_program()
    if is_for_powershell(command):
        words = re.findall(r"'((?:[^']|'')*)'|(\S+)", command[2:])
        return [quoted.replace("''", "'") or bare for quoted, bare in words]
    try:
        return shlex.split(command)
    except ValueError:
        return []


def is_runnable(command: str) -> bool:
    """Return whether the program and the script that a command runs are still there."""
    words = words_run_by(command)
    if not words or not _is_found(words[0], shutil.which):
        return False
    return all(_is_found(word, os.path.isfile) for word in words if word.endswith("hook.py"))


def _installed_program() -> list[str]:
    """Return the command of the `skill-router` that a line falls back on; empty if none."""
    program = shutil.which(os.path.join(places.home(), ".local", "bin", "skill-router"))
    with suppress(FileNotFoundError):
        return [program or locate("skill-router"), "hook"]
    return []


def _is_found(word: str, find: Callable[[str], object]) -> bool:
    """Try a word as it is and expanded: a dollar sign in a hand-written command is a variable."""
    return bool(find(word) or find(os.path.expanduser(os.path.expandvars(word))))
