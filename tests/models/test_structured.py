import asyncio
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from tamperlab.models.request import Pending, Reply, TooLong
from tamperlab.models.structured import Unusable, ask_for
from tests.support.asking import question


class Vote(BaseModel):
    sound: bool


class Replies:
    def __init__(self, *replies):
        self.replies, self.requests = list(replies), []

    async def ask(self, request):
        self.requests.append(request)
        reply = self.replies.pop(0)
        if isinstance(reply, Exception):
            raise reply
        return Reply(status="complete", text=reply) if isinstance(reply, str) else reply

    def vote(self):
        return asyncio.run(ask_for(self, question("a:b"), Vote))


@pytest.mark.parametrize(
    "text",
    [
        '{"sound": true}',
        'Here:\n```json\n{"sound": true}\n```',
        '<think>{"sound": false}</think>{"sound": true}',
        '<thought>The set {a, b}, so {"sound": false}</thought>{"sound": true}',
        '{"sound": false}</think>{"sound": true}<|im_end|>',
        '{"sound": true}\n<reflection>Or {"sound": false}?</reflection>',
    ],
)
def test_fences_and_reasoning_around_the_object_are_ignored(text):
    assert Replies(text).vote() == Vote(sound=True)


def test_the_text_of_the_one_repair_is_pinned():
    model = Replies("{}", '{"sound": false}')
    assert model.vote() == Vote(sound=False)
    assert [message.text for message in model.requests[1].messages[1:]] == [
        "Reply with one JSON object that fits this schema, and nothing else:\n"
        '{"properties": {"sound": {"title": "Sound", "type": "boolean"}}, "required": ["sound"], '
        '"title": "Vote", "type": "object"}',
        "{}",
        "That reply does not fit the schema: sound: missing. Send the whole object again.",
    ]


@pytest.mark.parametrize(
    ("replies", "status"),
    [
        (["hmm", '<think>{"sound": true}'], "unreadable"),
        ([Reply(status="truncated", text='{"sound": true}')], "truncated"),
        ([Reply(status="declined", text="")], "declined"),
        ([Reply(status="complete", text='{"sound": true}', prompt_cut="It read 2 of 9.")], "too_long"),
        ([TooLong("9 > 8")], "too_long"),
    ],
)
def test_an_unusable_reply_says_why(replies, status):
    with pytest.raises(Unusable) as caught:
        Replies(*replies).vote()
    assert caught.value.status == status


def test_a_failure_suspends_and_never_passes_for_an_answer():
    with pytest.raises(Pending):
        Replies("hmm", Pending("failed")).vote()


class Note(BaseModel):
    text: str


def note(written, before=""):
    return asyncio.run(ask_for(Replies(f'{before}{{"text": "{written}"}}'), question("a:b"), Note)).text


LATEX = [
    *(rf"$\{name}$" for name in ["beta", "theta", "nu", "rho", "alpha", "tau", "nabla", "top", "upsilon"]),
    r"$\frac{a}{b} \times 2\nu \neq \bar{x}$",
    r"$\nextstate \in \reals$",
    r"\(x\to\infty\)",
    r"a rate of \nu and \theta_0, \textbf{5\%} (\ref{t})",
    r"$\left\{ \text{a} \right\}$",
]
PROSE = [
    "\nuse it",
    "\nnot here",
    "\tthe end",
    "x = 1\nu = 2",
    "\r\n",
    "\ne.g. so",
    "so, \ni.e. this",
    "$$\nx = 1\n$$",
    "$x$\nnext",
    "\nin all",
    'a "b"',
    "α 😀",
]


@given(st.lists(st.sampled_from(LATEX + PROSE), max_size=6))
def test_latex_with_one_backslash_is_kept_beside_real_line_breaks_and_tabs(parts):
    written = [part if part in LATEX else json.dumps(part)[1:-1] for part in parts]
    assert note(";".join(written)) == ";".join(parts)


@given(st.lists(st.sampled_from([*LATEX, *PROSE, "\\", "<think>", "</think>", "<thought>", "{", "}", "/"])))
def test_well_formed_json_is_read_as_it_is(parts):
    text = ";".join(parts)
    assert note(json.dumps(text)[1:-1], before="<think>{}</think>") == text


def test_a_price_does_not_start_maths():
    assert note(r"It costs $5.\nless data is used") == "It costs $5.\nless data is used"
