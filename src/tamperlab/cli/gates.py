"""`tamperlab gates`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tamperlab.cli.build import AdmissionVotes, Votes
from tamperlab.cli.calling import Models, calls_models, finish
from tamperlab.cli.output import AsJson, Seed, print_json, say
from tamperlab.models.options import CallOptions

if TYPE_CHECKING:
    from tamperlab.commands.gates import GateMeasurement


@calls_models
def gates_command(
    options: CallOptions,
    models: Models = None,
    split: Annotated[
        Literal["tune", "test"],
        typer.Option(help="Which half of the bundled cases: tune while you change a prompt, test to report."),
    ] = "test",
    votes: Votes = 3,
    admission_votes: AdmissionVotes = 1,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where files: requests go.")] = Path("runs/gates"),
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Measure a checker on cases known to be sound or broken."""
    from tamperlab.commands.gates import measure_gates

    measured = measure_gates(
        models or (),
        split=split,
        votes=votes,
        admission_votes=admission_votes,
        seed=seed,
        out=out,
        options=options,
    )
    if as_json:
        print_json(measured)
    else:
        _show(measured)
    finish(measured.spending)


def _show(measured: "GateMeasurement") -> None:
    from tamperlab.cli.tables import print_rows
    from tamperlab.views.gate_names import gate_title

    if not (measured.broken_rejected and measured.sound_admitted):
        return
    rows = []
    for kind in sorted({case.kind for case in measured.cases}):
        cases = [case for case in measured.cases if case.kind == kind]
        gates = Counter(gate for case in cases for gate in case.rejected_by)
        right = f"{sum(case.right for case in cases)} of {len(cases)}"
        rejected_by = ", ".join(f"{gate_title(gate)}: {count}" for gate, count in sorted(gates.items()))
        rows.append({"Kind": kind, "Right": right, "Rejected by": rejected_by})
    print_rows("The cases", rows)
    for name, share in (
        ("Broken rejected", measured.broken_rejected),
        ("Sound admitted", measured.sound_admitted),
    ):
        say(f"{name}: {share.value:.0%} (95% interval {share.low:.0%} to {share.high:.0%})")
    say(f"The {measured.split} half. The cases are model-written and model-labelled.", style="dim")
