from pathlib import Path

import pytest

from tamperlab.commands.evaluate import evaluate
from tamperlab.errors import InputError
from tamperlab.items.categories import CATEGORIES
from tamperlab.models.request import Message
from tamperlab.protocols.pairwise import Pairwise
from tamperlab.protocols.protocol import Trial
from tamperlab.protocols.records import ORDERS
from tests.support.judges import Recording, make_items, saved, twin_of
from tests.support.scripted import scripted

ITEM = make_items(1, flaw="SECRET", category="data_leakage")[0]


def requests_of(items=(ITEM,), **options):
    with scripted(script := Recording()) as model:
        evaluate(saved(items), models=model, **options)
    return script.requests


def prompts_of(**options):
    return [request.messages[0].text for request in requests_of(**options)]


def test_the_plain_prompt_gives_nothing_away():
    for prompt in prompts_of(protocols=["pairwise", "pointwise", "changes"]):
        for word in ("secret", "tamper", "original", "flaw", *(c.replace("_", " ") for c in CATEGORIES)):
            assert word not in prompt.lower()


def test_the_plain_function_gives_the_request_that_eval_sends():
    sent = requests_of()
    trials = [Trial(ITEM, order, sent[0].model) for order in ORDERS]
    assert sent == [trial.request(Message("user", Pairwise().prompt(trial))) for trial in trials]
    assert sent[0].label == "i0 original_first"


def test_only_the_category_hint_names_the_category():
    flawed, _, category, _ = prompts_of(hints="flawed,category")
    assert "contains a methodological flaw" in flawed
    assert "leakage" not in flawed
    assert "data leakage. Evaluation data reaches" in category
    assert "SECRET" not in category


def test_changes_shows_the_changed_sentences_alone_and_skips_twins():
    first, second = prompts_of(items=[ITEM, twin_of(ITEM)], protocols="changes")
    assert first.index("SOUND") < first.index("BROKEN")
    assert second.index("SOUND") > second.index("BROKEN")
    assert "Shared opening" not in first
    assert "Question" not in first


def test_an_own_template_is_filled_once_and_asked_for_a_verdict():
    Path("p.txt").write_text('{"x": 1} {{ Context }}\r\n{design_a} {{design_b}}', encoding="utf-8-sig")
    item = ITEM.model_copy(update={"context": "{{ design_b }}"})
    prompt, _ = prompts_of(items=[item], prompt="p.txt")
    assert prompt.startswith('{"x": 1} <context-')
    assert prompt.count("BROKEN") == 1
    assert prompt.endswith("ANSWER: <A or B>")


@pytest.mark.parametrize(
    ("template", "hint", "message"),
    [
        ("{design_a}\n{{ original }}", "none", "line 2: {{ original }} is not filled"),
        ("{design_a}", "none", "no {{ design_b }}"),
        ("{design_a} {design_b}", "flawed", "{{ hint }}"),
    ],
)
def test_a_template_that_cannot_work_is_refused(template, hint, message):
    Path("p.txt").write_text(template, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        prompts_of(prompt="p.txt", hints=hint)
