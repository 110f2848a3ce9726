"""The report as one HTML file."""

import base64
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from tamperlab.errors import InputError
from tamperlab.prompting import templates
from tamperlab.report.axes import SHARES, dots_axis, points_axis
from tamperlab.report.browser import Browser
from tamperlab.report.discards import Discard, flattened
from tamperlab.views.designs import design_css
from tamperlab.views.gate_names import gate_title
from tamperlab.views.tables import Name, Number, Section, cell_text

_MARK = b'<meta name="generator" content="tamperlab report'
"""Near the top of every page that we write, and so of every page that we may replace."""


@dataclass(frozen=True)
class Report:
    title: str
    version: str
    facts: Sequence[tuple[str, str]]
    summary: str
    notices: Sequence[str]
    sections: Sequence[Section]
    methods: str
    caveats: Sequence[str]
    canaries: Sequence[str]
    discards: Sequence[Discard] = ()


def check_page_path(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"--out {path} is a folder. Name a file, such as {path / 'report.html'}.")
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--out {path} must end in .html. For figures and tables, add --export DIR.")
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as file:
            if _MARK not in file.read(2000):
                raise InputError(
                    f"{path} is not a tamperlab report, and would be lost. Choose another --out."
                )


def _kind(chart: object) -> str:
    return type(chart).__name__.lower() if chart else "plain"


def render_page(report: Report, browser: Browser | None) -> str:
    environment = templates("tamperlab.report")
    environment.globals |= {"dots_axis": dots_axis, "points_axis": points_axis, "shares": SHARES}
    environment.filters |= {
        "cell_text": cell_text,
        "kind": _kind,
        "flattened": flattened,
        "gate_title": gate_title,
    }
    environment.tests |= {
        "figure": lambda cell: isinstance(cell, Number),
        "name": lambda cell: isinstance(cell, Name),
    }
    style, script = (
        (files("tamperlab.report") / "static" / name).read_text(encoding="utf-8")
        for name in ("report.css", "browser.js")
    )
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return environment.get_template("report.html").render(
        design_css=design_css(),
        report=report,
        browser=browser,
        style=style,
        script=script,
        script_hash=script_hash,
    )
