"""A project's files: those that would be sent, and those that would not, each with its reason."""

import os
import stat
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tamperlab.documents.document import Document
from tamperlab.documents.ignoring import Ancestry, Rules, entering, ignored_by
from tamperlab.documents.screening import HEAD_BYTES, content_reason, folder_reason, name_reason, screened
from tamperlab.errors import InputError

MAX_ENTRIES = 200_000
MAX_READ_FILES = 5_000
MAX_READ_BYTES = 100_000_000
OURS = "written by tamperlab"
_CURE = "Name only the folders that hold the experiment."
_LEAVES = "a link that leaves the folder"


class ProjectFile(NamedTuple):
    name: str
    """From the project's root, with forward slashes. It says nothing of the user's machine."""
    size: int
    location: str
    """The absolute path."""


class Skipped(NamedTuple):
    name: str
    """A folder's ends in a slash, and stands for all that it holds."""
    reason: str


@dataclass(frozen=True)
class Project:
    root: Path
    """The deepest folder that holds all of `given`."""
    given: list[Path]
    files: list[ProjectFile] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)

    def read(self, names: Iterable[str] | None = None) -> tuple[dict[str, Document], list[Skipped]]:
        """The masked text of the listed files, or of those in `names`, and any that prove unreadable."""
        wanted = None if names is None else set(names)
        files = [file for file in self.files if wanted is None or file.name in wanted]
        check_amount([file.size for file in files])
        documents, unread = {}, []
        for file in files:
            try:
                documents[file.name] = screened(file.name, Path(file.location).read_bytes())
            except InputError as error:
                unread.append(Skipped(file.name, str(error)))
            except OSError as error:
                unread.append(Skipped(file.name, _unreadable(error)))
        return documents, unread


def check_amount(sizes: Sequence[int]) -> None:
    if len(sizes) > MAX_READ_FILES or sum(sizes) > MAX_READ_BYTES:
        raise InputError(
            f"{len(sizes):,} files of {sum(sizes) / 10**6:,.0f} MB are over the limit of "
            f"{MAX_READ_FILES:,} files or {MAX_READ_BYTES // 10**6} MB. {_CURE}"
        )


def list_project(paths: Sequence[str | Path], *, within: Path | None = None) -> Project:
    """List files and folders in name order, each once. Any that lies outside `within` is refused."""
    if not paths:
        raise InputError("No file or folder was given.")
    given = list(dict.fromkeys(_located(path, within, alone=len(paths) == 1) for path in paths))
    folders = [path for path in given if path.is_dir() and not path.is_symlink()]
    root = Path(os.path.commonpath([path if path in folders else path.parent for path in given]))
    walk, ancestry = _Walk(root), Ancestry()
    for folder in folders:
        rules, reason = ancestry.inside(folder)
        if reason := reason or _secret_folder(folder):
            walk.skip(f"{folder.as_posix()}/", reason)
        else:
            walk.folder(folder, rules)
    for path in set(given).difference(folders):
        reason = _LEAVES if path.is_symlink() else ancestry.reason(path) or _secret_folder(path.parent)
        walk.file(path.as_posix(), reason, named=True)
    skipped = [Skipped(name, reason) for name, reason in walk.skipped.items() if name not in walk.files]
    return Project(root, given, sorted(walk.files.values()), sorted(skipped))


def _located(path: str | Path, within: Path | None, alone: bool) -> Path:
    """The real path. A link that a shell's `*` may have named stays a link, if it leaves its folder."""
    spelt = Path(path).expanduser()
    real = Path(os.path.realpath(spelt))
    if within and not real.is_relative_to(within.resolve()):
        raise InputError(f"{path} is outside {within}, the only folder that may be read.")
    if not os.path.lexists(spelt):
        raise InputError(f"{path}: no such file or folder.")
    if spelt.is_symlink() and not (alone and real.is_dir()):
        folder = spelt.parent.resolve()
        if not real.is_relative_to(folder) or name_reason(spelt.name, 1, named=True):
            return folder / spelt.name
    return real


def _secret_folder(folder: Path) -> str | None:
    reasons = (folder_reason(part) for part in folder.parts if part.startswith("."))
    return next((one for one in reasons if one in ("may hold credentials", "version control")), None)


def _unreadable(error: OSError) -> str:
    return f"cannot be read ({error.strerror})"


class _Walk:
    def __init__(self, root: Path) -> None:
        self._prefix = len(root.as_posix().rstrip("/")) + 1
        self._root = root
        self._entries = 0
        self.files: dict[str, ProjectFile] = {}
        self.skipped: dict[str, str] = {}

    def _name(self, path: str) -> str:
        return os.fsencode(path[self._prefix :]).decode(errors="backslashreplace") or "./"

    def skip(self, path: str, reason: str) -> None:
        self.skipped[self._name(path)] = reason

    def folder(self, top: Path, rules: Rules) -> None:
        """No file is opened until all are counted, so that too many are refused quickly."""
        waiting, files = [(top, rules)], []
        while waiting:
            folder, rules = waiting.pop()
            prefix = folder.as_posix().rstrip("/")
            entries = self._scan(folder)
            if folder != self._root and any(entry.name in ("pyvenv.cfg", "conda-meta") for entry in entries):
                self.skip(f"{prefix}/", "installed packages")
                continue
            for entry in entries:
                path = f"{prefix}/{entry.name}"
                if entry.is_symlink():
                    is_inside = Path(os.path.realpath(path)).is_relative_to(top)
                    self.skip(path, "a link to something that is listed itself" if is_inside else _LEAVES)
                elif not entry.is_dir():
                    files.append((path, rules))
                elif reason := folder_reason(entry.name) or ignored_by(rules, path, is_folder=True):
                    self.skip(f"{path}/", reason)
                else:
                    waiting.append((Path(path), entering(Path(path), rules)))
        for path, rules in files:
            self.file(path, ignored_by(rules, path, is_folder=False))

    def _scan(self, folder: Path) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(folder) as scan:
                entries = list(islice(scan, MAX_ENTRIES + 1))
        except OSError as error:
            self.skip(f"{folder.as_posix()}/", _unreadable(error))
            return []
        self._entries += len(entries)
        if self._entries > MAX_ENTRIES:
            raise InputError(f"The project is over the limit of {MAX_ENTRIES:,} files and folders. {_CURE}")
        return entries

    def file(self, path: str, reason: str | None, named: bool = False) -> None:
        if reason:
            return self.skip(path, reason)
        try:
            status = os.lstat(path)
            reason = name_reason(f"{self._root.name}/{path[self._prefix :]}", status.st_size, named=named)
            if not stat.S_ISREG(status.st_mode):
                reason = "not an ordinary file"
            elif not reason:
                with open(path, "rb", buffering=0) as file:  # noqa: PTH123
                    reason = content_reason(path, file.read(HEAD_BYTES))
        except OSError as error:
            reason = _unreadable(error)
        if reason:
            return self.skip(path, reason)
        name = self._name(path)
        self.files[name] = ProjectFile(name, status.st_size, path)
        return None
