"""A build's folder. One journal for each paper is the record; the other files are made from them."""

import logging
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from pydantic import BaseModel, ConfigDict, ValidationError

from tamperlab.build.crew import Recipe
from tamperlab.build.funnel import Funnel, count_funnel
from tamperlab.build.journal import DUPLICATE, Journal
from tamperlab.errors import InputError
from tamperlab.items.loading import item_record
from tamperlab.models.structured import Form
from tamperlab.tables import check_format, read_text, write_json, write_jsonl

log = logging.getLogger(__name__)

FORMAT = 1
OUTPUTS = ("items.jsonl", "discards.jsonl", "funnel.json", "journals")


class _Versioned(BaseModel):
    model_config = ConfigDict(extra="allow")

    format: int | None = None


class _Settings(_Versioned):
    recipe: Recipe


class BuildFolder:
    def __init__(self, path: Path, recipe: Recipe) -> None:
        """Refuses a folder in which building by this recipe would overwrite items."""
        self.path = path
        self._recipe = recipe
        settings = path / "build.json"
        if path.is_file():
            raise InputError(f"{path} is a file. --out takes a folder.")
        if not settings.exists():
            if taken := [name for name in OUTPUTS if (path / name).exists()]:
                raise InputError(f"{path / taken[0]} was not written by a build. Choose another --out.")
            return
        check_format(_load(settings, _Versioned).format, FORMAT, settings)
        changed = [
            name for name, value in _load(settings, _Settings).recipe if getattr(recipe, name) != value
        ]
        if any(journal.items for journal in self._journals()) and changed:
            raise InputError(
                f"{path} holds items built with other settings ({', '.join(changed)}). Choose another --out; "
                "the steps that both builds share come from the ledger, and cost nothing."
            )

    def save(self, journals: Sequence[Journal]) -> Funnel:
        """Papers of earlier runs stay, and an unfinished journal never replaces one with more in it."""
        write_json(self.path / "build.json", _Settings(format=FORMAT, recipe=self._recipe))
        stored = {journal.paper_id: journal for journal in self._journals()}
        for journal in journals:
            earlier = stored.get(journal.paper_id, journal)
            now = {item.id: item.content_hash for item in journal.items}
            # An item may turn out a duplicate of one that was still waiting when it was stored.
            doubles = {step.unit for step in journal.steps if step.gate == DUPLICATE}
            if any(
                now.get(item.id) != item.content_hash and item.id not in doubles for item in earlier.items
            ):
                log.warning(
                    "%s keeps its earlier items, which this run did not give again: the paper, a model "
                    "setting or the ledger has changed. To build it afresh, choose another --out.",
                    journal.paper_id,
                )
                continue
            stored[journal.paper_id] = journal
            write_json(self.path / "journals" / f"{quote(journal.paper_id, safe='')}.json", journal)
        ordered = [stored[paper_id] for paper_id in sorted(stored)]
        funnel = count_funnel(ordered)
        write_jsonl(self.path / "items.jsonl", (item_record(item) for j in ordered for item in j.items))
        write_jsonl(
            self.path / "discards.jsonl",
            (
                {"paper_id": journal.paper_id, **step.model_dump(include={"unit", "stage", "gate", "reason"})}
                for journal in ordered
                for step in journal.steps
                if step.outcome == "discarded"
            ),
        )
        write_json(self.path / "funnel.json", funnel)
        return funnel

    def _journals(self) -> list[Journal]:
        return [_load(file, Journal) for file in sorted(self.path.glob("journals/*.json"))]


def _load(file: Path, form: type[Form]) -> Form:
    try:
        return form.model_validate_json(read_text(file))
    except ValidationError as error:
        raise InputError(
            f"{file} is damaged: {error.errors()[0]['msg']}. Restore it or move it away."
        ) from None
