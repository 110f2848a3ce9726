"""The command line: parse, call one public function, print."""

import importlib
import importlib.util

import typer

app = typer.Typer(
    help="Can a language model tell a sound ML experiment from a subtly broken one?",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.callback()
def _root() -> None:
    pass


for _name in (
    "evaluate score items report explain fetch read build filter audit release gates review compare rank validate"
).split():
    if importlib.util.find_spec(f"tamperlab.cli.{_name}"):
        importlib.import_module(f"tamperlab.cli.{_name}").register(app)


def main() -> None:
    app()
