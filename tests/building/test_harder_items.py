from collections import Counter

import pytest

from tamperlab.building.crew import Recipe
from tamperlab.building.flaw import briefs
from tamperlab.building.forecast import clean_pass
from tamperlab.items.edits import apply_edits
from tamperlab.models.request import Reply
from tamperlab.models.transports.base import Failure
from tests.building import studio as s

HARDER = "The baseline will train for ninety epochs on a smaller, noisier subset."
HARDENING = {"build:plan": [s.plan(), s.plan(change="Eighty.")], "build:edit": [s.edit(), s.edit(HARDER)]}


def fooled_by_the_harder(request):
    return s.panel_reply(request, right=HARDER not in s.text_of(request))


def test_a_twin_swaps_the_pair_under_a_second_context(build):
    built = build(flaws=0, twins=True)
    sibling, twin = built.items
    assert (twin.twin_of, twin.paper_id, twin.context) == (sibling.id, sibling.paper_id, s.SECOND_CONTEXT)
    assert (twin.original, twin.tampered) == (sibling.tampered, sibling.original)
    assert apply_edits(twin.original, twin.edits) == twin.tampered
    assert twin.provenance["papers_design"] is False
    assert built.calls["gate:visible"] == 2
    assert not [mark for mark in (s.CONTEXT, s.ARGUMENT, s.FLAW) if mark in built.studio.shown("gate:twin")]


def test_of_one_flaw_in_two_wordings_the_one_with_a_twin_is_kept(build):
    def failing(request):
        raise Failure("call", "not now")

    def worded(request):
        return s.edit(s.TAMPERED.replace("nine", "just nine" if request.label.endswith("t") else "nine"))

    script = {"build:plan": lambda request: s.plan(change=request.label), "build:edit": worded}
    assert [item.id for item in build(script | {"build:twin": failing}, twins=True).items] == ["study-1a"]
    built = build(script, twins=True)
    assert [item.id for item in built.items] == ["study-1t", "study-1t-twin"]
    assert built.reasons == "the same flaw as study-1t"


def test_a_twin_that_fails_in_its_own_direction_leaves_its_sibling(build):
    def defended(request):
        return s.gate_reply(request, defence_holds="yes" if s.SECOND_CONTEXT in s.text_of(request) else "no")

    built = build({"gate:visible": defended}, flaws=0, twins=True)
    assert ([item.id for item in built.items], built.discards) == (["study-1t"], [("twin", "G4")])


def test_decoys_fall_on_both_sides_and_the_final_pair_is_gated(build):
    built = build(decoys=4)
    (item,) = built.items
    assert item.original.count("will record") + item.tampered.count("will record") == 4
    assert 0 < item.original.count("will record") < 4
    assert apply_edits(item.original, item.edits) == item.tampered
    assert (item.provenance["variant"], built.calls["gate:visible"], built.calls["gate:clean"]) == (
        "decoy",
        2,
        2,
    )
    assert s.TAMPERED not in built.studio.shown("gate:neutral")


def test_a_decoy_that_is_not_neutral_leaves_the_plain_item(build):
    built = build({"gate:neutral": s.objecting(changes_merit="yes")}, decoys=4)
    assert (built.items[0].provenance["variant"], built.discards) == ("plain", [("decoys", "neutral")])


def test_the_limit_on_change_covers_decoys_and_flaw_together(build):
    wordy = {"decoys": [{"find": "number7", "replace": "more " * 25}]}
    built = build({"build:decoys": [wordy] * 2}, decoys=1)
    assert built.discards == [("decoys", "code checks")]
    assert "limit is 10%" in built.reasons


def test_hardening_plans_from_the_panels_reasons_and_gates_the_survivor_afresh(build):
    built = build(HARDENING | {"build:panel": fooled_by_the_harder}, panel=True, harden=3)
    easy, hard = built.items
    assert (len(easy.provenance["solved_by"]), hard.provenance["solved_by"]) == (1, [])
    assert (hard.id, hard.provenance["variant"]) == ("study-1a-h1", "hardened")
    assert "The panel's own reason" in built.studio.shown("build:plan")
    for gate in ("departs", "distinct", "unaided", "visible", "clean"):
        assert built.calls[f"regate:{gate}"] == 1
        assert "panel" not in built.studio.shown(f"regate:{gate}")
    assert (built.stages["panel"].solved, built.stages["panel"].passed) == (1, 1)


def test_a_survivor_that_fails_the_fresh_votes_gets_no_repair(build):
    script = HARDENING | {"build:panel": fooled_by_the_harder, "regate:visible": s.objecting(follows="no")}
    built = build(script, panel=True, harden=1)
    assert ([item.id for item in built.items], built.discards) == (["study-1a"], [("regate", "G4")])


def test_the_funnel_counts_every_try(build):
    built = build(
        {"build:plan": [s.plan(), s.plan(category=None), s.plan(category=None)]}, panel=True, harden=2
    )
    assert (built.stages["harden"].entered, built.stages["harden"].discarded) == (2, 2)
    assert built.result.usage.calls == len(built.studio.requests)


def test_plans_are_steered_evenly_across_categories_and_lengths():
    planned = [briefs(f"paper-{number}", 2, False, 0) for number in range(800)]
    assert all(not set(a.categories) & set(b.categories) and a.length != b.length for a, b in planned)
    categories = Counter(a.categories[0] for a, _ in planned)
    lengths = Counter(a.length for a, _ in planned)
    assert (len(categories), len(lengths)) == (8, 3)
    assert min(categories.values()) > 70
    assert min(lengths.values()) > 220


@pytest.mark.parametrize(
    "reply", [Reply(status="declined", text=""), Reply(status="truncated", text="ANSWER: A"), "hmm"]
)
def test_a_panel_that_gives_no_verdict_is_not_fooled(build, reply, caplog):
    built = build({"build:panel": lambda request: reply}, panel=True, harden=1)
    (item,) = built.items
    assert (item.provenance["solved_by"], item.provenance["fooled"]) == ([], [])
    assert (built.stages["panel"].passed, built.stages["panel"].no_verdict, built.discards) == (0, 1, [])
    assert "on the panel, for 1 item." in caplog.text
    assert not {"regate", "harden"} & set(built.stages)


def test_a_member_that_is_wrong_once_is_fooled_though_it_declines_the_other_order(build):
    replies = [Reply(status="declined", text=""), lambda request: s.panel_reply(request, right=False)]
    built = build({"build:panel": replies}, panel=True)
    assert len(built.items[0].provenance["fooled"]) == built.stages["regate"].passed == 1


def test_a_twin_with_a_contrived_claim_leaves_its_sibling(build):
    built = build({"gate:twin": s.objecting(contrived="yes")}, flaws=0, twins=True)
    assert ([item.id for item in built.items], built.discards) == (["study-1t"], [("twin", "twin")])


@pytest.mark.parametrize("right", [True, False])
def test_a_member_whose_prompt_was_cut_neither_solves_nor_is_fooled(build, right):
    def cut(request):
        return Reply(status="complete", text=s.panel_reply(request, right=right), prompt_cut="2 of 8 tokens")

    (item,) = build({"build:panel": cut}, panel=True, harden=1).items
    assert (item.provenance["solved_by"], item.provenance["fooled"]) == ([], [])


def test_the_forecast_names_the_calls_of_a_clean_pass(build):
    built = build(per_paper=1, panel=True)
    recipe = Recipe(writer="m", checkers=("m",), panel=("m",), per_paper=1)
    assert Counter(["build:choose", *(purpose for _, purpose, _ in clean_pass(recipe))]) == built.calls
