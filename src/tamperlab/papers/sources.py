"""A paper's files by name, from a folder or an archive. Nothing outside the paper is ever read."""

import os
import posixpath
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from pathlib import Path

from tamperlab.documents.ignoring import Ancestry
from tamperlab.documents.screening import folder_reason, secret_reason
from tamperlab.errors import InputError
from tamperlab.tables import decode

MAX_MEMBERS = 20_000
MAX_FILE_BYTES = 25_000_000
_SECRET_FOLDERS = {folder_reason(".ssh"), folder_reason(".git")}


class Source:
    """Names are relative, with forward slashes. Collects the warnings met on the way."""

    def __init__(
        self, files: Mapping[str, Callable[[], bytes]], outside: Iterable[str] = (), wrapper: str = ""
    ) -> None:
        self.wrapper = wrapper
        """The one folder that an archive held everything in, which the names leave out."""
        self._files = files
        self._outside = set(outside)
        self._texts: dict[str, str] = {}
        self.warnings: dict[str, None] = {}
        self.used: dict[str, None] = {}
        """The files that were read, in order."""

    @cached_property
    def names(self) -> list[str]:
        return sorted(self._files)

    @cached_property
    def _folded(self) -> dict[str, str]:
        return {_fold(name): name for name in self._files}

    def warn(self, message: str) -> None:
        self.warnings[message] = None

    def find(self, paths: Iterable[str]) -> str | None:
        """The first path that exists. Letter case may differ, as it can on the authors' own machines."""
        names = [posixpath.normpath(path) for path in paths]
        exact = next((name for name in names if name in self._files), None)
        return exact or next(filter(None, (self._folded.get(_fold(name)) for name in names)), None)

    def is_outside(self, path: str) -> bool:
        name = posixpath.normpath(path)
        return leaves_folder(name) or name in self._outside or f"{name}.tex" in self._outside

    def secret(self, name: str) -> str | None:
        """Why a file is never sent to a model, going by its name and by that of the file it links to."""
        for path in (name, self._target(name)):
            *folders, file = path.split("/")
            guarded = (reason for reason in map(folder_reason, folders) if reason in _SECRET_FOLDERS)
            if reason := secret_reason(file) or next(guarded, None):
                return reason
        return None

    def _target(self, name: str) -> str:
        return name

    def data(self, name: str) -> bytes:
        self.used[name] = None
        return self._files[name]()

    def honour_ignores(self, main: str) -> None:
        """Start afresh, and read what git ignores as empty, unless it ignores `main` too."""
        self._texts.clear()
        self.used.clear()

    def text(self, name: str) -> str:
        if name not in self._texts:
            data = self.data(name)
            if len(data) > MAX_FILE_BYTES:
                raise InputError(f"{name} is far over the limit of 5 MB of text. Remove it from the paper.")
            self._texts[name] = source_text(data, name)
        return self._texts[name]


def source_text(data: bytes, name: str | None = None) -> str:
    # TeX reads bytes, so a comment in any encoding can sit in a paper that compiles.
    return decode(data, name) or data.decode(errors="replace").replace("\r\n", "\n")


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def leaves_folder(name: str) -> bool:
    return name.startswith(("/", "../")) or name == ".." or name[1:3] in (":/", ":\\")


def is_clutter(name: str) -> bool:
    return any(part.startswith(".") or part in ("__MACOSX", "node_modules") for part in name.split("/"))


class _OnDisk(Source):
    """Also finds what its listing lacks: files behind a linked folder, or all those around a single file."""

    def __init__(self, folder: Path, files: dict[str, Callable[[], bytes]]) -> None:
        self._root, self._listed = folder, files
        self._ancestry: Ancestry | None = None
        super().__init__(files)

    def honour_ignores(self, main: str) -> None:
        super().honour_ignores(main)
        self._ancestry = Ancestry()
        if self._ignored(main):
            self._ancestry = None

    def _ignored(self, name: str) -> str | None:
        if self._ancestry is None:
            return None
        path = self._root / name
        return self._ancestry.reason(path) or self._ancestry.reason(path.resolve())

    def data(self, name: str) -> bytes:
        if reason := self._ignored(name):
            self.warn(f"{name} is left out, since it is {reason}")
            return b""
        return super().data(name)

    def find(self, paths: Iterable[str]) -> str | None:
        names = [posixpath.normpath(path) for path in paths]
        for name in set(names).difference(self._listed):
            # Unlike Path.is_file, this is false for a name that is too long or holds a null.
            if not leaves_folder(name) and os.path.isfile(f"{self._root}/{name}"):  # noqa: PTH113
                if (self._root / name).resolve().is_relative_to(self._root):
                    self._listed[name] = (self._root / name).read_bytes
                else:
                    self._outside.add(name)
        return super().find(names)

    def _target(self, name: str) -> str:
        real = Path(os.path.realpath(self._root / name))
        return real.relative_to(self._root).as_posix() if real.is_relative_to(self._root) else real.name


def open_folder(folder: Path) -> Source:
    root = folder.resolve()
    files: dict[str, Callable[[], bytes]] = {}
    for parent, children, names in os.walk(root):
        children[:] = [child for child in children if not is_clutter(child)]
        for path in (Path(parent, name) for name in names if not is_clutter(name)):
            if path.is_file() and (not path.is_symlink() or path.resolve().is_relative_to(root)):
                files[path.relative_to(root).as_posix()] = path.read_bytes
        if len(files) > MAX_MEMBERS:
            raise InputError(f"it holds over {MAX_MEMBERS:,} files. Give the paper a folder of its own.")
    return _OnDisk(root, files)


def open_around(path: Path, name: str, data: bytes) -> Source:
    """One file's content under `name`. Its folder, which may be as large as Downloads, is never listed."""
    return _OnDisk(path.parent.resolve(), {name: lambda: data})
