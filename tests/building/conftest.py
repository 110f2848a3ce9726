import json
from types import SimpleNamespace

import pytest

from tamperlab.commands.build import build_items
from tamperlab.items.item import Item
from tests.building.studio import Studio, write_paper
from tests.support.scripted import scripted


@pytest.fixture
def build(tmp_path):
    """Build the test paper with a scripted model, and read back all that was written."""
    write_paper(tmp_path / "papers")

    def run(script=None, *, out="out", papers=None, panel=False, **settings):
        studio = Studio(script)
        papers = papers or sorted((tmp_path / "papers").iterdir())
        with scripted(studio) as model:
            result = build_items(papers, out=out, model=model, panel=[model] * panel, **settings)

        def lines(name):
            file = tmp_path / out / name
            return [json.loads(line) for line in file.read_bytes().splitlines()] if file.exists() else []

        return SimpleNamespace(
            result=result,
            studio=studio,
            calls=studio.calls,
            items=[Item(**record) for record in lines("items.jsonl")],
            discards=[(discard["stage"], discard["gate"]) for discard in lines("discards.jsonl")],
            reasons=" ".join(discard["reason"] for discard in lines("discards.jsonl")),
            stages={stage.stage: stage for stage in result.stages},
        )

    return run
