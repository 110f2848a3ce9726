"""`review` and `compare` for coding agents, over the Model Context Protocol.

An agent chooses what is reviewed. The models, their settings, the cap and the folder are fixed at the start.
"""

import logging
import os
import re
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, TypeVar

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, ToolAnnotations
from pydantic import Field

from tamperlab.commands.compare import compare_designs
from tamperlab.commands.review import review_designs
from tamperlab.documents.project import list_project
from tamperlab.errors import InputError, TamperlabError
from tamperlab.models.config import load_config
from tamperlab.models.options import CallOptions
from tamperlab.models.spending import Spending
from tamperlab.models.workflow import run_workflow
from tamperlab.review.comparison import Comparison
from tamperlab.review.designs import Text
from tamperlab.review.findings import Reviews
from tamperlab.review.formats import to_markdown
from tamperlab.review.preflight import REQUESTS, checked_models
from tamperlab.review.reading import Source, is_no_path, shown_path

R = TypeVar("R", Reviews, Comparison)
Given = Annotated[
    str | Text, Field(description='A path in the server\'s folder, or {"text": ..., "name": ...}.')
]
_UNREAD_LISTED = 200
_OVER_CAP = re.compile(r"--max-cost \S+ (leaves no room.*?)\. Run the command again with a higher --max-cost")


class Desk:
    """The tools. Calls take turns, so that each knows how much of the cap is left."""

    def __init__(self, models: Sequence[str], root: Path, options: CallOptions, cap: float) -> None:
        self._models, self._root, self._options, self._left = models, root, options, cap
        self._cap = cap
        self._turn = threading.Lock()

    def review(
        self,
        design: Given,
        material: Annotated[Sequence[str], Field(description="Files or folders of code and configs.")] = (),
        context: Sequence[Given] = (),
        claim: Annotated[str | None, Field(description="Review against this claim alone.")] = None,
        diff: Annotated[str | None, Field(description="Review what has changed since this git ref.")] = None,
    ) -> CallToolResult:
        """Look for flaws that could give an ML experiment a false result.

        The design is a plan, a paper, or a project folder whose README states the claim. Finding no blocking
        flaw is not approval.
        """
        result = self._call(
            lambda options: review_designs(
                self._source(design),
                models=self._models,
                material=[self._path(path) for path in material],
                context=[self._source(one) for one in context],
                claim=claim,
                diff=diff,
                options=options,
            )
        )
        document = self._for_agent(result.model_dump(mode="json"))
        shown = Reviews.model_validate(document)
        document["outcome"] = result.outcome("blocking")
        for review in document["reviews"]:
            review["not_read_count"] = len(review["not_read"])
            del review["not_read"][_UNREAD_LISTED:]
        return self._reply(shown, document, finished=result.outcome() == "passed")

    def compare(self, first: Given, second: Given, context: Sequence[Given] = ()) -> CallToolResult:
        """Ask which of two designs for one experiment is sounder, in both orders."""
        result = self._call(
            lambda options: compare_designs(
                self._source(first),
                self._source(second),
                models=self._models,
                context=[self._source(one) for one in context],
                options=options,
            )
        )
        finished = result.answered or result.verdict != "undecided"
        document = self._for_agent(result.model_dump(mode="json"))
        return self._reply(Comparison.model_validate(document), document, finished=finished)

    def _for_agent(self, value: Any, key: str = "") -> Any:
        """A result with paths that start from the server's folder, and the cap as the server's own."""
        if isinstance(value, dict):
            return {name: self._for_agent(one, name) for name, one in value.items()}
        if isinstance(value, list):
            return [self._for_agent(one, key) for one in value]
        if not isinstance(value, str):
            return value
        if key in ("file", "read", "first", "second"):
            path = Path(value).absolute()
            if path.is_relative_to(self._root) and ("/" in value or os.path.lexists(path)):
                return path.relative_to(self._root).as_posix() + "/" * value.endswith("/")
        elif key == "warnings":
            folders = "|".join(map(re.escape, (self._root.as_posix(), shown_path(self._root))))
            return re.sub(rf"(?<!\S)(?:{folders})/", "", value)
        elif key in ("detail", "notes", "text"):
            left = f"${max(self._left, 0):.2f} of the server's ${self._cap:.2f} is left"
            return _OVER_CAP.sub(rf"{left}, which \1. Its owner must restart it", value)
        return value

    def _path(self, name: str) -> Path:
        if is_no_path(name):
            raise InputError('A string is taken as a path. Give the text itself as {"text": ...}.')
        path = self._root / name
        if "\0" in name or not path.resolve().is_relative_to(self._root):
            raise InputError(f"{name!r} is outside {self._root}, the only folder that may be read.")
        return path

    def _source(self, given: str | Text) -> Source:
        """A person may name an ignored file as a design. An agent may not."""
        if isinstance(given, Text):
            return given
        path = self._path(given)
        if not path.is_dir() and (skipped := list_project([path], within=self._root).skipped):
            raise InputError(f"{given} is not sent ({skipped[0].reason}).")
        return path

    def _call(self, command: Callable[[CallOptions], R]) -> R:
        # Progress reports hold the spend even of a command that ends in an error.
        seen: dict[int, Spending] = {}
        with self._turn:
            options = replace(
                self._options, max_cost=max(self._left, 0), on_progress=lambda now: seen.update({0: now})
            )
            try:
                return command(options)
            except (TamperlabError, OSError) as error:
                raise ToolError(str(error)) from None
            finally:
                self._left -= sum(spent.cost + spent.unpriced_at_most for spent in seen.values())

    def _reply(self, result: R, document: dict[str, Any], *, finished: bool) -> CallToolResult:
        left = max(self._left, 0)
        text = "\n".join(
            [to_markdown(result), *result.spending.notes, f"The server may spend ${left:.2f} more."]
        )
        return CallToolResult(
            content=[TextContent(type="text", text=text)],
            structured_content=document | {"dollars_left": left},
            is_error=not finished,
        )


class _Server(MCPServer[None]):
    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        """The SDK drops an unknown argument, and the review would be paid for without it."""
        for tool in await self.list_tools():
            known = tool.input_schema["properties"]
            if tool.name == name and (unknown := sorted(arguments.keys() - known)):
                raise ToolError(f"{name} takes no {', '.join(unknown)}. It takes {', '.join(known)}.")
        return await super().call_tool(name, arguments, context)


def serve(models: Sequence[str], root: Path, options: CallOptions) -> None:
    """Answer on standard input and output until the client leaves."""
    names, root = checked_models(models), root.expanduser().resolve()
    if options.max_cost is None:
        raise InputError("Give --max-cost: the most dollars that the server may spend in its whole life.")
    if options.batch or options.limit:
        raise InputError("The server answers each call whole and at once, so it takes no --batch or --limit.")
    if not root.is_dir():
        raise InputError(f"--root {root} is not a folder.")
    load_config(options.config)
    with TemporaryDirectory() as folder:
        # The agent can edit tamperlab.toml, which holds prices and addresses, so the server keeps a copy.
        given, kept = Path(options.config or "tamperlab.toml").expanduser(), Path(folder, "tamperlab.toml")
        kept.write_bytes(given.read_bytes() if given.exists() else b"")
        options = replace(options, config=kept, on_progress=None)
        run_workflow(_nothing, models=names, options=options, folder=Path(REQUESTS))
        desk = Desk(names, root, options, options.max_cost or 0)
        server = _Server("tamperlab", instructions=f"Paths start from {root}.", log_level="WARNING")
        for tool in (desk.review, desk.compare):
            server.tool(annotations=ToolAnnotations(read_only_hint=True, open_world_hint=True))(tool)
        # The SDK gives the root logger a handler, which would repeat each warning.
        logging.getLogger("tamperlab").propagate = False
        server.run()


async def _nothing(_: object) -> None:
    """An empty workflow, so that a missing key or price stops the server at its start."""
