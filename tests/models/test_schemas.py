import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import create_model

from tamperlab.models.schemas import wire_schema

NAMES = st.lists(st.from_regex(r"[A-Z][a-z]{1,5}", fullmatch=True), min_size=3, max_size=3)


def form(names=("First", "Second", "Whole"), doc=None, second="Second"):
    def part(name, title, fields, **settings):
        return create_model(name, __doc__=doc, __cls_kwargs__={"title": title, **settings}, **fields)

    one = part(names[0], "First", {"find": (str, ...)}, json_schema_extra={"description": "Declared."})
    two = part(names[1], second, {"inner": (one | None, None)})
    return part(names[2], "Whole", {"z": (list[two], ...), "a": (one, ...)})


@given(NAMES, st.text())
def test_class_names_and_docstrings_stay_out_of_the_schema(names, doc):
    assert json.dumps(wire_schema(form(names, doc))) == json.dumps(form().model_json_schema())


def test_two_parts_cannot_share_a_title():
    with pytest.raises(TypeError, match="one title"):
        wire_schema(form(second="First"))
