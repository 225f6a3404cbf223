"""One commit of a repository, read from git's objects.

Nothing is checked out, so no filter, hook or submodule has a chance to run. The user's own git
configuration applies, because their credentials, proxies and `insteadOf` rules live there.
"""

import io
import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from skill_router.base.errors import RouterError
from skill_router.base.program import locate, search_path
from skill_router.base.redact import redact
from skill_router.base.terminal import one_line
from skill_router.remote.net.addresses import Guard, git_settings
from skill_router.tools.add.sources.source import InstallSource, checked
from skill_router.tools.add.sources.tree import MAX_LISTED, Tree, TreeEntry, is_left_out

TIMEOUT_S = 300
MAX_FETCH_BYTES = 500_000_000
_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "gc.auto=0",
    "maintenance.auto=false",
    "fetch.unpackLimit=1",
    "http.lowSpeedLimit=1",
    "http.lowSpeedTime=30",
)
_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "LC_ALL": "C",
}
# Set when we are run from a git hook; they would point git at the user's own repository.
_REPOSITORY_VARIABLES = (
    "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_SHALLOW_FILE",
    "GIT_QUARANTINE_PATH",
)  # fmt: skip


class GitFailed(RouterError):
    pass


class Repository:
    """A scratch bare repository that fetches from one source."""

    def __init__(self, source: InstallSource, scratch: str, guard: Guard | None) -> None:
        """Hold git to the guard's rules, unless the user's `insteadOf` says where to go."""
        self._source = source
        self._folder = scratch
        self._settings = list(_SETTINGS)
        self._git("init", "--bare", "--quiet", "--template=")
        address = source.address
        if guard and self._git("ls-remote", "--get-url", "--", address).strip() == address.encode():
            try:
                self._settings += git_settings(address, guard)
            except RouterError as error:
                raise RouterError(
                    f"{source.location}: was not fetched ({error}). "
                    "If you trust the address, run its add line yourself."
                ) from None

    def head(self) -> str:
        """Return the commit that the source's HEAD names, without fetching it."""
        listing = self._git("ls-remote", "--", self._source.address, "HEAD")
        return listing.decode("ascii", "replace").partition("\t")[0]

    def split_page(self) -> InstallSource:
        """Return the source with its GitHub page path divided into a ref and a folder."""
        listing = self._git("ls-remote", "--heads", "--tags", "--", self._source.address)
        refs = re.findall(r"\trefs/\w+/(.+)", listing.decode("utf-8", "replace"))
        page = self._source.page
        fitting = [ref for ref in refs if f"{page}/".startswith(f"{ref}/")]
        ref = max(fitting, key=len, default=page.partition("/")[0])
        return checked(replace(self._source, ref=ref, within=page[len(ref) + 1 :], page=""))

    def fetch(self, revision: str) -> str:
        """Fetch the commit that `revision` names, and return its full id."""
        fetch = ("fetch", "--quiet", "--no-tags", "--no-recurse-submodules")
        address = self._source.address
        wanted = "FETCH_HEAD"
        try:
            self._git(*fetch, "--depth=1", "--", address, revision)
        except GitFailed as error:
            if re.fullmatch(r"[0-9a-f]{7,64}", revision):
                # Servers send only what a full id names, and some only what a ref names.
                self._git(*fetch, "--", address, "+refs/*:refs/fetched/*")
                wanted = revision
            elif "shallow" in str(error):  # a plain file server
                self._git(*fetch, "--", address, revision)
            else:
                raise
        try:
            return self._git("rev-parse", "--verify", f"{wanted}^{{commit}}").decode().strip()
        except GitFailed:
            raise RouterError(
                f"{self._source.location}: has no commit {revision}. Choose another with --ref."
            ) from None

    def tree(self, commit: str) -> Tree:
        entries: dict[str, TreeEntry] = {}
        objects: dict[str, str] = {}
        for row in self._git("ls-tree", "-r", "-z", "--long", commit).split(b"\0")[:-1]:
            details, _, path = row.decode("utf-8", "surrogateescape").partition("\t")
            mode, kind, object_id, size = details.split()
            if is_left_out(path):
                continue
            objects[path] = object_id
            if kind != "blob":
                entries[path] = TreeEntry("submodule")
            elif mode == "120000":
                entries[path] = TreeEntry("link" if int(size) < 4096 else "special")
            else:
                entries[path] = TreeEntry("file", int(size), mode == "100755")
        if len(entries) > MAX_LISTED:
            raise self._over(f"{MAX_LISTED:,} files")

        def load(paths: Collection[str]) -> list[bytes]:
            if not paths:
                return []
            wanted = "".join(f"{objects[path]}\n" for path in paths)
            output = io.BytesIO(self._git("cat-file", "--batch=%(objectsize)", stdin=wanted))
            blobs = []
            for _ in paths:
                blobs.append(output.read(int(output.readline())))
                output.readline()
            return blobs

        links = [path for path, entry in entries.items() if entry.kind == "link"]
        for path, target in zip(links, load(links), strict=True):
            entries[path] = TreeEntry("link", link=target.decode("utf-8", "replace"))
        return Tree(entries, load)

    def _git(self, *arguments: str, stdin: str = "") -> bytes:
        try:
            command = [locate("git")]
        except FileNotFoundError:
            raise GitFailed(
                "git is not installed. Install it, or add a folder or an archive."
            ) from None
        inherited = {k: v for k, v in os.environ.items() if k not in _REPOSITORY_VARIABLES}
        for setting in self._settings:
            command += ["-c", setting]
        with subprocess.Popen(
            [*command, f"--git-dir={self._folder}", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=self._folder,
            env=inherited | _ENVIRONMENT | {"PATH": search_path()},  # git starts ssh by name
            start_new_session=True,  # with no terminal, ssh cannot ask anything either
        ) as process:
            try:
                output, errors = self._wait(process, stdin.encode())
            except BaseException:
                with suppress(OSError):
                    if sys.platform == "win32":
                        process.kill()
                    else:
                        os.killpg(process.pid, signal.SIGKILL)
                raise
        if process.returncode:
            cause = one_line(redact(self._source.scrub(errors.decode("utf-8", "replace"))), 400)
            raise GitFailed(
                f"{self._source.location}: git could not read it ({cause}). Check the address and "
                "the ref; a private repository needs an ssh key or a git credential helper, and "
                "an archive's address needs its suffix or --sha256."
            )
        return output

    def _wait(self, process: subprocess.Popen[bytes], stdin: bytes) -> tuple[bytes, bytes]:
        deadline = time.monotonic() + TIMEOUT_S
        if stdin:
            return process.communicate(stdin)  # local, and bounded by the sizes in the listing
        while time.monotonic() < deadline:
            with suppress(subprocess.TimeoutExpired):
                return process.communicate(timeout=0.5)
            with suppress(OSError), os.scandir(f"{self._folder}/objects/pack") as packs:
                if sum(pack.stat().st_size for pack in packs) > MAX_FETCH_BYTES:
                    raise self._over(f"{MAX_FETCH_BYTES:,} bytes")
        raise self._over(f"{TIMEOUT_S} s to fetch")

    def _over(self, limit: str) -> RouterError:
        remedy = "Clone it yourself and add the skills' folder."
        return RouterError(f"{self._source.location}: is over the limit of {limit}. {remedy}")
