"""Reading a git repository's history without running anything that the repository names.

Only commands that read stored objects are used. None looks at the index or the working files, so no hook,
filter, diff driver or file monitor starts, and a partial clone may not fetch.
"""

import os
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from tamperlab.errors import InputError

_SECONDS = 60
_OPTIONS = ("--no-pager", "-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}")
_SETTINGS = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none", "GIT_OPTIONAL_LOCKS": "0"}


class Stored(NamedTuple):
    mode: str
    hash: str
    size: int


def repository_of(folder: Path) -> Path | None:
    return next((top for top in (folder, *folder.parents) if os.path.lexists(top / ".git")), None)


def _git(top: Path, *arguments: str, given: bytes = b"", cure: str = "") -> bytes:
    # Inside a hook, variables such as GIT_DIR would lead to another repository.
    kept = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k.startswith("GIT_CONFIG")}
    command = ["git", "-C", str(top), *_OPTIONS, *arguments]
    try:
        done = subprocess.run(
            command, input=given, capture_output=True, env=kept | _SETTINGS, timeout=_SECONDS
        )
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise InputError(f"git could not be run ({error}). Check that it is installed.") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise InputError(
            f"{top}: {cure or 'git cannot read the history.'}" + (f" Git says: {said}" if said else "")
        )
    return done.stdout


def exclude_files(top: Path) -> list[Path]:
    """The repository's own list of ignored names, and then the user's."""
    own = top / ".git/info/exclude"
    users = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git/ignore")
    with suppress(InputError):
        own = top / os.fsdecode(_git(top, "rev-parse", "--git-path", "info/exclude")).strip()
        users = top / os.fsdecode(_git(top, "config", "--path", "core.excludesFile")).strip()
    return [file for file in (own, users) if os.path.isfile(file)]  # noqa: PTH113


def merge_base(top: Path, ref: str) -> str:
    cure = f"{ref!r} names no commit. Check its spelling, or fetch it first."
    commit = _git(top, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}", cure=cure)
    cure = f"{ref!r} shares no history with this branch. If the clone is shallow, fetch all of its history."
    return _git(top, "merge-base", commit.decode().strip(), "HEAD", cure=cure).decode().strip()


def stored_files(top: Path, commit: str) -> dict[str, Stored]:
    files = {}
    for entry in _git(top, "ls-tree", "-r", "-l", "-z", commit).split(b"\0")[:-1]:
        facts, _, name = os.fsdecode(entry).partition("\t")
        mode, _, digest, size = facts.split()
        files[name] = Stored(mode, digest, int(size) if size.isdigit() else 0)
    return files


def contents(top: Path, hashes: Sequence[str]) -> dict[str, bytes]:
    stream = BytesIO(_git(top, "cat-file", "--batch", given="".join(f"{one}\n" for one in hashes).encode()))
    found = {}
    for digest in hashes:
        size = stream.readline().split()[-1]
        if not size.isdigit():
            raise InputError(f"{top}: this clone lacks the old files. Clone it again without --filter.")
        found[digest] = stream.read(int(size) + 1)[:-1]
    return found
