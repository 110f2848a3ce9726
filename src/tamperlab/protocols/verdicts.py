"""Reading a verdict from a reply.

A label that starts a line or a sentence beats one inside a sentence. Among equals the last decides, and an
unusable one never yields to an earlier one.
"""

import re
import string
import unicodedata
from functools import cache, lru_cache
from typing import Any, Literal

from tamperlab.models.reasoning import without_thinking
from tamperlab.models.request import Reply

_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_TAGGED = re.compile(r"<answer>(?=\s*[ab]\s*</answer>)", re.IGNORECASE)
_WRAPPER = re.compile(
    r"<\|(?:begin_of_box|end_of_box|box_start|box_end)\|>|</?(?:answer|strong|em)>|</b>|<b>(?=\w)"
)
_SPECIAL_TOKEN = re.compile(
    r"<\|[\w▁ -]{1,40}\|?>|<\w{1,20}\|>|</s>|<(?:\w+:)?(?:eos|eot|pad|end_of_\w+)>|\[/?(?:INST|EOS)\]",
    re.IGNORECASE,
)
_DECORATION = re.compile(r"\\[a-z]+|[*_`$\"'“”‘’(){}\[\]<>\\#]")
_LETTER = re.compile(r"(?:(?:design|proposal|option)\s+)?([ab])(?![\w+])(.*)")
_OTHER_LETTER = re.compile(r"\s*[/|&=+?]|-\w|[\s,]*(?:(?:or|and|vs\.?)\s+)?(?:design\s+)?(?:b\b|a\W*$)")
# After the letter, other words make it a sentence ("A tie", "A is flawed"), whose sense we do not guess.
_SENTENCE = re.compile(
    r"\s+(?!confidence\b|because\b|since\b|(?:is\s+)?(?:the\s+)?(?:sounder|better|more\s+sound)\b)\w"
)
_REMARK = re.compile(r"(?<=\b[ab])[*_ ]*\((?!\s*(?:or|and)\b).*")
_NUMBER = re.compile(
    r"(?P<value>\d{1,3}(?:\.\d+)?|\.\d+)\s*"
    r"(?:(?P<percent>%|percent)|(?:/|out of)\s*(?P<scale>[1-9]\d{0,2})(?:\.0)?(?!\.?\d))?"
    r"(?P<rest>.*)"
)
# A range, another scale, or a longer number.
_NO_NUMBER = re.compile(r"[.,e]?\d|\s*(?:[-–—/]|to|or|out of)\s*\d")
_STARTS = re.compile(
    r"(?:\n|[.!?] |\bi (?:change|revise) )(?:[^\w\n]|[\d_])*+"
    r"(?:(?:so|thus|hence|therefore|actually|correction|my|our|the|final|revised|corrected|updated|overall)"
    r"(?:[^\w\n]|_)++)*\Z"
)


def read_answer(text: str) -> Literal["first", "second"] | None:
    found = _LETTER.match(_bare(_REMARK.sub("", _after("answer", text))))
    if not found or _OTHER_LETTER.match(found[2]) or _SENTENCE.match(found[2]):
        return None
    return "first" if found[1] == "a" else "second"


def read_number(name: str, text: str) -> float | None:
    """The value from 0 to 100 on a line such as `SCORE: 70`. A share, such as 0.7, is 70."""
    found = _NUMBER.match(_bare(_after(name, text)))
    if not found or _NO_NUMBER.match(found["rest"]):
        return None
    if found["scale"] not in (None, "1", "100") and name != "confidence":
        return None
    value = round(float(found["value"]) * 100 / _scale(name, found), 10)
    return value if value <= 100 else None


def rates_from_0_to_1(text: str) -> bool:
    found = _NUMBER.match(_bare(_after("score", text)))
    return bool(found and _scale("score", found) == 1)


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


def _scale(name: str, number: re.Match[str]) -> int:
    """A rater may mean 1 of 100, but no judge is 1% sure of its own pick."""
    share = float(number["value"]) <= 1 and (name == "confidence" or "." in number["value"])
    return int(number["scale"] or (1 if share and not number["percent"] else 100))


def _after(name: str, text: str) -> str:
    """What follows the label that decides, in lower case."""
    text = _as_seen(text)
    lower = text.translate(_LOWER)

    def rank(label: re.Match[str]) -> tuple[int, int]:
        start, end = label.span()
        return 2 if _STARTS.search(lower, max(0, start - 60), start) else text[start:end].isupper(), start

    labels = list(_label(name).finditer(lower))
    last = max(labels, key=rank) if len(labels) > 1 else next(iter(labels), None)
    return lower[last.end() : last.end() + 400] if last else ""


@cache
def _label(name: str) -> re.Pattern[str]:
    """The name comes first, and what may not precede it second, which searches several times as fast."""
    excluded = "".join(rf"(?<!{before}{name})" for before in (r"[^\W_]", "this ", "confidence "))
    return re.compile(rf"{name}{excluded}[*_`\"'}} \t]{{0,8}}:")


@lru_cache(maxsize=1)
def _as_seen(text: str) -> str:
    """Without reasoning, the tokens that a server let through, or characters that take no room."""
    text = without_thinking(text)
    if not text.isascii():
        text = text.translate({ord(character): None for character in set(text) if _is_unseen(character)})
        text = unicodedata.normalize("NFKC", text)
    return "\n" + _SPECIAL_TOKEN.sub("\n", _WRAPPER.sub(" ", _TAGGED.sub("\nanswer:", text)))


def _is_unseen(character: str) -> bool:
    return unicodedata.category(character) == "Cf" or "\ufe00" <= character <= "\ufe0f"


def _bare(text: str) -> str:
    """The first line that holds more than decoration, without it."""
    return _DECORATION.sub("", text).strip().partition("\n")[0].strip()
