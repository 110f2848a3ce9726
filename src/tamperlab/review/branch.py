"""What a branch changes in a design, as the reviewer is shown it, and whether a finding stems from it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from tamperlab.documents.changes import Change, changes_since
from tamperlab.documents.git import repository_of
from tamperlab.documents.project import Project, list_project
from tamperlab.errors import InputError
from tamperlab.review.designs import Design, Passage
from tamperlab.review.findings import by_reason
from tamperlab.review.reading import as_design, shown_path


@dataclass
class Branch:
    ref: str
    text: str = ""
    """The changes. It is empty if there are none."""
    changes: dict[Path, Change] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    compared: set[str] = field(default_factory=set)

    def covers(self, file: Path) -> bool:
        return file.resolve().as_posix() in self.compared

    @cached_property
    def before(self) -> dict[str, Design]:
        """The old text of each changed file, by the name that the model knows."""
        return {
            change.name: as_design(shown_path(path), change.old)
            for path, change in self.changes.items()
            if change.old
        }

    def wrote(self, passage: Passage | None) -> bool:
        """Whether the passage is on changed lines, in words that the file did not hold before."""
        change = self.changes.get(Path(passage.file).resolve()) if passage else None
        if not (passage and change):
            return False
        if passage.removed:
            return True
        first = passage.line or passage.cell or passage.page or passage.paragraph or 0
        touched = any(
            hunk.new.start <= (passage.end_line or first) and first < hunk.new.stop for hunk in change.hunks
        )
        return touched and "".join(passage.quote.split()) not in "".join(
            change.old.text.split() if change.old else ()
        )


def read_branch(ref: str, written: Sequence[Path], project: Project | None) -> Branch:
    """`written` are the files of the plan and its context, which need not be in the project's repository."""
    listed = {file.location for file in project.files} if project else set()
    top = repository_of(project.root) if project else None
    apart = [path.resolve() for path in written if path.resolve().as_posix() not in listed]
    branch = Branch(ref)
    if project:
        apart = [path for path in apart if top and path.is_relative_to(top)]
    parts = [one for one in (project, list_project(apart) if apart else None) if one]
    if not any(part.files for part in parts):
        raise InputError("--diff needs a design or --with files that git can track.")
    for part in parts:
        branch.compared.update(file.location for file in part.files)
        found = changes_since(part, ref)
        branch.warnings += [f"{name} was not compared with {ref}: {why}" for name, why in found.skipped]
        unsent = by_reason((shown_path(part.root / name), why) for name, why in found.unsent)
        branch.warnings += [
            f"Changed since {ref} but not read ({why}): {files}."
            + " Name a file with --with to send it." * (why == "data")
            for why, files in unsent.items()
        ]
        now, _ = part.read(change.name for change in found.files)
        for change in found.files:
            branch.changes[part.root / change.name] = change
            lines = now[change.name].parts() if change.name in now else []
            branch.text += "".join(f"{line}\n" for line in _described(change, lines))
    return branch


def _described(change: Change, lines: Sequence[str]) -> Iterator[str]:
    yield f"{change.name}: {change.kind}" + (f" from {change.old_name}" if change.kind == "renamed" else "")
    for hunk in change.hunks if change.kind != "added" else ():
        start, stop = hunk.new.start - 1, hunk.new.stop - 1
        yield "@@"
        yield from (f" {line}" for line in lines[max(start - 1, 0) : start])
        yield from (f"-{line}" for line in hunk.old_text.split("\n") if hunk.old)
        yield from (f"+{line}" for part in lines[start:stop] for line in part.split("\n"))
        yield from (f" {line}" for line in lines[stop : stop + 1])
