import pytest

from tamperlab.items.quotes import Quotable

TEXT = "We use the **ﬁnal** checkpoint,\n  if p < 0.05 and the shift is -3."


@pytest.mark.parametrize(
    ("quote", "found"),
    [("the final Checkpoint if", "the **ﬁnal** checkpoint,\n  if"), ("We", "We"), ("is -3", "is -3")],
)
def test_case_spacing_and_markup_may_differ(quote, found):
    start, end = Quotable(TEXT).find(quote)
    assert TEXT[start:end] == found


@pytest.mark.parametrize("quote", ["the best checkpoint", "check", "p > 0.05", "shift is 3", "", "..."])
def test_words_signs_and_comparisons_may_not(quote):
    assert Quotable(TEXT).find(quote) is None
