"""Where a set of items is: a file, a folder, a Hugging Face dataset, or a bundled set."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict

from tamperlab.errors import InputError, TamperlabError
from tamperlab.items.bundled import bundled_folder, ways_to_name_items
from tamperlab.items.in_memory import ItemSource, is_named
from tamperlab.tables import READABLE, read_text

_DATA_SUFFIXES = tuple(suffix for suffix in READABLE if suffix != ".txt")
_DATASET_METADATA = {
    "dataset_info.json",
    "dataset_infos.json",
    "dataset_dict.json",
    "state.json",
    "release.json",
}


class About(BaseModel):
    """A bundled set's version, how it was made, and the papers that it rests on."""

    model_config = ConfigDict(extra="allow")

    version: str
    description: str
    papers: list[dict[str, object]]


def about_set(source: ItemSource) -> About | None:
    folder = bundled_folder(source) if is_named(source) else None
    return About.model_validate_json(read_text(folder / "about.json")) if folder else None


def item_files(source: str | Path) -> list[Path]:
    """The files that hold a set. A string may also name a bundled set or `hf://OWNER/NAME[@REVISION][/PATH]`."""
    if folder := bundled_folder(source):
        return [folder / "items.jsonl"]
    if not str(source).strip():
        raise InputError(f"No items were named. Give {ways_to_name_items()}.")
    on_hub = isinstance(source, str) and source.startswith("hf://")
    path = _download(str(source)) if on_hub else Path(source).expanduser()
    if not path.exists():
        raise InputError(f"{source}: no such file or folder. Give {ways_to_name_items()}.")
    if not path.is_dir():
        return [path]
    # Run and build folders keep other records beside their items; datasets keep theirs under data/.
    if (path / "items.jsonl").is_file():
        return [path / "items.jsonl"]
    files = _data_files(path / "data", "**/*") or _data_files(path, "*") or _data_files(path, "**/*")
    if not files:
        raise InputError(f"{source} holds no file of items ({', '.join(_DATA_SUFFIXES)}).")
    return files


def _data_files(folder: Path, pattern: str) -> list[Path]:
    return sorted(
        path
        for path in folder.glob(pattern)
        if path.suffix.lower() in _DATA_SUFFIXES
        and path.name not in _DATASET_METADATA
        and not any(part.startswith((".", "~$", "__MACOSX")) for part in path.relative_to(folder).parts)
        and path.is_file()
    )


def _download(address: str) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import RepositoryNotFoundError, RevisionNotFoundError

    owner, _, rest = address.removeprefix("hf://").removeprefix("datasets/").partition("/")
    named, _, inside = rest.strip("/").partition("/")
    name, _, revision = named.partition("@")
    if not owner or not name or ".." in inside.split("/") or inside.startswith("/"):
        raise InputError(f"{address}: write a dataset as hf://OWNER/NAME[@REVISION][/PATH].")
    below = [f"{inside}/*{suffix}".lstrip("/") for suffix in _DATA_SUFFIXES]
    try:
        folder = snapshot_download(
            f"{owner}/{name}",
            repo_type="dataset",
            revision=revision or None,
            allow_patterns=[inside, *below] if inside else below,
        )
    except (RepositoryNotFoundError, RevisionNotFoundError, ValueError):
        raise InputError(
            f"{address}: no such dataset or revision. If it is private or gated, set HF_TOKEN."
        ) from None
    except Exception as error:  # the hub client passes on its HTTP library's errors
        raise TamperlabError(f"{address} could not be downloaded: {error}") from None
    return Path(folder) / inside
