"""A model that read part of a design has not judged it."""

from pathlib import Path

import tamperlab
from tamperlab.models.request import Reply
from tests.support.reviewers import FIXED, PLAN
from tests.support.scripted import scripted

CUT = "The server read 2,050 of about 8,000 tokens. Raise its window."


def cut(text):
    Path("plan.md").write_text(PLAN, encoding="utf-8")
    Path("fixed.md").write_text(FIXED, encoding="utf-8")
    return scripted(lambda request: Reply(status="complete", text=text, prompt_cut=CUT))


def test_a_design_is_not_reviewed():
    with cut('{"claim": "It helps.", "findings": []}') as model:
        [review] = tamperlab.review_designs("plan.md", models=model).reviews
    assert (review.verdict, review.status) == ("not_reviewed", "too_long")
    assert CUT in review.detail


def test_a_comparison_has_no_pick():
    with cut("ANSWER: A") as model:
        compared = tamperlab.compare_designs("plan.md", "fixed.md", models=model)
    assert {(one.status, one.pick, one.text) for one in compared.arguments} == {("too_long", None, CUT)}
    assert not compared.answered


def test_a_gate_gets_no_vote():
    with cut('{"evidence": "None.", "answer": "neither"}') as model:
        audit = tamperlab.audit_items("starter", models=model, options=tamperlab.CallOptions(limit=1))
    assert {(gate.passed, gate.failed, gate.undecided) for gate in audit.gates} == {(0, 0, 1)}
    assert CUT in audit.model_dump_json()
