"""The report's own words: its opening figures, its warnings, its caveats and the methods paragraph."""

from math import isclose

from tamperlab.protocols.protocol import PROTOCOLS
from tamperlab.report.findings import Findings
from tamperlab.scoring.results import Row
from tamperlab.scoring.standings import FLAGS, name_of
from tamperlab.stats.intervals import FEW_PAPERS
from tamperlab.views.tables import cell_text, figure
from tamperlab.views.words import counted, listed

CAVEATS = (
    "Real proposals have several weaknesses and no matched counterpart, so these accuracies are optimistic.",
    "Recognising a flaw is not the same as avoiding one.",
    "Unless the item set says otherwise, models built and checked the items, so some labels are wrong, and a "
    "gap of a few points between judges may be label noise.",
    "tamperlab is an independent implementation of the Tampered ML method (Ebadian et al., "
    "arXiv:2610.32114), and its scores are not comparable with that paper's.",
)
_HINTS = {"flawed": "that one design is flawed", "category": "the flaw's category"}


def _size(findings: Findings) -> tuple[int, int]:
    """The items of the headline that anyone judged, and their papers."""
    papers = [item.paper_id for item in findings.scope.items.values() if item.id in findings.judged]
    return len(papers), len(set(papers))


def facts(findings: Findings) -> list[tuple[str, str]]:
    rows, (items, papers) = findings.board.judges, _size(findings)
    models = {row.judge for row in findings.models(rows)}
    counts = {
        "Items": items,
        "Twins": sum(bool(item.twin_of) and item.id in findings.judged for item in findings.items),
        "Papers": papers,
        "Models": len(models),
        "Baselines": len({row.judge for row in rows if row.judge.startswith("baseline:")}),
        "Conditions": len({row.condition for row in rows}),
        "Judgments": sum(row.statuses.total() - row.statuses["error"] for row in findings.outcomes.values()),
    }
    return [(label, f"{count:,}") for label, count in counts.items() if count]


def summary(findings: Findings) -> str:
    rows = findings.main_rows
    if not rows or not (headline := figure(rows[0].headline)):
        return ""
    best = rows[0]
    did = PROTOCOLS[best.protocol].success
    text = f"{name_of(best)} {did} on {headline.text} of {counted(best.items, 'item')}"
    text += f" (95% interval {headline.interval}%)."
    table = findings.groups[best.condition._replace(effort=None)]
    above = [row for row in table if _is_above(row, best)]
    rivals = [row for row in rows[1:] if row.rank]
    if best.rank and rivals:
        tied = sum(row.name in best.rank.tied_with for row in rivals)
        share = "any" if tied == len(rivals) else tied
        others = f"{share} of the {len(rivals)} others" if len(rivals) > 1 else rivals[0].name
        lead = (
            f"cannot be told apart from {others}" if tied else "is clearly ahead of the other ranked models"
        )
        place = "comes first among the ranked models" if above else "scores highest"
        if level := [row.name for row in table if row is not best and _is_level(row, best)]:
            sharers = listed(level) if len(level) <= 3 else counted(len(level), "other row")
            place = f"shares {'its' if above else 'the highest'} score with {sharers}"
        where = " in the main comparison" if len(findings.groups) > 1 else ""
        text += f" It {place}{where}, {'but' if tied and not level else 'and'} {lead}."
    if above:
        top = max(above, key=lambda row: row.headline.value if row.headline else 0)
        score = f"{cell_text(figure(top.headline and top.headline.value))} of {counted(top.items, 'item')}"
        more = f", and below {counted(len(above) - 1, 'other row')}" if above[1:] else ""
        text += f" It stands below {name_of(top)}, with {score}{more}."
    return text


def _is_level(row: Row, best: Row) -> bool:
    """By rank where both have one, and otherwise by their own figures."""
    if row.rank and best.rank:
        return isclose(row.rank.accuracy, best.rank.accuracy)
    return bool(row.headline and best.headline and isclose(row.headline.value, best.headline.value))


def _is_above(row: Row, best: Row) -> bool:
    """By its own figure or by its rank. Baselines, mixed rows and rows without a rank all count."""
    if row.rank and best.rank and row.rank.accuracy > best.rank.accuracy:
        return True
    return bool(row.headline and best.headline and row.headline.value > best.headline.value)


def notices(findings: Findings) -> list[str]:
    board, (_, papers) = findings.board, _size(findings)
    found = []
    if incomplete := [row for row in board.judges if "incomplete" in row.flags]:
        found.append(
            f"Incomplete: {len(incomplete)} of {counted(len(board.judges), 'row')}. Their unfinished "
            "items are left out, so their figures can still change."
        )
    if cut := [row.name for row in board.judges if "prompt_cut" in row.flags]:
        found.append(f"For {listed(cut)}: {FLAGS['prompt_cut'][1]}.")
    if papers < FEW_PAPERS:
        found.append(
            f"These items come from {counted(papers, 'paper')}, so the intervals are wide. Read them before "
            "the point estimates."
        )
    if board.easy_left_out:
        found.append(f"Left out as easy by the difficulty filter: {counted(board.easy_left_out, 'item')}.")
    return found


def methods(findings: Findings, version: str) -> str:
    board, (items, papers) = findings.board, _size(findings)
    rows = board.judges
    judges = dict.fromkeys(row.judge for row in rows if row.name in findings.outcomes)
    protocols = dict.fromkeys(row.protocol for row in rows)
    sentences = [
        f"Using tamperlab {version}, we evaluated {counted(len(judges), 'judge')} ({listed(judges)}) on "
        f"{counted(items, 'item')} from {counted(papers, 'paper')}.",
        "Each item pairs an original experiment design with a copy that has one planted flaw.",
        *(f"In the {protocol} protocol, {PROTOCOLS[protocol].description}." for protocol in protocols),
    ]
    if any(row.per_order for row in rows):
        sentences.append(
            "Each pair was shown in both orders: both-orders accuracy is the share of items with the "
            "original picked both times (chance 25%), and per-order accuracy the share of presentations "
            "(chance 50%)."
        )
    if hints := [text for hint, text in _HINTS.items() if any(row.hint == hint for row in rows)]:
        sentences.append(f"In separate conditions the judge was told {' or '.join(hints)}.")
    if efforts := dict.fromkeys(row.effort for row in rows if row.effort):
        sentences.append(f"Reasoning effort, where set, was {listed(efforts, 'or')}.")
    if any(row.subset for row in rows):
        sentences.append("On a subset chosen from earlier misses, the plain condition was sampled afresh.")
    if (repeats := max(row.repeats for row in rows)) > 1:
        sentences.append(f"Items were judged up to {repeats} times, and averaged over their repeats.")
    if board.easy_left_out:
        sentences.append(f"We left out {counted(board.easy_left_out, 'item')} that a panel of models solved.")
    sentences.append(
        "Ties and declined, truncated or unreadable replies count as wrong; "
        "items with a failed call are left out."
    )
    if used := sorted({row.headline.method for row in rows if row.headline}):
        bootstrap = f"a bootstrap of {board.resamples:,} resamples"
        ways = (bootstrap if method == "bootstrap" else f"the {method} method" for method in used)
        sentences.append(
            f"Intervals are 95% and treat papers as the independent units, by {listed(ways, 'or')}."
        )
    if board.differences or board.effects:
        sentences.append("Comparisons are paired on the same items.")
    if panel := dict.fromkeys(row.judge for row in rows if "panel" in row.flags):
        sentences.append(f"The items were selected against {listed(panel)}, which lowers those scores.")
    for flag in ("own_prompt", "forced_choice", "prompt_cut"):
        if flagged := dict.fromkeys(row.judge for row in rows if flag in row.flags):
            sentences.append(f"For {listed(flagged)}: {FLAGS[flag][1]}.")
    if graders := sorted({grade.grader for grade in findings.grades}):
        sentences.append(f"Findings on rationales are model-labelled, by {listed(graders)}.")
    return " ".join([*sentences, *CAVEATS])
