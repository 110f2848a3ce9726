"""A paper as the builder sees it, and what is known about it from outside its text."""

from pydantic import BaseModel, ConfigDict


class Paper(BaseModel):
    model_config = ConfigDict(frozen=True)

    id: str
    text: str
    title: str = ""
    authors: list[str] = []
    main: str = ""
    """The file that was read, relative to the paper's folder or archive."""
    warnings: list[str] = []
    venue: str | None = None
    year: int | None = None
    licence: str | None = None
    arxiv_id: str | None = None
