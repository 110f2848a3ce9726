import pytest
from hypothesis import given
from hypothesis import strategies as st

from tamperlab.models.request import Reply
from tamperlab.protocols.verdicts import read_answer, read_number, read_pick, read_rating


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
        "ANSWER: B<|im_end|>",
        "ANSWER: B<|eot_id|>assistant",
        "ANSWER: B<｜end▁of▁sentence｜>",
        "ANSWER: B</s>",
        "ANSWER: B<end_of_turn>",
        "ANSWER: <|begin_of_box|>B<|end_of_box|>",
        "<answer>ANSWER: <b>B</b></answer>",
        "ANSWER:\u200b B\ufeff",
        "ANSWER:\u00a0Ｂ",
        "ANSWER: B\nWhy this answer: A, unlike B, leaks",
        "ANSWER: B\n**Why this answer:** A",
        "ANSWER: B\nWHY THIS ANSWER: A, unlike B, leaks",
        "Answer: B. Reason for my answer: A, unlike B, leaks",
        "ANSWER: B\nExplanation of the final answer: A - it leaks",
        "ANSWER: B\nConfidence in the answer: high",
        "ANSWER: B\nWhat led to the answer: A leaks",
        "ANSWER: A\nOn reflection I change my answer: B, since A leaks",
        "ANSWER: A\nWait, that is wrong. Final answer: B",
        "ANSWER: A\n- **Revised answer**: B",
        "I conclude that ANSWER: B\nTempting answer: A",
        "ANSWER: B\nWhat led to the answer: A, unlike B, leaks",
        "ANSWER: B\nThe other design scores text after </think> only.",
        'ANSWER: B\nIt scores what follows "</think>".',
        "<think>so I pick </think> answer: B",
        "<answer>B</answer>",
        "ANSWER: <answer> B </answer>",
        "After careful reasoning I reach the answer: B, since A leaks",
        "I conclude that ANSWER: B",
        "For this reason my answer: B",
        "ANSWER: B\n<thought>ANSWER: A</thought>",
        "Design A hides its <reasoning> block from the grader.\nANSWER: B",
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
        "<thought>ANSWER: A</thought>",
        "ANSWER: <|begin_of_box|>A<|end_of_box|> or B",
        "ANSWER: <|im_end|>",
        "Why this answer: A, unlike B, leaks",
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
        ("SCORE: 0.85", 85),
        ("SCORE: .7", 70),
        ("SCORE: 1.0", 100),
        ("SCORE: 0.4 out of 1", 40),
        ("SCORE: 1", 1),
        ("SCORE: 0.5/100", 0.5),
        ("SCORE: 70<|im_end|>", 70),
        ("SCORE: 70\nWhy this score: 2 seeds are few", 70),
        ("SCORE: 2/1", None),
        ("SCORE: 0.6-0.7", None),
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


@pytest.mark.parametrize(
    ("written", "read"),
    [("0.9", 90), ("1", 100), ("0.9%", 0.9), ("90", 90), ("0", 0), ("9/10", 90), ("4 out of 5", 80)],
)
def test_a_confidence_is_read_in_percent(written, read):
    reply = Reply(status="complete", text=f"CONFIDENCE: {written}\nANSWER: A")
    assert read_pick(reply)["confidence"] == read


@given(st.integers(2, 100), st.sampled_from(["confidence", "score"]))
def test_a_share_and_its_percentage_are_one_number(percent, name):
    assert read_number(name, f"{name}: {percent / 100}") == read_number(name, f"{name}: {percent}") == percent


@given(st.lists(st.tuples(st.integers(0, 30), st.sampled_from("\u200b\u200c\u200d\u2060\ufeff\u00ad\u200e"))))
def test_characters_that_take_no_room_change_nothing(insertions):
    characters = list("CONFIDENCE: 75\nANSWER: B")
    for place, unseen in insertions:
        characters.insert(place, unseen)
    fields = read_pick(Reply(status="complete", text="".join(characters)))
    assert (fields["choice"], fields["confidence"]) == ("second", 75)


@given(
    st.sampled_from(
        ["A careless reader might", "If it were clean, I would", "Tempting", "First-glance", "Naive"]
    ),
    st.sampled_from(["answer: A", "Answer: A", "ANSWER: A", "answer: A, but it leaks.", "answer: neither"]),
    st.sampled_from(["ANSWER: B", "**Answer:** B", "2. Final answer: B"]),
)
def test_a_verdict_line_beats_talk_inside_a_sentence(talk, other, verdict):
    assert read_answer(f"{verdict}\n{talk} {other}") == read_answer(f"{talk} {other}\n{verdict}") == "second"
