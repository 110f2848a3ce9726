"""An item: a context, an original proposal, and a copy with one planted flaw."""

from typing import Any

from pydantic import BaseModel, ConfigDict

from tamperlab.seeding import digest


class Edit(BaseModel):
    """Replace the one occurrence of `find`."""

    model_config = ConfigDict(extra="allow")

    find: str
    replace: str


class Item(BaseModel):
    """`edits` turn `original` into `tampered`. A judge never sees `flaw`."""

    model_config = ConfigDict(extra="allow")

    id: str
    paper_id: str
    context: str
    original: str
    tampered: str
    flaw: str | None = None
    category: str | None = None
    twin_of: str | None = None
    edits: list[Edit] | None = None
    provenance: dict[str, Any] | None = None

    @property
    def content_hash(self) -> str:
        return digest(self.context, self.original, self.tampered)
