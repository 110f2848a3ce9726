"""A paper's files by name, from a folder or an archive. Nothing outside the paper is ever read."""

import os
import posixpath
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from pathlib import Path

from charset_normalizer import from_bytes

from tamperlab.errors import InputError

MAX_MEMBERS = 20_000
MAX_FILE_BYTES = 25_000_000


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

    def data(self, name: str) -> bytes:
        return self._files[name]()

    def text(self, name: str) -> str:
        if name not in self._texts:
            data = self.data(name)
            if len(data) > MAX_FILE_BYTES:
                raise InputError(f"{name} is far over the limit of 5 MB of text. Remove it from the paper.")
            self._texts[name] = decode(data).replace("\r\n", "\n").replace("\r", "\n")
        return self._texts[name]


def decode(data: bytes) -> str:
    # Latin-1 takes any byte, so one stray byte in a comment does not cost a whole paper.
    encodings = ["utf_8", "utf_16", "cp1252", "latin_1"]
    found = from_bytes(data, 1, 1, float("inf"), cp_isolation=encodings, preemptive_behaviour=False)
    return str(found.best() or "")


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def leaves_folder(name: str) -> bool:
    return name.startswith(("/", "../")) or name == ".." or name[1:3] in (":/", ":\\")


def is_clutter(name: str) -> bool:
    return any(part.startswith(".") or part in ("__MACOSX", "node_modules") for part in name.split("/"))


def open_folder(folder: Path) -> Source:
    root = folder.resolve()
    files: dict[str, Callable[[], bytes]] = {}
    outside: list[str] = []
    for parent, children, names in os.walk(root):
        children[:] = [child for child in children if not is_clutter(child)]
        for path in (Path(parent, name) for name in names if not is_clutter(name)):
            name = path.relative_to(root).as_posix()
            if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(root):
                outside.append(name)
            elif path.is_file():
                files[name] = path.read_bytes
        if len(files) > MAX_MEMBERS:
            raise InputError(f"it holds over {MAX_MEMBERS:,} files. Give the paper a folder of its own.")
    return Source(files, outside)


class _Neighbours(Source):
    """The files around one file, looked up when asked for, since its folder may be as large as Downloads."""

    def __init__(self, folder: Path, name: str, data: bytes) -> None:
        self._known: dict[str, Callable[[], bytes]] = {name: lambda: data}
        self._root = folder.resolve()
        super().__init__(self._known)

    def find(self, paths: Iterable[str]) -> str | None:
        for name in map(posixpath.normpath, paths):
            # Unlike Path.is_file, this is false for a name that is too long or holds a null.
            if not leaves_folder(name) and os.path.isfile(self._root / name):  # noqa: PTH113
                if not (self._root / name).resolve().is_relative_to(self._root):
                    self._outside.add(name)
                    continue
                self._known.setdefault(name, (self._root / name).read_bytes)
                return name
        return None


def open_around(path: Path, name: str, data: bytes) -> Source:
    """One file's content under `name`, with the files that it may include from its folder."""
    return _Neighbours(path.parent, name, data)
