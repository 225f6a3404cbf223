"""What install.sh does once it has found a Python."""

import json
import os
import shlex
import shutil
import subprocess
from argparse import REMAINDER, ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path

from skill_router.base import places
from skill_router.base.errors import RouterError
from skill_router.base.locks import Lock
from skill_router.base.program import CURRENT
from skill_router.core.settings import CHOICES, PREFIX
from skill_router.hosts import DEFAULT_HOST, HOST_NAMES, host_option, load_host
from skill_router.tools.output import Styled, say, warn
from skill_router.tools.setup import environment, own_files
from skill_router.tools.setup.entries import registrations
from skill_router.tools.setup.receipts import read_receipts
from skill_router.tools.setup.register import check_registrable, unregister

_LOCK_WAIT_S = 900.0
_STARTER_PROMPT = "build a customer portal"


def main(source: Path, argv: list[str]) -> int:
    parser = _parser()
    args = parser.parse_args(argv)
    if args.uninstall and len(argv) > 1:
        parser.error("--uninstall takes nothing else")
    try:
        if args.repair:
            return _repair(source, Path(os.path.abspath(args.repair)))
        return _uninstall() if args.uninstall else _install(source, args, argv)
    except KeyboardInterrupt:
        return 130
    except RouterError as error:
        warn(Styled("install.sh: ", "red"), str(error))
    except OSError as error:
        warn(Styled("install.sh: ", "red"), f"{error}. Check its permissions and the disk space.")
    return 1


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="./install.sh",
        description="Install or upgrade skill-router and register its hooks. "
        "PYTHON chooses the interpreter.",
    )
    parser.add_argument("--uninstall", action="store_true", help="undo it all")
    parser.add_argument(
        "--repair",
        nargs="?",
        const=places.program_dir(),
        metavar="FOLDER",
        help="only build the program again, as after a change of Python",
    )
    parser.add_argument("--host", choices=HOST_NAMES, default=DEFAULT_HOST, help="as for setup")
    parser.add_argument("--project", action="store_true", help="as for setup")
    parser.add_argument("--local", action="store_true", help="as for setup")
    parser.add_argument("--commands", action=BooleanOptionalAction, help="as for setup")
    parser.add_argument("--llm", choices=CHOICES["llm_mode"], help="as for setup")
    parser.add_argument("--provider", choices=CHOICES["provider"], help="as for setup")
    parser.add_argument("--lean", action=BooleanOptionalAction, help="as for setup")
    parser.add_argument("add", nargs="?", choices=["add"], help="then run skill-router add")
    parser.add_argument("rest", nargs=REMAINDER, metavar="SOURCE", help="and its options")
    return parser


def _install(source: Path, args: Namespace, argv: list[str]) -> int:
    host = load_host(args.host)
    folder = Path(places.program_dir())
    if not (args.project or args.local):
        check_registrable(host, host.hook_files(os.getcwd())[0])
    folder.mkdir(parents=True, exist_ok=True)
    _build(source, folder)
    program = environment.launcher(folder)
    _link(program)
    options = argv[: argv.index("add")] if args.add else argv
    status = subprocess.call([program, "setup", "--host", host.name, *options])
    if status == 0 and args.add:
        status = subprocess.call([program, "add", *args.rest])
    if status == 0 and "--json" not in args.rest:
        _show_dry_run(program, host.name)
    return status


def _show_dry_run(program: Path, host: str) -> None:
    """Route a prompt that shows dependencies, if the library has any."""
    variables = {**os.environ, f"{PREFIX}LLM_MODE": "off"}  # installing sends nothing anywhere
    where = host_option(host).split()
    done = subprocess.run(
        [program, "list", "--json", *where], stdout=subprocess.PIPE, env=variables
    )
    listing = json.loads(done.stdout) if done.returncode == 0 else {}
    if listing.get("skills"):
        skill = max(listing["skills"], key=lambda row: len(row["depends_on"]))
        triggers = [task["triggers"][0] for task in listing["tasks"] if task["triggers"]]
        prompt = triggers[0] if triggers else f"use the {skill['name']} skill"
        words = ["route", prompt, *where]
        say("\nA dry run on your skills:")
    else:
        words = ["route", _STARTER_PROMPT, "--starter"]
        say("\nA dry run on the starter library:")
    say(Styled(f"$ skill-router {shlex.join(words)}", "bold"))
    subprocess.run([program, *words], env=variables)
    if not listing.get("skills"):
        command = f"skill-router add starter{host_option(host)}"
        say(f"\nNo skills are installed yet. To get some: {command}")


def _repair(source: Path, folder: Path) -> int:
    if not (folder / CURRENT).is_symlink():
        raise RouterError(f"{folder} holds no installation to repair. Run ./install.sh instead.")
    _build(source, folder)
    say("skill-router routes again from your next prompt.")
    return 0


def _build(source: Path, folder: Path) -> None:
    with Lock(str(folder / "lock"), _LOCK_WAIT_S) as lock:
        if lock.busy:
            raise RouterError(f"another install is running in {folder}. Wait for it to end.")
        if environment.is_up_to_date(source, folder):
            say(f"Already up to date in {folder}")
        else:
            say(f"Installing into {folder} …")
            environment.build(source, folder)


def _link_path() -> Path:
    return Path(places.home(), ".local", "bin", "skill-router")


def _is_our_link(link: Path) -> bool:
    ending = environment.launcher(Path("skill-router")).parts
    return link.is_symlink() and link.readlink().parts[-len(ending) :] == ending


def _link(program: Path) -> None:
    link = _link_path()
    if link.exists() and not _is_our_link(link):
        warn(f"{link} belongs to something else and was left alone. The command is {program}")
        return
    link.parent.mkdir(parents=True, exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(program)
    say(f"Command: {link}")
    if str(link.parent) not in map(os.path.normpath, os.get_exec_path()):
        say('To run it by name, add to your shell profile: export PATH="$HOME/.local/bin:$PATH"')


def _unregister_everywhere() -> None:
    registered = {path: receipt.host for path, receipt in read_receipts().items()}
    for host in map(load_host, HOST_NAMES):
        teams = set()
        for entry in registrations(host, places.project_root(os.getcwd())):
            if entry.is_shared and entry.path not in registered:
                teams.add(entry.path)
            elif not entry.from_plugin:
                registered[entry.path] = host.name
        for path in teams:
            say(f"Left the team's hooks in {path}. They do nothing for one who has no install.")
        if host.command_folder():
            own_files.remove_commands(host.command_folder())
    own_files.remove_mod()
    for path, name in registered.items():
        if report := unregister(load_host(name), path):
            say(report)


def _uninstall() -> int:
    _unregister_everywhere()
    folders = [Path(places.program_dir()), Path(places.cache_dir()), Path(places.state_dir())]
    link = _link_path()
    if _is_our_link(link):
        # XDG_DATA_HOME may have changed since the install.
        folders.append(link.parent / link.readlink().parents[2])
        link.unlink()
        say(f"Removed {link}")
    config = Path(places.config_file())
    for folder in dict.fromkeys(folders):
        if config.exists() and folder.resolve() == config.parent.resolve():
            # Two XDG variables name one place.
            for path in folder.iterdir():
                if path.name != config.name:
                    _remove(path)
            say(f"Emptied {folder}, but for {config.name}")
        elif folder.is_symlink() or folder.is_dir():
            _remove(folder)
            say(f"Removed {folder}")
    say("skill-router is uninstalled. Your skills, manifests and config.yaml were not touched.")
    if any(entry.from_plugin for entry in registrations(load_host(), os.getcwd())):
        say("The plugin still routes. To remove it too: claude plugin uninstall skill-router")
    return 0


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink()
