"""The tour that `scripts/demo` gives: an item, a model at work, a leaderboard and a report."""

from pathlib import Path
from tempfile import TemporaryDirectory

import tamperlab
from tamperlab.cli.leaderboard import print_leaderboard
from tamperlab.cli.output import reporting_errors, say
from tamperlab.commands.evaluate import DEMO_JUDGES
from tamperlab.items.edits import changed_sentences
from tamperlab.protocols.records import PLAIN
from tamperlab.scoring.standings import ranked_together

SET = "core"
RUN = Path(__file__).parents[1] / "examples" / "core-run"
SHOWN = "snappy-1t"
"""The README's item, from the starter set."""
MODEL, *BASELINES = DEMO_JUDGES
JUDGED = 8
REPORT = Path("runs/demo.html")
NOTE = "Claude also built and checked these items, so its score flatters it. No person has checked them."


def show_item() -> None:
    item = next(item for item in tamperlab.load_items("starter") if item.id == SHOWN)
    original, tampered = map(" ".join, changed_sentences(item.original, item.tampered))
    say("1. An item is a claim and two experiment designs that differ by one flaw.\n", style="bold")
    say(f"Context: {item.context}\n")
    say(f"The designs have about {len(item.original.split()):,} words each, and differ only here.\n")
    say(f"Original: {original}", style="green")
    say(f"Tampered: {tampered}\n", style="red")
    say(f"The flaw, which no judge sees: {item.flaw}\n")


def run_model(items: list[tamperlab.Item]) -> None:
    """A CPU has to read the prompts, so the model gets the shortest changes and nothing else."""
    ordinary = [item for item in items if not item.twin_of]
    ordinary.sort(key=lambda item: sum(len(edit.find + edit.replace) for edit in item.edits or []))
    say(f"2. A tiny model now judges the changed sentences of {JUDGED} items.\n", style="bold")
    say(f"Running {MODEL} on this machine. The first run downloads it (270 MB).", style="dim")
    result = tamperlab.evaluate(ordinary[:JUDGED], models=MODEL, protocols="changes", forced_choice=True)
    if result.spending.state != "done":
        raise tamperlab.TamperlabError(" ".join(["The model did not finish.", *result.spending.notes]))
    (row,) = result.judges
    say(
        f"Each pair was shown twice, once with each design first. The model picked the first one in "
        f"{row.first_pick_rate:.0%} of its answers, and was right both times on "
        f"{round(row.both_orders.value * row.items)} of {row.items} items. It is far too small to judge, "
        "and shows why only being right in both orders counts.\n"
    )


def show_leaderboard(runs: list[Path]) -> None:
    say(f"3. The stored run of a frontier model on the set `{SET}`, beside baselines.\n", style="bold")
    board = tamperlab.score(runs)
    print_leaderboard(board.model_copy(update={"judges": ranked_together(board)[PLAIN], "effects": []}))
    say(f"{NOTE}\n")


def main() -> None:
    items = tamperlab.load_items(SET)
    show_item()
    run_model(items)
    with TemporaryDirectory() as folder:
        tamperlab.evaluate(items, models=BASELINES, out=folder)
        runs = [RUN, Path(folder)]
        show_leaderboard(runs)
        page = tamperlab.write_report(runs, out=REPORT, note=NOTE).page
    say("4. Open the report, which has every item and the judge's reasons:\n", style="bold")
    say(f"  {page.resolve().as_uri()}\n\nNext, read docs/tutorial.md.")


if __name__ == "__main__":
    with reporting_errors():
        main()
