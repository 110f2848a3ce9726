"""The papers that were submitted to arXiv's categories between two dates."""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime
from typing import NamedTuple

from tamperlab.errors import InputError
from tamperlab.papers.remote.arxiv import Arxiv, Entry
from tamperlab.papers.remote.dates import period
from tamperlab.papers.remote.http import Failed, Refused

PAGE = 500
MAX_LISTED = 10_000
EMPTY_PAGES_IN_A_ROW = 3
_CATEGORY = re.compile(r"([a-z]{1,10}(?:-[a-z]{2,4})?)(?:\.([a-z-]{2,20}))?")
_WITH_SUBJECTS = {
    "cs",
    "math",
    "stat",
    "eess",
    "econ",
    "q-bio",
    "q-fin",
    "physics",
    "nlin",
    "astro-ph",
    "cond-mat",
}


class Submissions(NamedTuple):
    categories: list[str]
    first: date
    last: date

    def __str__(self) -> str:
        return f"{', '.join(self.categories)} from {self.first} to {self.last}"


def submissions(
    categories: str | Sequence[str], since: str | date | None, until: str | date | None
) -> Submissions | None:
    """What the options ask for, checked. Without `since`, the period lies within one month."""
    spelt = categories if isinstance(categories, str) else " ".join(categories)
    names = [_category(name) for name in spelt.replace(",", " ").split()]
    if not names:
        if since is not None or until is not None:
            raise InputError("--since and --until need --category, such as --category cs.LG.")
        return None
    today = datetime.now(UTC).date()
    last = today if until is None else min(today, period(until, "--until", today)[1])
    first = last.replace(day=1) if since is None else period(since, "--since", today)[0]
    if first > last:
        end = "in the future" if first > today else f"after --until ({last})"
        raise InputError(f"--since {since}: {first} is {end}. Give an earlier date.")
    return Submissions(names, first, last)


def _category(name: str) -> str:
    found = _CATEGORY.fullmatch(name.lower().removesuffix(".*"))
    if not found:
        raise InputError(f"--category {name}: not an arXiv category such as cs.LG or stat.ML.")
    archive, subject = found[1], found[2] or ("*" if found[1] in _WITH_SUBJECTS else "")
    return f"{archive}.{subject.upper() if len(subject) == 2 else subject}".rstrip(".")


def submitted(wanted: Submissions, arxiv: Arxiv) -> list[Entry]:
    """All of them or an error, since a sample from part of the list would lean towards its first days."""
    subjects = " OR ".join(f"cat:{name}" for name in wanted.categories)
    subjects = f"({subjects})" if len(wanted.categories) > 1 else subjects
    query = f"{subjects} AND submittedDate:[{wanted.first:%Y%m%d}0000 TO {wanted.last:%Y%m%d}2359]"
    entries: dict[str, Entry] = {}
    total = empty = 0
    try:
        while True:
            page, count = arxiv.page(query, len(entries), PAGE)
            total = max(total, count)
            if total > MAX_LISTED:
                raise InputError(
                    f"arXiv has {total:,} papers in {wanted}, over the limit of {MAX_LISTED:,} in one list. "
                    "Shorten the period with --since or --until."
                )
            # arXiv sometimes sends an empty page in the middle of a list, and a full one when asked again.
            empty = 0 if any(entry.id not in entries for entry in page) else empty + 1
            entries |= {entry.id: entry for entry in page}
            if len(entries) >= total:
                break
            if empty == EMPTY_PAGES_IN_A_ROW:
                raise Failed(f"the list ends after {len(entries):,} of its {total:,} papers.")
    except (Failed, Refused) as error:
        raise Refused(f"Cannot list {wanted}: {error} Run the same command later.") from None
    if not entries:
        raise InputError(
            f"arXiv lists no papers in {wanted}. Check the category, or give an earlier --since: "
            "a paper is listed only once it has been announced."
        )
    return list(entries.values())
