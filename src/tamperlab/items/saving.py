"""Writing a set of items, and telling whether a file that is in the way holds anything else."""

from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from tamperlab.errors import InputError
from tamperlab.items.item import Item
from tamperlab.items.loading import item_record, load_set
from tamperlab.tables import write_rows


def write_items(path: Path, items: Sequence[Item]) -> None:
    write_rows(path, map(item_record, items))


def rehearse(path: Path, items: Sequence[Item]) -> list[Item]:
    """The items as they would be read back from `path`. Raises what writing there would raise."""
    with TemporaryDirectory() as folder:
        trial = Path(folder) / path.name
        try:
            write_items(trial, items)
            return load_set(trial).items
        except InputError as error:
            raise InputError(str(error).replace(str(trial), str(path))) from None


def holds(path: Path, items: Sequence[Item], view: Callable[[Item], Item] = lambda item: item) -> bool:
    """Whether the file holds these items and no others, when each is seen through `view`."""
    try:
        stored = load_set(path).items if path.is_file() else []
    except InputError:
        return False
    return bool(stored) and list(map(view, stored)) == list(map(view, rehearse(path, items)))
