from tamperlab.audit.duplicates import BUCKET_SIZE, near_duplicates
from tests.support.item_sets import fair_items


def test_a_lightly_edited_copy_is_found_among_unrelated_items():
    items = fair_items(100)
    copy = items[7].model_copy(update={"id": "z", "paper_id": "z", "context": f"Now {items[7].context}"})
    (pair,) = near_duplicates([copy, *items])
    assert (pair.first, pair.second, pair.same_paper) == (items[7].id, "z", False)
    assert 0.9 < pair.similarity < 1


def test_two_flaws_in_one_proposal_are_not_duplicates_but_the_same_flaw_twice_is():
    (item,) = fair_items(1, each=1)
    copies = [
        item.model_copy(update={"id": name, "tampered": f"{item.original} {change}"})
        for name, change in (("a", "leak"), ("b", "peek"), ("c", "leak"))
    ]
    assert [(pair.first, pair.second) for pair in near_duplicates(copies)] == [("a", "c")]


def test_many_copies_are_each_reported_without_listing_every_pair():
    (item,) = fair_items(1, each=1)
    pairs = near_duplicates([item.model_copy(update={"id": str(number)}) for number in range(200)])
    assert len({pair.second for pair in pairs}) == 199
    assert len(pairs) < 200 * BUCKET_SIZE
