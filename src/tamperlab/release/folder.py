"""A release on disk: two datasets, each with its card and checksums, and a record of the split."""

import hashlib
import re
import shutil
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from jinja2 import Environment, PackageLoader, StrictUndefined
from pydantic import BaseModel

from tamperlab.errors import InputError
from tamperlab.items.item import Item
from tamperlab.items.provenance import is_easy, panel_of
from tamperlab.release.licences import hub_licence
from tamperlab.release.splitting import FIELDS, Side, released_provenance, released_record, without_folder
from tamperlab.stored import read_stored
from tamperlab.tables import write_json, write_jsonl, write_text

DATA = "data/test.jsonl"

_MARKDOWN = re.compile(r"[\\`*_\[\]<>|#&$~]")


class Release(BaseModel):
    """`release.json`. It names the private papers, so it stays out of the public folder."""

    format: int = 1
    name: str
    licence: str | None
    seed: int
    public_share: float
    canary: str
    papers: dict[str, Side]


def read_manifest(folder: Path) -> Release:
    return read_stored(folder / "release.json", Release, "Name a folder that `tamperlab release` wrote.")


def write_release(out: Path, manifest: Release, sides: Mapping[Side, Sequence[Item]]) -> None:
    """Write the folder whole or not at all. A folder that holds anything else is left alone."""
    out.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=out.parent, prefix=".") as scratch:
        draft = Path(scratch) / "release"
        write_json(draft / "release.json", manifest)
        for side, items in sides.items():
            if items:
                _write_dataset(draft / side, side, items, manifest)
        if not out.exists() or (out.is_dir() and not any(out.iterdir())):
            out.mkdir(exist_ok=True)
            for entry in draft.iterdir():
                shutil.move(entry, out)
        elif any(
            not (out / name).is_file() or _sha256(out / name) != checksum
            for name, checksum in _checksums(draft).items()
        ):
            raise InputError(
                f"{out} exists and is not this release. Choose a new folder; to keep an earlier "
                "release's split and canary, name that one with --previous."
            )


def _write_dataset(folder: Path, side: Side, items: Sequence[Item], manifest: Release) -> None:
    write_jsonl(folder / DATA, (released_record(item, manifest.canary) for item in items))
    write_text(folder / "README.md", _card(side, items, manifest))
    lines = [f"{checksum}  {name}\n" for name, checksum in _checksums(folder).items()]
    write_text(folder / "SHA256SUMS", "".join(lines))


def _checksums(folder: Path) -> dict[str, str]:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): _sha256(path) for path in files}


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _card(side: Side, items: Sequence[Item], manifest: Release) -> str:
    templates = Environment(
        loader=PackageLoader("tamperlab.release"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["text"] = _as_text
    provenances = [released_provenance(item) for item in items]
    papers: dict[str, dict[str, object]] = {}
    for item, provenance in zip(items, provenances, strict=True):
        papers[item.paper_id] = provenance | papers.get(item.paper_id, {})
    return templates.get_template("card.md").render(
        release=manifest,
        licence=hub_licence(manifest.licence),
        side=side,
        data=DATA,
        fields=FIELDS,
        items=len(items),
        papers=papers,
        twins=sum(item.twin_of is not None for item in items),
        easy=sum(map(is_easy, items)),
        categories=Counter(item.category or "not given" for item in items).most_common(),
        origins=Counter(str(p.get("origin", "not recorded")) for p in provenances).most_common(),
        panel=sorted({without_folder(model) for item in items for model in panel_of(item)}),
    )


def _as_text(value: object) -> str:
    """One line that Markdown shows as it is."""
    text = ", ".join(value) if isinstance(value, list) else str(value)
    return _MARKDOWN.sub(r"\\\g<0>", " ".join(text.split()))
