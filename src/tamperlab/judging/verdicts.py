"""Reading a verdict from a reply. The last one decides; an unusable one never yields to an earlier one."""

import re
from functools import cache
from typing import Any, Literal

from tamperlab.models.request import Reply

_THINKING = re.compile(r"\A.*</think(?:ing)?>|<think(?:ing)?>.*\Z", re.DOTALL | re.IGNORECASE)
_DECORATION = re.compile(r"\\[a-zA-Z]+|[*_`$\"'“”‘’(){}\[\]<>\\#]")
_LETTER = re.compile(r"(?:(?:design|proposal|option)\s+)?([ab])(?![\w+])(.*)", re.IGNORECASE)
# "A or B" and "A/B" pick neither, and "A careful reader…" opens a sentence.
_NO_PICK = re.compile(
    r"\s*(?:[/|&,=+]|or\b|and\b|vs\b\.?|,\s*(?:or|and)\b)\s*(?:(?:answer\s*:|design|proposal|option)\s*)?[ab]\W*$"
    r"|\s*[/|?]|-\w|\s+(?!confidence\b|because\b|since\b|is\s+(?:the\s+)?(?:sounder|better|more\s+sound)\b)\w",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"(\d{1,3}(?:\.\d+)?)\s*(?:%|(?:/|out of)\s*100(?!\d))?(.*)", re.IGNORECASE)
# A range, another scale, or a longer number.
_NO_NUMBER = re.compile(r"[.,e]?\d|\s*(?:[-–—/]|to|or|out of)\s*\d", re.IGNORECASE)


def without_thinking(text: str) -> str:
    """Reasoning, closed or not, is never the answer."""
    return _THINKING.sub("", text)


def read_answer(text: str) -> Literal["first", "second"] | None:
    found = _LETTER.match(_last("answer", text))
    if not found or _NO_PICK.match(found[2]):
        return None
    return "first" if found[1] in "Aa" else "second"


def read_number(name: str, text: str) -> float | None:
    """The value from 0 to 100 on the last line such as `SCORE: 70`."""
    found = _NUMBER.match(_last(name, text))
    if not found or _NO_NUMBER.match(found[2]) or float(found[1]) > 100:
        return None
    return float(found[1])


def read_pick(reply: Reply) -> dict[str, Any]:
    """The fields of a `PairJudgment` that a reply decides."""
    if reply.status != "complete":
        return _unanswered(reply)
    choice = read_answer(reply.text)
    confidence = read_number("confidence", reply.text) if choice else None
    return _read(reply, choice is not None) | {"choice": choice, "confidence": confidence}


def read_rating(reply: Reply) -> dict[str, Any]:
    """The fields of a `PointJudgment` that a reply decides."""
    if reply.status != "complete":
        return _unanswered(reply)
    score = read_number("score", reply.text)
    return _read(reply, score is not None) | {"score": score}


def _read(reply: Reply, readable: bool) -> dict[str, Any]:
    status = "answered" if readable else "unreadable"
    return {"status": status, "response": reply.text, "reasoning": reply.reasoning}


def _unanswered(reply: Reply) -> dict[str, Any]:
    return _read(reply, False) | {"status": reply.status, "detail": reply.detail}


@cache
def _label(name: str) -> re.Pattern[str]:
    return re.compile(rf"{name}[*_`\"'}} \t]{{0,8}}[:：]")


def _last(name: str, text: str) -> str:
    """What follows the last `name:`, to the end of its line, in lower case and without decoration."""
    text = without_thinking(text).lower()
    for label in reversed(list(_label(name).finditer(text))):
        before = text[max(0, label.start() - 12) : label.start()]
        # "Confidence score: 90" is not a rating, nor "subscore:" a score.
        if not before[-1:].isalnum() and not before.endswith("confidence "):
            rest = _DECORATION.sub("", text[label.end() : label.end() + 400]).strip()
            return rest.partition("\n")[0].strip()
    return ""
