"""What a grader found, as both the terminal and the report show it."""

from collections.abc import Sequence

from tamperlab.explain.rationales import MODES, NAMED, Explained
from tamperlab.stats.intervals import Counted
from tamperlab.views.tables import Dots, Heat, Name, Section, Table, figure, section, table


def rationales_section(rows: Sequence[Explained]) -> Section | None:
    graders = sorted({row.grader for row in rows})

    def name(row: Explained) -> Name:
        return Name(row.name, (f"graded by {row.grader}",) if len(graders) > 1 else ())

    return section(
        "rationales",
        "Failure modes",
        f"A grader ({', '.join(graders)}) read each pair of rationales, knowing the planted flaw. A finding "
        "counts only if the words that the grader quoted for it are in the rationale.",
        table(
            "named-flaw",
            "How often a rationale named the planted flaw",
            [
                {"Judge": name(row)}
                | {
                    heading: figure(Counted(estimate, row.counts[field]))
                    for field, heading in NAMED.items()
                    if (estimate := getattr(row, field))
                }
                for row in rows
            ],
            "Items are grouped by the number of orders in which the judge was right. A judge that names the "
            "flaw and still picks the tampered design failed in weighing it, not in seeing it.",
            Dots(list(NAMED.values())),
        ),
        table(
            "failure-modes",
            "Failure modes, among items not right in both orders",
            [
                {"Judge": name(row)}
                | {MODES[mode][0]: figure(Counted(share, row.missed)) for mode, share in row.modes.items()}
                for row in rows
                if row.missed
            ],
            "An item can show several modes, or none. "
            + " ".join(f"{label}: {meaning}." for label, meaning in MODES.values()),
            Heat(),
        ),
        _grading([(name(row), row) for row in rows]),
        model_labelled=True,
    )


def _grading(rows: Sequence[tuple[Name, Explained]]) -> Table | None:
    return table(
        "grading",
        "What was graded, and what code checked",
        [
            {
                "Judge": name,
                "Pairs graded": row.graded,
                "Grader failed": row.ungraded,
                "Findings discarded": row.discarded,
                "Citations found": row.citations.get("found", 0),
                "Not found": row.citations.get("not_found", 0),
                "Unverified": row.citations.get("unverified", 0),
            }
            for name, row in rows
        ],
        "A citation is looked for in the text that the judge attributed it to. It is unverified if it is a "
        "paraphrase, or cites a paper that was not supplied.",
    )
