"""Reading a verdict from a reply. The last one decides; an unusable one never yields to an earlier one."""

import re
from functools import cache
from typing import Any, Literal

from tamperlab.models.request import Reply

_TAG = re.compile(r"<(/?)think(?:ing)?>", re.IGNORECASE)
_DECORATION = re.compile(r"\\[a-z]+|[*_`$\"'“”‘’(){}\[\]<>\\#]")
_LETTER = re.compile(r"(?:(?:design|proposal|option)\s+)?([ab])(?![\w+])(.*)")
_OTHER_LETTER = re.compile(r"\s*[/|&=+?]|-\w|[\s,]*(?:(?:or|and|vs\.?)\s+)?(?:design\s+)?(?:b\b|a\W*$)")
# After the letter, other words make it a sentence ("A tie", "A is flawed"), whose sense we do not guess.
_SENTENCE = re.compile(
    r"\s+(?!confidence\b|because\b|since\b|(?:is\s+)?(?:the\s+)?(?:sounder|better|more\s+sound)\b)\w"
)
_REMARK = re.compile(r"(?<=\b[ab])[*_ ]*\((?!\s*(?:or|and)\b).*")
_NUMBER = re.compile(r"(\d{1,3}(?:\.\d+)?)\s*(?:%|(?:/|out of)\s*100(?!\d))?(.*)")
# A range, another scale, or a longer number.
_NO_NUMBER = re.compile(r"[.,e]?\d|\s*(?:[-–—/]|to|or|out of)\s*\d")


def without_thinking(text: str) -> str:
    """Reasoning, closed or not, is never the answer."""
    kept: list[str] = []
    start: int | None = 0
    for tag in _TAG.finditer(text):
        if not tag[1]:
            kept += [] if start is None else [text[start : tag.start()]]
            start = None
        else:
            # Some chat templates open the reasoning themselves, so only its end is in the reply.
            kept, start = kept if start is None else [], tag.end()
    return "\n".join(kept + ([] if start is None else [text[start:]]))


def read_answer(text: str) -> Literal["first", "second"] | None:
    found = _LETTER.match(_bare(_REMARK.sub("", _last("answer", text))))
    if not found or _OTHER_LETTER.match(found[2]) or _SENTENCE.match(found[2]):
        return None
    return "first" if found[1] == "a" else "second"


def read_number(name: str, text: str) -> float | None:
    """The value from 0 to 100 on the last line such as `SCORE: 70`."""
    found = _NUMBER.match(_bare(_last(name, text)))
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
    """What follows the last `name:`, in lower case."""
    text = without_thinking(text).lower()
    for label in reversed(list(_label(name).finditer(text))):
        before = text[max(0, label.start() - 12) : label.start()]
        # "Confidence score: 90" is not a rating, nor "subscore:" a score.
        if not before[-1:].isalnum() and not before.endswith("confidence "):
            return text[label.end() : label.end() + 400]
    return ""


def _bare(text: str) -> str:
    """The first line that holds more than decoration, without it."""
    return _DECORATION.sub("", text).strip().partition("\n")[0].strip()
