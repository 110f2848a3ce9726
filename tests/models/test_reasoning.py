import pytest
from hypothesis import given
from hypothesis import strategies as st

from tamperlab.models.reasoning import without_thinking

NAMES = ["think", "Thinking", "thought", "reasoning", "scratchpad", "reflection", "analysis", "seed:think"]
TAGS = st.sampled_from(
    [
        *((f"<{name}>", f"</{name}>") for name in NAMES),
        ("[THINK]", "[/THINK]"),
        ("◁think▷", "◁/think▷"),
        ("<|begin_of_thought|>", "<|end_of_thought|>"),
        ("<|START_THINKING|>", "<|END_THINKING|>"),
        ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final"),
        ("<|channel>thought\n", "<channel|>"),
    ]
)
DRAFTS = st.lists(st.sampled_from(["ANSWER: A", '{"a": "b"}', "{", '"', "\n", "so ", "`"])).map("".join)


@given(TAGS, DRAFTS)
def test_reasoning_goes_wherever_it_stands_and_whichever_tag_is_missing(tags, draft):
    opens, closes = tags
    for text in ("{0}{1}{2}kept", "{1}{2}kept", "kept\n{0}{1}{2}", "kept\n{0}{1}"):
        assert without_thinking(text.format(opens, draft, closes)).strip() == "kept"


def test_a_tag_of_another_kind_does_not_end_the_reasoning():
    assert without_thinking("<think><analysis>a</analysis>ANSWER: A") == ""


@pytest.mark.parametrize(
    "text",
    [
        "It strips the <think> block first.",
        "`<think>` opens it, and `</think>` ends it.",
        'The tag "<reasoning>" is scored.',
        '{"quotes": ["<think>", "a\\"</think>"]}',
    ],
)
def test_a_tag_that_is_only_spoken_of_stays(text):
    assert without_thinking(text) == text
