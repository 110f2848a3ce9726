import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tamperlab.items.edits import EditError, apply_edits, changed_sentences, share_changed, word_diff
from tamperlab.items.item import Edit

TEXTS = st.text("ab. \n", max_size=40)


def edits(*pairs):
    return [Edit(find=find, replace=replace) for find, replace in pairs]


def test_edits_apply_at_once_so_that_none_sees_another_s_result():
    assert apply_edits("one two", edits(("one", "two"), ("two", "three"))) == "two three"


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ([("z", "")], "does not occur"),
        ([("aa", "")], "more than once"),
        ([("", "x")], "more than once"),
        ([("a b", ""), ("b c", "")], "overlap"),
    ],
)
def test_an_edit_without_one_clear_place_is_refused(pairs, message):
    with pytest.raises(EditError, match=message):
        apply_edits("aaa b c", edits(*pairs))


@given(TEXTS, TEXTS)
def test_a_diff_gives_back_both_texts(before, after):
    spans = word_diff(before, after)
    assert "".join(span.before for span in spans) == before
    assert "".join(span.after for span in spans) == after


def test_the_share_changed_counts_the_longer_side_of_each_span():
    assert share_changed("a b c d e f g h i j", "a X Y Z c d e f g j") == (3 + 2) / 10


@given(TEXTS)
def test_spacing_alone_is_no_change(text):
    assert share_changed(text, "  " + "\n".join(text.split())) == 0


def test_only_the_sentences_that_differ_are_given():
    assert changed_sentences("Same. Use 0.5 here.\nEnd", "Same. Use 0.9 here. New!\nEnd") == (
        ["Use 0.5 here."],
        ["Use 0.9 here.", "New!"],
    )


@pytest.mark.parametrize(("vocabulary", "every"), [(1, 29_999), (5000, 29_999), (5000, 20), (1, 20)])
def test_a_long_text_has_just_its_changes_marked(vocabulary, every):
    old = [f"w{n}" for n in random.Random(0).choices(range(vocabulary), k=30_000)]
    new = ["changed" if n % every == 0 else word for n, word in enumerate(old)]
    if vocabulary > 1:
        new[10_005:10_005] = ["changed"] * 5000 * (every == 20)
    spans = word_diff(" ".join(old), " ".join(new))
    assert "".join(span.before for span in spans).split() == old
    assert "".join(span.after for span in spans).split() == new
    assert all(span.before.split() == span.after.split() for span in spans if not span.changed)
    assert {word for span in spans if span.changed for word in span.after.split()} == {"changed"}
