import json
from contextlib import ExitStack

import pytest
from typer.testing import CliRunner

from tamperlab.cli import app
from tamperlab.commands.build import build_items
from tamperlab.items.edits import apply_edits
from tamperlab.items.loading import load_items
from tamperlab.models.request import Reply, TooLong
from tests.building import studio as s
from tests.support.scripted import scripted

DECLINED = Reply(status="declined", text="")


def test_a_clean_candidate_takes_sixteen_calls_and_becomes_an_item(build):
    built = build()
    (item,) = built.items
    assert (item.id, item.paper_id, item.flaw) == ("study-1a", "study", s.FLAW)
    assert (
        item.tampered == s.PROPOSAL.replace(s.PASSAGE, s.TAMPERED) == apply_edits(item.original, item.edits)
    )
    assert [gate["gate"] for gate in item.provenance["gates"] if "votes" in gate] == [
        *["G1a", "G1b", "self-containment", "G2", "G3", "G4", "G5"]
    ]
    assert built.result.usage.calls == len(built.studio.requests) == 16
    assert built.result.per_item["input_tokens"] == 1600
    assert built.result.usage.cost is None


def test_the_paper_leads_its_seven_prompts_in_the_same_words_with_the_cache_on(build):
    carrying = [r.messages[0] for r in build().studio.requests if s.PAPER_ONLY in s.text_of(r)]
    assert len(carrying) == 7
    assert len(set(carrying)) == 1
    assert carrying[0].cache
    assert s.PAPER_ONLY in carrying[0].text


@pytest.mark.parametrize(
    ("purpose", "sees"),
    [
        ("gate:facts", "paper facts"),
        ("gate:faithful", "paper facts context original"),
        ("gate:contained", "context original"),
        ("gate:departs", "paper original tampered"),
        ("gate:distinct", "original tampered"),
        ("gate:unaided", "context original tampered"),
        ("gate:visible", "context original tampered flaw"),
        ("gate:clean", "original tampered"),
        ("build:proposal", "facts"),
        ("build:edit", "original"),
    ],
)
def test_each_call_sees_what_it_may_and_nothing_else(build, purpose, sees):
    marks = {
        "paper": s.PAPER_ONLY,
        "facts": "Design fact 1.",
        "context": s.CONTEXT,
        "original": s.PASSAGE,
        "tampered": s.TAMPERED,
        "flaw": s.FLAW,
        "argument": s.ARGUMENT,
        "category": "unfair_comparison",
    }
    shown = build().studio.shown(purpose)
    assert {name for name, mark in marks.items() if mark in shown} == set(sees.split())


def test_unlabelled_gates_name_no_side_and_put_the_tampered_text_on_both(build):
    varied = lambda request: s.edit(s.TAMPERED.replace("nine", request.label))  # noqa: E731
    planned = lambda request: s.plan(change=request.label)  # noqa: E731
    studio = build({"build:plan": planned, "build:edit": varied}, flaws=8).studio
    for purpose in ("gate:distinct", "gate:unaided", "gate:visible", "gate:clean"):
        assert "tamper" not in studio.shown(purpose).lower()
        assert {s.tampered_side(r) for r in studio.requests if r.purpose == purpose} == {"A", "B"}


def test_g4_admits_a_flaw_that_its_checker_missed_unaided_and_records_that(build):
    (gate,) = [gate for gate in build().items[0].provenance["gates"] if gate["gate"] == "G4"]
    assert (gate["votes"], gate["solved_unaided"]) == (["passed"], [False])


def test_no_word_of_the_paper_or_a_checker_enters_an_item(build, tmp_path):
    build()
    stored = (tmp_path / "out/items.jsonl").read_text(encoding="utf-8")
    assert not [mark for mark in (s.PAPER_ONLY, "train every model", "evidence on") if mark in stored]
    assert "train every model" in (tmp_path / "out/journals/study.json").read_text(encoding="utf-8")


@pytest.mark.parametrize(("third", "repairs"), [("no", 0), ("yes", 1)])
def test_a_split_vote_is_settled_by_a_third(build, third, repairs):
    built = build({"gate:facts": [s.objecting(misstated=answer) for answer in ("yes", "no", third)]})
    assert [r.sample for r in built.studio.requests if r.purpose == "gate:facts"][:3] == [0, 1, 2]
    assert (len(built.items), built.calls["build:facts_repair"]) == (1, repairs)


def test_two_silent_checkers_of_three_leave_a_gate_undecided(build):
    built = build({"gate:facts": [s.objecting(), DECLINED, DECLINED]})
    assert built.discards == [("facts", "G1a")]
    assert "undecided" in built.reasons
    assert not built.calls["build:facts_repair"]


def test_a_repaired_proposal_faces_both_gates_again(build):
    built = build({"gate:faithful": [s.objecting(invents="yes")] * 2})
    assert "fifty" in built.items[0].original
    assert (built.calls["gate:faithful"], built.calls["gate:contained"]) == (4, 4)
    assert "evidence on invents" in built.studio.shown("build:proposal_repair")
    assert built.stages["proposal"].repaired == 1


def test_a_repair_that_cannot_be_placed_is_asked_for_again(build):
    lost = {"context_edits": [], "proposal_edits": [{"find": "absent", "replace": "x"}]}
    built = build({"gate:contained": [s.objecting(needs_outside="yes")] * 2, "build:proposal_repair": [lost]})
    assert "fifty" in built.items[0].original


@pytest.mark.parametrize(
    ("template", "stage", "question"),
    [
        (
            template,
            {"facts": "facts", "faithful": "proposal", "contained": "proposal"}.get(template, "flaw"),
            q,
        )
        for template, gate in s.GATES.items()
        if template not in ("neutral", "twin")
        for q in gate.passing
    ],
)
def test_any_wrong_answer_twice_discards_and_stays_discarded(build, template, stage, question):
    wrong = {"yes": "no", "no": "yes", "tampered": "neither"}[question[1]]
    built = build({f"gate:{template}": s.objecting(**{question[0]: wrong})})
    assert (built.items, built.discards) == ([], [(stage, s.GATES[template].name)])
    assert question[0] in built.reasons
    again = build()
    assert (again.studio.requests, again.discards) == ([], built.discards)


def test_a_fault_of_method_is_planned_again_and_a_fault_of_wording_only_edited_again(build):
    texts = [s.TAMPERED.replace("nine", number) for number in ("seven", "eight", "ten")]
    built = build(
        {
            "gate:distinct": [s.objecting(could_matter="no")],
            "gate:clean": [s.objecting(), s.objecting(seam="yes")],
            "build:plan": [s.plan(), s.plan(change="Another change.")],
            "build:edit": list(map(s.edit, texts)),
        }
    )
    assert texts[2] in built.items[0].tampered
    assert (built.calls["build:plan"], built.calls["build:edit"], built.calls["gate:departs"]) == (2, 3, 3)


@pytest.mark.parametrize(
    ("purpose", "reply", "reason"),
    [
        ("build:edit", s.edit(find="will log"), "more than once"),
        ("build:edit", s.edit(find="absent"), "does not occur"),
        ("build:edit", s.edit(s.PASSAGE), "change no word"),
        ("build:edit", s.edit("word " * 60), "the limit is 10%"),
        ("build:edit", s.edit("We deliberately train less."), "meta-text"),
        ("build:edit", s.edit("We follow firstname surname."), "names an author"),
        ("build:edit", s.edit("See Gentle Weights for Small Networks."), "names the title"),
        ("build:edit", s.edit("Then keep the last of the saved checkpoints."), "copies"),
        ("build:edit", s.edit("number seven", "number7"), "No edit touches"),
        ("build:plan", s.plan(fact_id="F99"), "not a stated fact"),
        ("build:plan", s.plan(passage="Not in it."), "word for word"),
        ("build:plan", s.plan(category="sloppy"), "must be one of"),
    ],
)
def test_code_checks_stop_a_bad_edit_before_any_paid_gate(build, purpose, reply, reason):
    built = build({purpose: lambda request: reply})
    assert built.discards == [("flaw", "code checks")]
    assert reason in built.reasons
    assert (built.calls[purpose], built.calls["gate:departs"], built.calls["gate:unaided"]) == (2, 0, 0)


def test_an_invented_quote_is_repaired_before_a_checker_is_paid(build):
    fixed = {"background": None, "claim": None, "put": [s.fact(11)], "remove": []}
    built = build({"build:facts": [s.facts(s.fact(11, quote="never said"))], "build:facts_repair": [fixed]})
    assert len(built.items) == 1
    assert "never said" not in built.studio.shown("gate:facts")


def too_long(request):
    raise TooLong("9 tokens for a model of 8")


@pytest.mark.parametrize(
    ("purpose", "reply", "discard", "reason"),
    [
        (
            "build:choose",
            {"experiments": [], "why_no_more": "all theory"},
            ("choose", "no experiment"),
            "theory",
        ),
        ("build:choose", too_long, ("choose", "reply"), "9 tokens"),
        ("build:facts", s.facts(count=3), ("facts", "thin"), "3 stated"),
        ("build:facts", DECLINED, ("facts", "reply"), "declined"),
        ("build:proposal", "hmm", ("proposal", "reply"), "unreadable"),
        ("build:plan", Reply(status="truncated", text="{"), ("flaw", "reply"), "--max-tokens"),
        ("build:plan", s.plan(category=None), ("flaw", "no flaw"), s.ARGUMENT),
    ],
)
def test_every_dead_end_is_a_discard_with_its_reason(build, purpose, reply, discard, reason):
    built = build({purpose: [reply] * 2})
    assert built.discards == [discard]
    assert reason in built.reasons
    assert built.result.spending.state == "done"


def test_nonsense_gets_one_repair(build):
    assert len(build({"build:proposal": ["hmm"]}).items) == 1


def test_several_flaws_share_one_original_and_a_repeated_pair_is_dropped(build):
    built = build(flaws=3)
    assert (built.calls["build:proposal"], built.calls["build:plan"]) == (1, 3)
    assert (len(built.items), built.discards) == (1, [("flaw", "duplicate")] * 2)


def test_checkers_take_turns_and_the_writer_never_votes(tmp_path):
    writer, one, two = s.Studio(), s.Studio(), s.Studio()
    with scripted(writer) as w, scripted(one) as a, scripted(two) as b:
        build_items(s.write_paper(tmp_path), out="out", model=w, checkers=[a, b])
    assert all(purpose.startswith("build:") for purpose in writer.calls)
    assert (one.calls["gate:facts"], two.calls["gate:facts"]) == (1, 1)
    assert json.loads((tmp_path / "out/funnel.json").read_bytes())["admitted"] == 1


def test_three_checkers_share_the_single_votes_and_provenance_names_who_cast_each(tmp_path):
    studios = [s.Studio() for _ in range(3)]
    with scripted(studios[0]) as a, scripted(studios[1]) as b, scripted(studios[2]) as c:
        build_items(s.write_paper(tmp_path), out="out", model=a, checkers=[a, b, c])
    provenance = load_items("out")[0].provenance
    named = {gate["gate"]: gate.get("checkers") for gate in provenance["gates"]}
    for gate, purpose in {"G2": "departs", "G3": "distinct", "G4": "visible", "G5": "clean"}.items():
        asked = [name for name, one in zip((a, b, c), studios, strict=True) if one.calls[f"gate:{purpose}"]]
        assert named[gate] == asked
    assert {*named["G2"], *named["G3"], *named["G4"]} == {a, b, c}


def test_a_checker_that_cast_no_vote_is_not_credited(tmp_path):
    studios = {f"checker-{n}": s.Studio() for n in range(12)}
    with ExitStack() as stack:
        names = [stack.enter_context(scripted(studio, name)) for name, studio in studios.items()]
        writer = stack.enter_context(scripted(s.Studio()))
        build_items(s.write_paper(tmp_path), out="out", model=writer, checkers=names, votes=1)
    voters = [f"scripted:{name}" for name, studio in studios.items() if studio.requests]
    assert 4 <= len(voters) < 12
    assert load_items("out")[0].provenance["models"]["checkers"] == voters


@pytest.mark.parametrize("question", ["shared", "neutralised", "also_improves"])
def test_a_debatable_flaw_is_discarded(build, question):
    built = build({"gate:visible": s.objecting(**{question: "yes"})})
    assert built.discards == [("flaw", "G4")]
    assert f"`{question}`" in built.studio.shown("gate:visible")


def test_the_editor_gets_the_contexts_terms_but_not_the_context(build):
    shown = build().studio.shown("build:edit")
    assert "baseline, experiment, networks, regulariser, small" in shown
    assert s.CONTEXT not in shown


def test_of_several_wordings_the_least_telling_one_that_passes_the_checks_is_gated(build):
    telling, plain = (
        "All our best baselines will train for nine epochs.",
        "Only one arm will train, for nine.",
    )
    wordings = [s.edit(plain, find="no such passage"), s.edit(telling), s.edit(plain)]
    reply = wordings[0] | {"other_wordings": [wording["edits"] for wording in wordings[1:]]}
    built = build({"build:edit": [reply]})
    assert built.items[0].tampered == s.PROPOSAL.replace(s.PASSAGE, plain)
    assert built.calls["build:edit"] == 1
    assert telling not in built.studio.shown("gate:clean")


@pytest.mark.parametrize("others", [1, 2])
def test_a_checker_that_declines_passes_its_seat_on(tmp_path, caplog, others):
    with scripted(s.Studio()) as w, scripted(lambda _: DECLINED) as silent, scripted(s.Studio()) as a:
        built = build_items(
            s.write_paper(tmp_path), out="out", model=w, checkers=[silent, a, w][: others + 1]
        )
    assert built.admitted == 1
    assert f"{silent} declined or gave no usable answer as a checker" in caplog.text


def test_the_summary_names_the_gate_and_tells_undecided_from_failed(tmp_path):
    studio = s.Studio({"gate:clean": lambda _: DECLINED})
    with scripted(studio) as model:
        shown = CliRunner().invoke(app, ["build", str(s.write_paper(tmp_path)), "-m", model]).stdout
    assert "Discarded at G5 (no giveaway): 1 (1 only because no majority answered)." in shown
    assert studio.calls["gate:clean"] == 1
