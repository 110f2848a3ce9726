"""The settings that every command that calls a model takes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tamperlab.models.spending import Spending


@dataclass(frozen=True, kw_only=True)
class CallOptions:
    """Each field is the flag of the same name. None leaves the choice to `tamperlab.toml`."""

    base_url: str | None = None
    revision: str | Sequence[str] | None = None
    """A tag for every model, or `MODEL=TAG` for one. Several may be given."""
    concurrency: int | None = None
    temperature: float | None = None
    max_tokens: int | None = None
    effort: str | None = None
    max_cost: float | None = None
    limit: int | None = None
    dry_run: bool = False
    batch: bool = False
    scheduler: str | None = None
    config: str | Path | None = None
    on_progress: "Callable[[Spending], None] | None" = None
