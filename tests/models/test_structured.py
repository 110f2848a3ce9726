import asyncio

import pytest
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
