"""Reading a verdict from a reply. The last one decides; an unusable one never yields to an earlier one."""

import re
import unicodedata
from collections.abc import Callable
from functools import partial
from typing import Any, Literal, TypeVar

from tamperlab.models.reasoning import without_thinking
from tamperlab.models.request import Reply

Value = TypeVar("Value")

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
    r"(?:(?P<percent>%|percent|(?:/|out of)\s*100(?!\d))|(?P<share>(?:/|out of)\s*1(?:\.0)?(?!\.?\d)))?"
    r"(?P<rest>.*)"
)
# A range, another scale, or a longer number.
_NO_NUMBER = re.compile(r"[.,e]?\d|\s*(?:[-–—/]|to|or|out of)\s*\d")

# What stands before a label in its clause tells a verdict ("My final answer:") from talk of one.
_CLAUSE = re.compile(r"[^.!?,;:\n]*\Z")
_ANNOUNCES = re.compile(
    r"[\W\d_]*(?:(?:so|thus|hence|therefore|actually|then|my|our|the|overall|correct|soundness)[\W_]+)*"
    r"|.*\b(?:final|revised?|corrected|updated?|changed?|new)\b(?: my| the)?[\W_]*"
)
_ALONE = re.compile(r"(?:design )?[ab]\W*|(?:neither|both|none|tie)\b.*")
_ASIDE = re.compile(
    r"^[\W\d_]*(?:why|how)\b"
    r"|\b(?:this|wrong|incorrect|other|rejected|alternative|confidence"
    r"|(?:(?:reason|rationale|explanation|justification|evidence|basis|note|comment|confidence)\w*"
    r" (?:for|of|on|in|about|behind)|(?:explain|justify|support|defend)\w*)"
    r"(?: my| the| our)?(?: final)?) [*_`]*\Z"
)


def read_answer(text: str) -> Literal["first", "second"] | None:
    return _last("answer", text, _side)


def read_number(name: str, text: str) -> float | None:
    """The value from 0 to 100 on the last line such as `SCORE: 70`. A share, such as 0.7, is 70."""
    return _last(name, text, partial(_percent, one_is_all=name == "confidence"))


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


def _side(text: str) -> Literal["first", "second"] | None:
    found = _LETTER.match(_bare(_REMARK.sub("", text)))
    if not found or _OTHER_LETTER.match(found[2]) or _SENTENCE.match(found[2]):
        return None
    return "first" if found[1] == "a" else "second"


def _percent(text: str, *, one_is_all: bool) -> float | None:
    """A rater may mean 1 of 100, but no judge is 1% sure of its own pick."""
    found = _NUMBER.match(_bare(text))
    if not found or _NO_NUMBER.match(found["rest"]):
        return None
    value = float(found["value"])
    if found["share"] or (not found["percent"] and value <= 1 and (one_is_all or "." in found["value"])):
        value = round(value * 100, 10)
    return value if value <= 100 else None


def _last(name: str, text: str, read: Callable[[str], Value | None]) -> Value | None:
    """What follows the last `name:`. A later label in mid-sentence can only put it in doubt."""
    text = _as_seen(without_thinking(text))
    in_passing: list[Value | None] = []
    for label in reversed(list(re.finditer(rf"(?<![^\W_]){name}[*_`\"'}} \t]{{0,8}}:", text, re.IGNORECASE))):
        before = _CLAUSE.findall(text[max(0, label.start() - 60) : label.start()])[0].lower()
        after = text[label.end() : label.end() + 400].lower()
        as_asked = label[0].isupper() and not before.endswith(('"', "“", "'", "‘"))
        if _ASIDE.search(before):
            continue
        value = read(after)
        if as_asked or _ANNOUNCES.fullmatch(before) or _ALONE.fullmatch(_bare(after)):
            return value if set(in_passing) <= {value, None} else None
        in_passing.append(value)
    return in_passing[0] if in_passing else None


def _as_seen(text: str) -> str:
    """Without the tokens that a server let through, or characters that take no room."""
    text = text.translate({ord(character): None for character in set(text) if _is_unseen(character)})
    return _SPECIAL_TOKEN.sub("\n", _WRAPPER.sub(" ", unicodedata.normalize("NFKC", text)))


def _is_unseen(character: str) -> bool:
    return unicodedata.category(character) == "Cf" or "\ufe00" <= character <= "\ufe0f"


def _bare(text: str) -> str:
    """The first line that holds more than decoration, without it."""
    return _DECORATION.sub("", text).strip().partition("\n")[0].strip()
