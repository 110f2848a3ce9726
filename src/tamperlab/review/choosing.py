"""Which of a project's files the reviewer reads. Where they do not all fit, the model chooses from a map."""

from collections.abc import Sequence
from dataclasses import replace

from tamperlab.documents.project import MAX_READ_BYTES, MAX_READ_FILES, Project
from tamperlab.documents.project_map import MAX_MAP_CHARACTERS, project_map
from tamperlab.errors import InputError
from tamperlab.models.request import Asker, Request
from tamperlab.models.structured import Unusable
from tamperlab.protocols.reviewer import choose
from tamperlab.review.designs import Design
from tamperlab.review.material import Material
from tamperlab.review.reading import joined

USUAL_ROOM = 400_000
"""Characters of material in one request, for a model whose window is not known."""
_ROUNDS = 3
_FRAME = 50
"""What a file's tags add to its name and text."""


def room_in(context_tokens: int | None) -> int:
    """Code runs to about three characters a token. A quarter of the window is kept for the rest."""
    return context_tokens * 9 // 4 if context_tokens else USUAL_ROOM


def whole(material: Material, names: Sequence[str], room: int) -> dict[str, Design] | None:
    """These files, if they all fit."""
    wanted = set(names)
    sizes = [file.size for file in material.project.files if file.name in wanted] if material.project else []
    if len(sizes) > MAX_READ_FILES or sum(sizes) > MAX_READ_BYTES:
        return None
    files = material.files(names)
    return files if not files or size_of(files) <= room else None


def size_of(files: dict[str, Design]) -> int:
    return sum(len(name) + len(file.text) + _FRAME for name, file in files.items())


def room_for_files(material: Material, room: int) -> int:
    changes = material.branch.text if material.branch else ""
    return room - len(material.plan.text) - len(joined(material.context)) - len(changes)


async def files_to_read(client: Asker, base: Request, material: Material, room: int) -> dict[str, Design]:
    """Files that fit in `room` characters, each of them whole. What a branch changed is always among them."""
    project, names = material.project, material.names
    if (files := whole(material, names, room)) is not None or not project:
        return files or {}
    changes = material.branch.changes if material.branch else {}
    changed = [name for name in names if project.root / name in changes] if changes else []
    if room <= 0 or (files := whole(material, changed, room)) is None:
        raise Unusable(
            "too_long",
            "the plan leaves no room for its files" if room <= 0 else "the changed files do not fit",
        )
    left, limit = room - size_of(files), min(MAX_MAP_CHARACTERS, room)
    names = [name for name in names if name not in files]
    for number in range(_ROUNDS):
        try:
            outline = project_map(_only(project, names), limit)
        except InputError:
            if not number:
                raise
            break
        paths = await choose(client, base, joined(material.context), material.plan.text, outline, left)
        offered, names = len(names), _named(paths, names)
        if len(names) == offered or set(names) <= set(paths) or whole(material, names, left) is not None:
            break
    for name in names[:MAX_READ_FILES]:
        if (size := size_of(file := material.files([name]))) <= left:
            files, left = files | file, left - size
    if not files:
        raise Unusable("unreadable", "the model chose no file of the project that fits")
    return files


def _only(project: Project, names: Sequence[str]) -> Project:
    wanted = set(names)
    return replace(project, files=[file for file in project.files if file.name in wanted])


def _named(paths: Sequence[str], names: Sequence[str]) -> list[str]:
    """The files that the paths stand for, in the paths' order. A path that is not on the map names none."""
    ranks = {path.strip().removeprefix("./").rstrip("/"): n for n, path in reversed(list(enumerate(paths)))}
    ranked = []
    for name in names:
        path = name
        while path and path not in ranks:
            path = path.rpartition("/")[0]
        if path:
            ranked.append((ranks[path], name))
    return [name for _, name in sorted(ranked)]
