"""Reading tar, zip and gzip files in memory. Their kind is told from their content."""

import bz2
import gzip
import io
import lzma
import posixpath
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple, cast

from tamperlab.errors import InputError
from tamperlab.papers.sources import MAX_MEMBERS, Source, is_clutter, leaves_folder

MAX_UNPACKED_BYTES = 500_000_000
_COMPRESSIONS: dict[bytes, Callable[..., object]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh9": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError)
_MEDIA = (".png", ".jpg", ".jpeg", ".gif", ".eps", ".svg", ".mp4", ".ttf", ".otf", ".bib", ".bst")


class _Member(NamedTuple):
    name: str
    size: int
    read: Callable[[], bytes]
    link: str | None = None


def unpack(path: Path) -> Source | bytes:
    """The files of an archive, or else the content of a single file, decompressed if need be."""
    try:
        with path.open("rb") as file:
            start = file.read(8)
        if start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            return _source(_zip_members(path))
        opener = next((call for magic, call in _COMPRESSIONS.items() if start.startswith(magic)), open)
        with cast(IO[bytes], opener(path, "rb")) as stream:
            data = stream.read(MAX_UNPACKED_BYTES + 1)
        _check_size(len(data))
        return _source(_tar_members(data)) if _is_tar(data) else data
    except PermissionError:
        raise
    except (*_DAMAGE, RuntimeError, IndexError) as error:
        raise InputError(f"the archive cannot be read ({error}). Download or pack it again.") from None


def _is_tar(data: bytes) -> bool:
    try:
        tarfile.TarInfo.frombuf(data[: tarfile.BLOCKSIZE], "utf-8", "replace")
    except tarfile.HeaderError:
        return False
    return True


def _check_size(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            "it is over the limit of 500 MB unpacked. Pack the paper without its figures and data."
        )


def _check_count(count: int) -> None:
    if count > MAX_MEMBERS:
        raise InputError(f"the archive is over the limit of {MAX_MEMBERS:,} members. Pack only the paper.")


def _zip_members(path: Path) -> Iterator[_Member]:
    with zipfile.ZipFile(path) as archive:
        entries = archive.infolist()
        _check_count(len(entries))
        _check_size(sum(entry.file_size for entry in entries))

        def read(entry: zipfile.ZipInfo) -> bytes:
            with archive.open(entry) as member:
                return member.read(entry.file_size + 1)

        for entry in entries:
            link = read(entry).decode(errors="replace") if stat.S_ISLNK(entry.external_attr >> 16) else None
            if not entry.filename.endswith(("/", "\\")):
                yield _Member(entry.filename, entry.file_size, partial(read, entry), link)


def _tar_members(data: bytes) -> Iterator[_Member]:
    with tarfile.open(fileobj=io.BytesIO(data), mode="r:", errors="replace") as archive:

        def read(entry: tarfile.TarInfo) -> bytes:
            return cast(IO[bytes], archive.extractfile(entry)).read()

        for count, entry in enumerate(archive, 1):
            _check_count(count)
            if entry.isfile() or entry.issym():
                yield _Member(entry.name, entry.size, partial(read, entry), entry.linkname or None)
            elif entry.islnk():
                # A hard link names its target from the top of the archive.
                up = "../" * posixpath.normpath(entry.name).count("/")
                yield _Member(entry.name, 0, bytes, posixpath.join(up, entry.linkname))


def _source(members: Iterator[_Member]) -> Source:
    files: dict[str, bytes] = {}
    links: dict[str, str] = {}
    refused: list[str] = []
    size = 0
    for member in members:
        _check_size(size := size + member.size)
        name = posixpath.normpath(member.name.replace("\\", "/"))
        target = posixpath.normpath(posixpath.join(posixpath.dirname(name), member.link or "."))
        if leaves_folder(name) or leaves_folder(target):
            refused.append(name)
        elif member.link:
            links[name] = target
        elif not is_clutter(name) and not name.lower().endswith(_MEDIA):
            files[name] = member.read()
    files |= {name: files[target] for name, target in links.items() if target in files}
    top = next(iter(files), "").partition("/")[0] + "/"
    wrapper = top if all(name.startswith(top) for name in files) else ""
    source = Source(
        {name.removeprefix(wrapper): partial(bytes, data) for name, data in files.items()},
        outside=(name.removeprefix(wrapper) for name in refused),
        wrapper=wrapper,
    )
    for name in refused:
        source.warn(f"the archive member {name} leads outside the paper's folder, so it is not read")
    return source
