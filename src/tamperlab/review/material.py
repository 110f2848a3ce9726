"""One design as it really exists: a plan, its context, and the code and configs that go with it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from tamperlab.documents.project import OURS, Project, ProjectFile, Skipped, list_project
from tamperlab.errors import InputError
from tamperlab.models.ledger import home
from tamperlab.review.branch import Branch, read_branch
from tamperlab.review.designs import Design
from tamperlab.review.folders import read_folder
from tamperlab.review.reading import Source, as_design, path_of, read_design, shown_path


@dataclass
class Material:
    name: str
    """The design as the user named it."""
    plan: Design
    context: Sequence[Design] = ()
    project: Project | None = None
    branch: Branch | None = None
    withheld: dict[str, str] = field(default_factory=dict)
    """Why each file of the project that may not be sent stays behind."""
    around: dict[str, str] = field(default_factory=dict)
    """The same for the files of a paper's folder, as the user knows them."""
    _read: dict[str, Design] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        """The project's files that may be sent, as the model knows them."""
        files = self.project.files if self.project else []
        return [file.name for file in files if file.name not in self.withheld]

    def shown(self, name: str) -> str:
        """A project's file as the user knows it."""
        return shown_path(self.project.root / name) + "/" * name.endswith("/") if self.project else name

    def files(self, names: Iterable[str]) -> dict[str, Design]:
        """Each file is read once, however many models review it."""
        wanted = list(names)
        if self.project and (new := set(wanted).difference(self._read, self.withheld)):
            documents, unread = self.project.read(new)
            self.withheld.update(unread)
            self._read |= {name: as_design(self.shown(name), one) for name, one in documents.items()}
        return {name: self._read[name] for name in wanted if name in self._read}


def gather(
    sources: Sequence[Source],
    context: Sequence[Design],
    beside: Sequence[str | Path],
    *,
    main: str | None,
    diff: str | None,
    own: Sequence[str | Path | None] = (),
) -> list[Material]:
    """Each design with the same context, and the same files and folders `beside` it.

    `own` are the places that a review writes to. Sending those would make each review differ from the last.
    """
    ours = [Path(path).expanduser() for path in own if path]
    shared = list_project(beside) if beside else None
    if shared and not shared.files:
        reasons = "".join(f" {name}: {reason}." for name, reason in shared.skipped[:5])
        raise InputError(f"Nothing that --with names can be sent.{reasons}")
    folders = {source: path for source in sources if (path := path_of(source)) and path.is_dir()}
    if main and not folders:
        raise InputError("--main names a file inside a folder, but no design is a folder.")
    gathered = []
    for source in sources:
        project, folder = shared, folders.get(source)
        plan, itself, is_project = read_folder(folder, main) if folder else (read_design(source), None, False)
        material = Material(folder.as_posix() if folder else plan.file, plan, context)
        if itself and is_project:
            project = list_project([*itself.given, *beside]) if beside else itself
        elif itself:
            material.around = _around(itself)
        written = [
            Path(file) for text in (plan, *context) if text.on_disk for file in text.sources or [text.file]
        ]
        named = {text.file for text in (plan, *context)}
        if project:
            project = _less_our_own(project, ours)
            # LaTeX may show only a part of a program that it lists.
            whole = [path for path in written if path.suffix == ".tex" or path.as_posix() in named]
            material.project = replace(project, files=_without(project.files, whole))
            sent = {shown_path(path.resolve()) for path in written}
            material.withheld = {
                name: why for name, why in project.skipped if material.shown(name) not in sent
            }
        if diff is not None:
            material.branch = read_branch(diff, written, project)
            # Nothing shows that a plan which git cannot see is unchanged.
            if not (plan.on_disk and material.branch.covers(Path(plan.file))):
                material.branch.warnings.append(
                    f"{plan.file} was not compared with {diff}, since git does not track it there."
                )
        gathered.append(material)
    return gathered


def _around(folder: Project) -> dict[str, str]:
    reasons = {file.name: "not part of the paper" for file in folder.files} | dict(folder.skipped)
    return {shown_path(folder.root / name) + "/" * name.endswith("/"): why for name, why in reasons.items()}


def _less_our_own(project: Project, paths: Sequence[Path]) -> Project:
    places = tuple(
        f"{path.resolve().as_posix()}/"
        for path in (*paths, home())
        if not project.root.is_relative_to(path.resolve())
    )
    ours = {file.name for file in project.files if f"{file.location}/".startswith(places)}
    ours |= {name for name, _ in project.skipped if f"{project.root.as_posix()}/{name}/".startswith(places)}
    return replace(
        project,
        files=[file for file in project.files if file.name not in ours],
        skipped=[
            *(one for one in project.skipped if one.name not in ours),
            *(Skipped(name, OURS) for name in sorted(ours)),
        ],
    )


def _without(files: Sequence[ProjectFile], paths: Sequence[Path]) -> list[ProjectFile]:
    locations = {path.resolve().as_posix() for path in paths}
    return [file for file in files if file.location not in locations]
