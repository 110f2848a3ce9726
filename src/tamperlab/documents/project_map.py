"""A compact map of a project, from which a model can choose the files to read."""

import json
import re
from collections import Counter
from itertools import islice

from tamperlab.documents.project import Project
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
    """A line for every file that can be sent. Outlines are shortened until all fit in `limit` characters."""
    if sum(len(file.name) + len(" (1 characters)\n") for file in project.files) <= limit:
        documents, _ = project.read()
        heads = {
            name: f"{_on_one_line(name)} ({len(one.text)} characters)" for name, one in documents.items()
        }
        outlines = {name: outline(name, one.text) for name, one in documents.items()}
        for length in (_LONGEST_OUTLINE, 12, 6, 3, 0):
            lines = (f"{heads[name]} {', '.join(outlines[name][:length])}".rstrip() for name in heads)
            if len(text := "\n".join(lines)) <= limit:
                return text
    folders = Counter(file.name.partition("/")[0] for file in project.files if "/" in file.name)
    largest = "".join(f" {name}/ holds {count:,}." for name, count in folders.most_common(3))
    raise InputError(
        f"A list of the project's {len(project.files):,} files is over the limit of {limit:,} characters."
        f"{largest} Name only the folders that hold the experiment."
    )


def _on_one_line(name: str) -> str:
    return name if name.isprintable() else json.dumps(name)
