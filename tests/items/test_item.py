import hashlib

from tamperlab.items.categories import CATEGORIES
from tamperlab.items.item import Item
from tamperlab.items.loading import load_items

ITEM = Item(id="i", paper_id="p", context="é", original="o", tampered="t")


def test_the_content_hash_is_pinned_and_covers_only_the_three_texts():
    assert ITEM.content_hash == hashlib.sha256(rb'["\u00e9","o","t"]').hexdigest()
    assert ITEM.model_copy(update={"id": "j", "flaw": "f"}).content_hash == ITEM.content_hash
    assert ITEM.model_copy(update={"original": "t", "tampered": "o"}).content_hash != ITEM.content_hash


def test_every_starter_item_has_a_known_category():
    assert {item.category for item in load_items("starter")} <= CATEGORIES.keys()
