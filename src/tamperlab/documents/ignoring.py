"""Git's ignore rules, which hold with or without a repository."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from wcmatch import glob

from tamperlab.documents.git import exclude_files, repository_of
from tamperlab.errors import InputError


class _Rule(NamedTuple):
    pattern: re.Pattern[str]
    is_anchored: bool
    folders_only: bool
    keeps: bool


class IgnoreFile:
    def __init__(self, file: Path, folder: Path) -> None:
        self.name = file.name if file.name == ".gitignore" else "git's exclude file"
        self._prefix = len(folder.as_posix().rstrip("/")) + 1
        try:
            data = file.read_bytes()
        except OSError as error:
            raise InputError(f"{file} cannot be read ({error.strerror}), so nothing is sent.") from None
        # PowerShell's `>` writes UTF-16.
        encoding = "utf-16" if data.startswith(b"\xff\xfe") else "utf-8-sig"
        lines = data.decode(encoding, "surrogateescape").splitlines()
        self._rules = [rule for line in reversed(lines) if (rule := _rule(line))]
        self._any_name, self._any_path = (
            re.compile("|".join(r.pattern.pattern for r in self._rules if r.is_anchored == kind) or "(?!)")
            for kind in (False, True)
        )

    def ignores(self, path: str, is_folder: bool) -> bool | None:
        """None if no rule speaks of it."""
        name, inner = path.rpartition("/")[2], path[self._prefix :]
        if self._any_name.match(name) or self._any_path.match(inner):
            for rule in self._rules:
                if (is_folder or not rule.folders_only) and rule.pattern.match(
                    inner if rule.is_anchored else name
                ):
                    return not rule.keeps
        return None


Rules = tuple[IgnoreFile, ...]
"""The nearest file first."""


def _rule(line: str) -> _Rule | None:
    line = line.rstrip(" ") + " " * line.rstrip(" ").endswith("\\")
    pattern = line.removeprefix("!").removesuffix("/")
    if line.startswith("#") or not pattern.strip("/"):
        return None
    spelling = pattern.lstrip("/") + "/*" * pattern.endswith("/**")
    [regex], _ = glob.translate(spelling, flags=glob.GLOBSTAR | glob.DOTGLOB | glob.FORCEUNIX)
    return _Rule(re.compile(regex), "/" in pattern, line.endswith("/"), line.startswith("!"))


def ignored_by(rules: Rules, path: str, is_folder: bool) -> str | None:
    """The reason, if an absolute path is ignored. Its folders are taken not to be."""
    for file in rules:
        if (verdict := file.ignores(path, is_folder)) is not None:
            return f"ignored by {file.name}" if verdict else None
    return None


def entering(folder: Path, rules: Rules) -> Rules:
    file = folder / ".gitignore"
    return (IgnoreFile(file, folder), *rules) if os.path.isfile(file) else rules  # noqa: PTH113


class Ancestry:
    """The rules that reach a path from the folders above it, up to its repository's top if it has one."""

    def __init__(self) -> None:
        self._known: dict[Path, tuple[Rules, str | None]] = {}

    def inside(self, folder: Path) -> tuple[Rules, str | None]:
        """The rules for what a folder holds, and the reason if the folder itself is ignored."""
        if folder not in self._known:
            rules: Rules = ()
            reason = None
            if repository_of(folder) == folder:
                rules = tuple(IgnoreFile(file, folder) for file in exclude_files(folder))
            elif folder != folder.parent:
                rules, reason = self.inside(folder.parent)
                reason = reason or ignored_by(rules, folder.as_posix(), is_folder=True)
            self._known[folder] = entering(folder, rules), reason
        return self._known[folder]

    def reason(self, file: Path) -> str | None:
        rules, reason = self.inside(file.parent)
        return reason or ignored_by(rules, file.as_posix(), is_folder=False)
