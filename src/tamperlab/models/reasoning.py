"""Reasoning that a model wrote into its reply. Closed or not, it is never the answer."""

import re

_NAME = r"(?:\w{1,12}:)?(?:think(?:ing)?|thoughts?|reason(?:ing)?|reflection|scratch_?pad|analysis)"
_OPENS = rf"<{_NAME}>|\[think\]|◁think▷|<\|(?:begin_of_|start_){_NAME}\|>|<\|channel\|?>(?:analysis|thought)"
_CLOSES = rf"</{_NAME}>|\[/think\]|◁/think▷|<\|end_(?:of_)?{_NAME}\|>|<channel\|>|<\|channel\|>final"
# Designs for language models speak of these tags, and so do the replies that quote them.
_MENTION = "|".join(
    [
        r"""[:\[,]\s*+"(?:[^"\\\n]|\\.)*+"(?=\s*[,}\]])""",  # a string in JSON
        rf"`(?:{_OPENS}|{_CLOSES})`",
        rf"""(?:(?<=[a-z]{{2}} )|(?<=[ (]["'“‘]))(?:{_OPENS})(?=[ .,"'”’])""",  # within a sentence
    ]
)
_TAG = re.compile(rf"{_MENTION}|(?P<opens>{_OPENS})|(?P<closes>{_CLOSES})", re.IGNORECASE)
_ANY_TAG = re.compile(f"{_OPENS}|{_CLOSES}", re.IGNORECASE)
_SPOKEN_OF = re.compile(r"""(?:(?<=[a-z]{2} )|(?<=[ (]["'“‘]))[^\s]+?[>\]▷](?: [a-z]+(?![\w:])|[.,"'”’])""")
_KIND = re.compile(r"channel|th(?=ink|ought)|reason|reflection|scratch|analysis", re.IGNORECASE)


def without_thinking(text: str) -> str:
    if not _ANY_TAG.search(text):
        return text
    kept: list[str] = []
    start, inside = 0, None
    for tag in _TAG.finditer(text):
        if not tag.lastgroup or (inside is None and _SPOKEN_OF.match(text, tag.start(), tag.end() + 30)):
            continue
        kind = _KIND.findall(tag[0])[0].lower()
        if tag["opens"] and inside is None:
            kept.append(text[start : tag.start()])
            inside = kind
        elif tag["closes"] and inside in (kind, None):
            # Some chat templates open the reasoning themselves, so only its end is in the reply.
            kept, start, inside = kept if inside else [], tag.end(), None
    return "\n".join(kept if inside else [*kept, text[start:]])
