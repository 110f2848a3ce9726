"""A compact map of a project, from which a model can choose the files to read."""

import heapq
import json
import re
from collections import Counter
from itertools import islice

from tamperlab.documents.project import MAX_READ_BYTES, MAX_READ_FILES, Project
from tamperlab.errors import InputError

MAX_MAP_CHARACTERS = 200_000
_LONGEST_OUTLINE = 24
_DEFINITION = re.compile(
    r"(?m)^[ \t]{0,4}(?:async |export |pub )?(?:def|class|function|fn|func|struct) +(?!__)(\w{1,60})"
)
_HEADING = re.compile(r"(?m)^(?:#{1,3} +|\\(?:sub)?section\*?\{)([^\n}]{1,60})")
_SETTING = re.compile(r"(?m)^ {0,4}[\"\[]?([A-Za-z_][\w.-]{0,40})(?:\"? ?[:=]|\])")
_SCRIPT = re.compile(r"(?<![\w/.-])([\w/.-]{1,80}\.(?:py|sh|ya?ml))\b")
_PATTERNS = {
    **dict.fromkeys(["md", "markdown", "tex", "rmd", "qmd"], _HEADING),
    **dict.fromkeys(["yaml", "yml", "json", "toml", "ini", "cfg", "gin"], _SETTING),
    **dict.fromkeys(["sh", "bash", "slurm", "sbatch"], _SCRIPT),
}


def outline(name: str, text: str) -> list[str]:
    """A program's definitions, a document's headings, a config's keys, or what a shell script runs."""
    pattern = _PATTERNS.get(name.rpartition(".")[2].lower(), _DEFINITION)
    return list(islice(dict.fromkeys(map(str.strip, pattern.findall(text))), _LONGEST_OUTLINE))


def project_map(project: Project, limit: int = MAX_MAP_CHARACTERS) -> str:
    """Outlines are shortened, and then the largest folders closed, until all fits in `limit` characters."""
    is_readable = (
        len(project.files) <= MAX_READ_FILES and sum(file.size for file in project.files) <= MAX_READ_BYTES
    )
    if is_readable and sum(len(file.name) + len(" (1 characters)\n") for file in project.files) <= limit:
        documents, _ = project.read()
        heads = {
            name: f"{_on_one_line(name)} ({len(one.text)} characters)" for name, one in documents.items()
        }
        outlines = {name: outline(name, one.text) for name, one in documents.items()}
        for length in (_LONGEST_OUTLINE, 12, 6, 3, 0):
            lines = (f"{heads[name]} {', '.join(outlines[name][:length])}".rstrip() for name in heads)
            if len(text := "\n".join(lines)) <= limit:
                return text
    if coarse := _coarse_map(project, limit):
        return coarse
    folders = Counter(file.name.partition("/")[0] for file in project.files if "/" in file.name)
    largest = "".join(f" {name}/ holds {count:,}." for name, count in folders.most_common(3))
    raise InputError(
        f"A list of the project's {len(project.files):,} files is over the limit of {limit:,} characters."
        f"{largest} Name only the folders that hold the experiment."
    )


def _coarse_map(project: Project, limit: int) -> str | None:
    """No file is opened. Folders are, those that add the least first. None if it offers no choice."""
    inside: dict[str, dict[str, None]] = {}
    counts, lines = Counter[str](), {}
    for file in project.files:
        lines[file.name], parent = f"{_on_one_line(file.name)} ({file.size} bytes)", ""
        for part in file.name.split("/")[:-1]:
            inside.setdefault(parent, {})[f"{parent}{part}/"] = None
            parent += f"{part}/"
            counts[parent] += 1
        inside.setdefault(parent, {})[file.name] = None
    for folder, count in counts.items():
        examples = ", ".join(_on_one_line(name.removeprefix(folder)) for name in islice(inside[folder], 3))
        lines[folder] = f"{_on_one_line(folder)} ({count} files, such as {examples})"
    costs = {folder: sum(len(lines[name]) + 1 for name in names) for folder, names in inside.items()}
    shown, waiting = set[str](), [(costs.get("", 0), "")]
    while waiting and waiting[0][0] <= limit:
        cost, folder = heapq.heappop(waiting)
        limit -= cost - (len(lines[folder]) + 1 if folder else 0)
        shown.discard(folder)
        shown.update(inside.get(folder, ()))
        for name in inside.keys() & inside.get(folder, {}).keys():
            heapq.heappush(waiting, (costs[name], name))
    return "\n".join(lines[name] for name in sorted(shown)) if len(shown) > 1 else None


def _on_one_line(name: str) -> str:
    return name if name.isprintable() else json.dumps(name)
