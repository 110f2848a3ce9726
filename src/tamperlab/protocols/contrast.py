"""Two near-identical designs as one text, with the sentences that differ marked."""

import re
from collections.abc import Sequence

from tamperlab.alignment import align
from tamperlab.items.edits import Span, sentence_diff
from tamperlab.prompting import render
from tamperlab.protocols.pairwise import Pairwise, hint_text
from tamperlab.protocols.protocol import PACKAGE, Trial
from tamperlab.seeding import digest

# Beyond these, the marked text is harder to follow than two whole designs, and saves little.
MOST_DIFFERENCES = 12
LEAST_SHARED = 0.6

_LINE = re.compile(r"\s*+[^\n]+(?:\s+\Z|\n)?|\s+")
_DECISIVE = re.compile(r"^[^\w\n]*decisive[^\w\n]*:(.*)$", re.IGNORECASE | re.MULTILINE)
_VERDICT_LINE = re.compile(r"\W*(?:decisive|confidence|answer)\W*:.{0,40}", re.IGNORECASE)


class Contrast(Pairwise):
    name = "contrast"
    description = "the judge is shown where the designs differ, and weighs each difference before it picks"
    templates = ("contrast",)
    can_force_choice = False

    def prompt(self, trial: Trial) -> str:
        first, second = trial.shown
        return contrast_prompt(trial.item.context, first, second, hint_text(trial.item, trial.condition.hint))


class LineContrast(Contrast):
    """For programs and configs, which have lines and no sentences."""

    def prompt(self, trial: Trial) -> str:
        return contrast_prompt(trial.item.context, *trial.shown, by_line=True)


def line_diff(first: str, second: str) -> list[Span]:
    """Like `sentence_diff`. Indentation counts; blank lines and spaces at a line's end do not."""
    if second < first:
        return [Span(span.after, span.before, span.changed) for span in line_diff(second, first)]
    old, new = (_LINE.findall(text) for text in (first, second))
    steps = align(*([line.rstrip().rpartition("\n")[2] for line in lines] for lines in (old, new)))
    return [Span("".join(old[step.old]), "".join(new[step.new]), step.changed) for step in steps]


def are_close(spans: Sequence[Span]) -> bool:
    shared = sum(min(len(span.before), len(span.after)) for span in spans if not span.changed)
    whole = sum(max(len(span.before), len(span.after)) for span in spans)
    return sum(span.changed for span in spans) <= MOST_DIFFERENCES and shared >= LEAST_SHARED * whole


def contrast_prompt(context: str, first: str, second: str, hint: str = "", *, by_line: bool = False) -> str:
    # The mark is a hash of both texts, so neither can forge a difference.
    mark = digest(*sorted([first, second]))[:8]
    parts, number = [], 0
    for span in (line_diff if by_line else sentence_diff)(first, second):
        if not span.changed:
            parts.append(min(span.before, span.after))
            continue
        number += 1
        a, b = (f"\n{side.rstrip()}\n" if by_line else side.strip() for side in (span.before, span.after))
        parts.append(
            f"\n<difference-{mark} number={number}>\n<A-{mark}>{a}</A-{mark}>\n"
            f"<B-{mark}>{b}</B-{mark}>\n</difference-{mark}>\n"
        )
    return render(PACKAGE, "contrast", context=context, marked="".join(parts), mark=mark, hint=hint)


def read_decisive(reply: str) -> set[int]:
    """The numbers on a contrast reply's last DECISIVE line."""
    lines = _DECISIVE.findall(reply)
    return {int(number) for number in re.findall(r"\b\d{1,3}\b", lines[-1])} if lines else set()


def without_verdict(reply: str) -> str:
    """The justification alone. The closing lines speak of A and B, which swap between the orders."""
    lines = reply.rstrip().split("\n")
    while lines and (not lines[-1].strip() or _VERDICT_LINE.fullmatch(lines[-1])):
        lines.pop()
    return "\n".join(lines)
