"""What a branch changes in a project since it left another, uncommitted work included."""

import hashlib
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from rapidfuzz.distance import Indel

from tamperlab.alignment import align
from tamperlab.documents import git
from tamperlab.documents.credentials import MASK
from tamperlab.documents.document import Document
from tamperlab.documents.ignoring import Ancestry
from tamperlab.documents.project import OURS, Project, Skipped, check_amount
from tamperlab.documents.reading import MAX_PLAIN_BYTES
from tamperlab.documents.screening import HEAD_BYTES, content_reason, folder_reason, name_reason, screened
from tamperlab.errors import InputError

_RENAME_SIMILARITY = 0.5
_MAX_RENAME_PAIRS = 40_000
_LINK, _SUBMODULE = "120000", "160000"


class Hunk(NamedTuple):
    """Lines, or a notebook's cells, counted from 1. An empty range stands just before its start."""

    new: range
    old: range
    old_text: str


class Change(NamedTuple):
    name: str
    kind: Literal["added", "changed", "renamed", "deleted"]
    hunks: list[Hunk]
    old_name: str | None = None
    old: Document | None = None
    """The whole file at the merge base, masked."""


@dataclass(frozen=True)
class Changes:
    base: str
    """The merge base's hash."""
    files: list[Change]
    skipped: list[Skipped]
    """What could not be compared, or may not be shown, beyond the project's own `skipped`."""
    unsent: list[Skipped]
    """Files that changed in a way that the model is not shown."""


def changes_since(project: Project, ref: str) -> Changes:
    top = git.repository_of(project.root)
    if top is None:
        raise InputError(f"{project.root} is not in a git repository, so it cannot be compared with {ref}.")
    base = git.merge_base(top, ref)
    given = set(project.given)
    stored = {
        os.fsencode(path.relative_to(project.root).as_posix()).decode(errors="backslashreplace"): entry
        for name, entry in git.stored_files(top, base).items()
        if (path := top / name) in given or not given.isdisjoint(path.parents)
    }
    modules = tuple(f"{name}/" for name, entry in stored.items() if entry.mode == _SUBMODULE)
    skipped = [Skipped(name, "a submodule, which is not compared") for name in modules]
    touched = [
        file.name
        for file in project.files
        if not file.name.startswith(modules) and not _is_stored(Path(file.location), stored.get(file.name))
    ]
    new, unread = project.read(touched)
    emptied = {one.name for one in project.skipped if one.reason == "empty"}
    gone = [name for name in stored if name in emptied or not os.path.lexists(project.root / name)]
    wanted = {name: stored[name] for name in (*new, *gone) if name in stored and stored[name].size}
    old, withheld = _old_documents(project, top, wanted)
    moved = _renames(
        {name: old[name] for name in gone if name in old}, {n: new[n] for n in new.keys() - stored}
    )
    files = [
        Change(name, "deleted", _hunks(old[name], None), name, old[name])
        for name in set(gone).intersection(old).difference(moved.values())
    ]
    unsent = [one for one in project.skipped if _changed_unread(project.root, one, stored.get(one.name))]
    for name, document in new.items():
        was = moved.get(name, name)
        hunks = _hunks(old.get(was), document)
        if name not in stored and name not in moved:
            files.append(Change(name, "added", hunks))
        elif hunks or name in moved:
            files.append(Change(name, "renamed" if name in moved else "changed", hunks, was, old.get(was)))
        elif MASK in document.text and name in old and old[name].text == document.text:
            unsent.append(Skipped(name, "only a value that is masked as a credential differs"))
    files.sort(key=lambda change: change.name)
    unsent = [one for one in unsent if not one.name.startswith(modules)]
    return Changes(base, files, sorted(skipped + unread + withheld), unsent)


def _changed_unread(root: Path, skipped: Skipped, entry: git.Stored | None) -> bool:
    """A large file is compared by its size alone."""
    file = root / skipped.name
    if skipped.reason in ("empty", OURS) or file.name == ".git" or file.is_symlink() or not file.is_file():
        return False
    if entry is None:
        return not skipped.reason.startswith("ignored")
    size = file.stat().st_size
    return size != entry.size if size > MAX_PLAIN_BYTES else not _is_stored(file, entry)


def _is_stored(file: Path, entry: git.Stored | None) -> bool:
    with suppress(OSError):
        if entry:
            data = file.read_bytes()
            kind = "sha1" if len(entry.hash) == 40 else "sha256"
            # A checkout on Windows changes line endings.
            forms = (data, data.replace(b"\r\n", b"\n"))
            return any(
                hashlib.new(kind, b"blob %d\0%b" % (len(f), f)).hexdigest() == entry.hash for f in forms
            )
    return False


def _old_documents(
    project: Project, top: Path, wanted: dict[str, git.Stored]
) -> tuple[dict[str, Document], list[Skipped]]:
    """An old file passes the same checks as a present one."""
    ancestry, given = Ancestry(), set(project.given)
    reasons = {}
    for name, entry in wanted.items():
        path = project.root / name
        reasons[name] = (
            ("a link" if entry.mode == _LINK else None)
            or next(filter(None, map(folder_reason, name.split("/")[:-1])), None)
            or name_reason(f"{project.root.name}/{name}", entry.size, named=path in given)
            or ancestry.reason(path)
        )
    allowed = {name: entry for name, entry in wanted.items() if not reasons[name]}
    check_amount([entry.size for entry in allowed.values()])
    contents = git.contents(top, [entry.hash for entry in allowed.values()])
    documents = {}
    for name, entry in allowed.items():
        reasons[name] = content_reason(name, contents[entry.hash][:HEAD_BYTES])
        try:
            if not reasons[name]:
                documents[name] = screened(name, contents[entry.hash])
        except InputError as error:
            reasons[name] = str(error)
    return documents, [Skipped(name, f"its old text: {reason}") for name, reason in reasons.items() if reason]


def _renames(gone: dict[str, Document], added: dict[str, Document]) -> dict[str, str]:
    """Each new name's old one, the most alike first. Among very many, only files of one name are compared."""
    old, new = ({name: _compared(one) for name, one in side.items()} for side in (gone, added))
    groups: dict[str, list[str]] = {}
    is_few = len(old) * len(new) <= _MAX_RENAME_PAIRS
    for name in sorted(old):
        groups.setdefault("" if is_few else name.rpartition("/")[2], []).append(name)
    pairs = [
        (-Indel.normalized_similarity(old[was], new[name], score_cutoff=_RENAME_SIMILARITY), name, was)
        for name in new
        for was in groups.get("" if is_few else name.rpartition("/")[2], [])[: _MAX_RENAME_PAIRS // len(new)]
    ]
    moved: dict[str, str] = {}
    for likeness, name, was in sorted(pairs):
        if likeness and name not in moved and was in old:
            moved[name] = was
            del old[was]
    return moved


def _compared(document: Document | None) -> list[str]:
    """A cell that has only moved down or been run again is unchanged."""
    parts = document.parts() if document else []
    if document and document.unit == "cell":
        return [re.sub(r"(?s)\A# %% cell \d+|\n# Output:\n.*", "", part) for part in parts]
    return parts[:-1] if parts[-1:] == [""] else parts


def _hunks(old: Document | None, new: Document | None) -> list[Hunk]:
    parts = old.parts() if old else []
    return [
        Hunk(_from_one(step.new), _from_one(step.old), "\n".join(parts[step.old]))
        for step in align(_compared(old), _compared(new))
        if step.changed
    ]


def _from_one(places: slice) -> range:
    return range(places.start + 1, places.stop + 1)
