"""`tamperlab mcp`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from tamperlab.cli.calling import Models, calls_models
from tamperlab.errors import InputError
from tamperlab.models.options import CallOptions


@calls_models
def mcp_command(
    options: CallOptions,
    models: Models = None,
    root: Annotated[Path, typer.Option(metavar="DIR", help="The only folder that may be read.")] = Path(),
) -> None:
    """Give a coding agent review and compare, as an MCP server. --max-cost holds for its whole life."""
    if not find_spec("mcp"):
        raise InputError("The MCP server needs an extra. Install tamperlab[mcp].")
    from tamperlab.mcp_server import serve

    serve(models or [], root, options)
