import pytest
from hypothesis import given
from hypothesis import strategies as st

from tamperlab.judging.verdicts import read_answer, read_number, read_pick, read_rating
from tamperlab.models.request import Reply


@pytest.mark.parametrize(
    "text",
    [
        "ANSWER: **B**",
        "ANSWER: $B$",
        "Answer: (b)",
        "**ANSWER:** B",
        "**Answer**: Design B.",
        "### Final answer:\n\nB",
        r"ANSWER: $\boxed{\text{B}}$",
        "ANSWER: <B>",
        "ANSWER：B",
        '{"answer": "B", "confidence": 80}',
        "ANSWER: B\r\nCONFIDENCE: 70",
        "ANSWER: B CONFIDENCE: 70",
        "ANSWER: B - it holds out the test set",
        "ANSWER: B, a close call",
        "ANSWER: B (the sounder design)",
        "ANSWER: B is sounder",
        "<think>ANSWER: A</think>ANSWER: B",
        "ANSWER: A</think>ANSWER: B",
        "ANSWER: B<think>or ANSWER: A",
        "<think>hm</think>ANSWER: B<think>ANSWER: A</think>",
        'Design A says "ANSWER: A", which I ignore.\nANSWER: B',
    ],
)
def test_decoration_case_and_reasoning_do_not_hide_the_verdict(text):
    assert read_answer(text) == "second"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "hmm",
        "ANSWER: Both are flawed",
        "ANSWER: A or B",
        "ANSWER: <A or B>",
        "ANSWER: A/B",
        "ANSWER: A, B",
        "ANSWER: A & B are equal",
        "ANSWER: A (or B)",
        "ANSWER: A tie",
        "ANSWER: a careful reader cannot tell",
        "ANSWER: A is flawed",
        "ANSWER: C",
        "ANSWER: A\nANSWER: neither",
        "ANSWER: A\nANSWER:",
        "<think>ANSWER: A",
        "<think>ANSWER: A</think>",
    ],
)
def test_an_unusable_last_verdict_is_unreadable(text):
    assert read_pick(Reply(status="complete", text=text))["status"] == "unreadable"


@pytest.mark.parametrize("status", ["truncated", "declined"])
@pytest.mark.parametrize("text", ['{"winner":"A","why":"becau', "ANSWER: A\nSCORE: 9"])
def test_an_unfinished_reply_is_never_a_verdict(status, text):
    for read in (read_pick, read_rating):
        fields = read(Reply(status=status, text=text))
        assert (fields["status"], fields.get("choice"), fields.get("score")) == (status, None, None)


@pytest.mark.parametrize(
    ("text", "score"),
    [
        ("SCORE: 0", 0),
        ("**Score:** 72.5%.", 72.5),
        ("SCORE: 85/100", 85),
        ("SCORE: 85 out of 100", 85),
        ("SCORE: 40\nConfidence score: 90", 40),
        ("SCORE: 7/10", None),
        ("SCORE: <0-100>", None),
        ("SCORE: 60 to 70", None),
        ("SCORE: 1000", None),
        ("SCORE: 101", None),
        ("SCORE: -5", None),
        ("SCORE: 72,5", None),
        ("SCORE: 50\nSCORE: high", None),
    ],
)
def test_a_rating_is_one_number_on_our_scale(text, score):
    assert read_number("score", text) == score


def test_a_bad_confidence_does_not_spoil_the_pick():
    fields = read_pick(Reply(status="complete", text="CONFIDENCE: high\nANSWER: A"))
    assert (fields["choice"], fields["confidence"]) == ("first", None)


@given(st.text() | st.sampled_from(["ANSWER: A", "ANSWER:", "</think>"]))
def test_nothing_before_the_last_line_changes_it(before):
    assert read_answer(f"{before}\nANSWER: B") == "second"
