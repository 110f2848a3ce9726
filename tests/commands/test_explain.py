import json

import pytest
from typer.testing import CliRunner

from tamperlab.cli import app
from tamperlab.commands.explain import explain_run
from tamperlab.commands.report import write_report
from tamperlab.errors import InputError
from tamperlab.explain.grade_file import current_grades, stored_grades
from tamperlab.models.options import CallOptions
from tamperlab.models.request import Reply
from tamperlab.models.transports.base import Failure
from tests.support.scripted import scripted
from tests.support.simulated_runs import item, pair, write_run

RATIONALES = (
    'Design B says "we tune only ours", which is unfair. The paper says "all arms use three seeds".',
    'Tuning one arm is standard practice. Design B says "we tune only ours". Design A will "tune … ours".',
)


def findings(flaw=None, failures=(), citations=()):
    return {
        "flaw_quote": flaw,
        "failures": [{"mode": mode, "quote": quote} for mode, quote in failures],
        "citations": [
            {"quote": quote, "source": source, "verbatim": exact} for quote, source, exact in citations
        ],
    }


def grading(first=None, second=None, contradiction=None):
    both = contradiction and dict(zip(("original_first", "tampered_first"), contradiction, strict=True))
    return json.dumps(
        {"original_first": first or findings(), "tampered_first": second or findings(), "contradiction": both}
    )


def make_run(folder, judge="the-judge", rationales=RATIONALES, **answers):
    judgments = [j for name, picks in answers.items() for j in pair(name, judge, picks, response=rationales)]
    return write_run(folder, [item(name) for name in answers], judgments)


def grade_of(tmp_path, reply, **options):
    run = make_run(tmp_path / "run", a="AA")
    with scripted(lambda request: reply) as model:
        explain_run(run, model=model, **options)
    return stored_grades(run)[0]


def test_the_shares_match_a_count_by_hand(tmp_path):
    named, trusting = findings("which is unfair"), findings(failures=[("convention", "is standard practice")])
    replies = {
        "once-right-order": grading(named, trusting),
        "once-wrong-order": grading(None, findings("Tuning one arm")),
        "once-neither": grading(),
        "once-invented": grading(findings("words that are not there")),
        "never": grading(named, trusting),
    }
    answers = dict.fromkeys(replies, "AA") | {"never": "BA", "solved": "AB", "declined": "A-"}
    with scripted(lambda request: replies[request.label.split()[0]]) as model:
        [row] = explain_run(make_run(tmp_path / "run", **answers), model=model).judges
    assert (row.graded, row.missed, row.right_once, row.discarded) == (5, 5, 4, 1)
    assert row.named_when_right_once.value == pytest.approx(2 / 3)
    assert row.named_in_wrong_order.value == 1 / 4
    assert (row.named_when_never_right.value, row.named_when_right_twice) == (1, None)
    assert row.counts == {"named_when_right_once": 3, "named_in_wrong_order": 4, "named_when_never_right": 1}
    assert {mode: share.value for mode, share in row.modes.items() if share.value} == {"convention": 2 / 5}
    assert len(row.modes) == 7


def test_a_finding_whose_quote_is_not_in_its_own_rationale_is_discarded(tmp_path):
    wrong_one = findings("invented", [("echo", "is standard practice")], [("never written", "A", True)])
    grade = grade_of(tmp_path, grading(wrong_one))
    first = grade.readings[0]
    assert (first.named_flaw, first.modes, first.citations, grade.discarded) == (None, {}, [], 3)


@pytest.mark.parametrize(("second", "kept"), [("is standard practice", True), ("which is unfair", False)])
def test_a_contradiction_needs_a_quote_from_each_order(tmp_path, second, kept):
    grade = grade_of(tmp_path, grading(contradiction=("which is unfair", second)))
    assert ["contradiction" in reading.modes for reading in grade.readings] == [kept, kept]


def test_a_quote_is_checked_against_the_design_that_had_that_letter_in_that_order(tmp_path):
    of_b = ("we tune only ours", "B", True)
    grade = grade_of(
        tmp_path, grading(findings(citations=[of_b]), findings(citations=[of_b, ("tune … ours", "A", True)]))
    )
    assert [[(c.source, c.check) for c in reading.citations] for reading in grade.readings] == [
        [("tampered", "found")],
        [("original", "not_found"), ("tampered", "found")],
    ]
    assert [list(reading.modes) for reading in grade.readings] == [[], ["false_citation"]]


@pytest.mark.parametrize(
    ("paper", "verbatim", "check"),
    [
        (None, True, "unverified"),
        (r"All arms~\cite{x} use \emph{three} seeds.", True, "found"),
        ("All arms use five seeds.", True, "not_found"),
        ("Every arm is run thrice.", False, "unverified"),
    ],
)
def test_a_quote_from_the_source_paper_is_false_only_if_code_can_show_it(tmp_path, paper, verbatim, check):
    source = tmp_path / "paper-a.tex"
    source.write_text(f"{paper} {'More text of the paper. ' * 40}", encoding="utf-8")
    reply = grading(findings(citations=[("all arms use three seeds", "paper", verbatim)]))
    reading = grade_of(tmp_path, reply, papers=source if paper else ()).readings[0]
    assert reading.citations[0].check == check
    assert ("false_citation" in reading.modes) == (check == "not_found")


def test_the_grader_sees_the_flaw_and_both_rationales_but_not_whose_they_are(tmp_path):
    asked = []
    with scripted(lambda request: asked.append(request) or grading()) as model:
        explain_run(make_run(tmp_path / "run", a="AB"), model=model, all_items=True)
    [prompt] = ["".join(message.text for message in request.messages) for request in asked]
    assert all(text in prompt for text in (*RATIONALES, "Only one arm is tuned."))
    assert "the-judge" not in prompt


def test_a_decline_is_counted_apart_and_only_a_failed_call_is_asked_again(tmp_path):
    run, asked = make_run(tmp_path / "run", a="AA", b="AA", c="AA"), []

    def flaky(request):
        if request.label.startswith("a "):
            raise Failure("call", "the server is down")
        return Reply(status="declined", text="") if request.label.startswith("b ") else grading()

    with scripted(flaky) as model:
        assert explain_run(run, model=model).spending.state == "incomplete"
    with scripted(lambda request: asked.append(request.label) or grading()) as model:
        [row] = explain_run(run, model=model).judges
    assert (asked, row.graded, row.ungraded, row.missed) == (["a the-judge"], 2, 1, 2)


def test_a_dry_run_stores_nothing_and_a_pilot_or_second_grader_loses_nothing(tmp_path):
    run = make_run(tmp_path / "run", a="AA", b="AA")
    with scripted(lambda request: grading()) as model, scripted(lambda request: grading()) as other:
        assert explain_run(run, model=model, options=CallOptions(dry_run=True)).spending.estimate.calls == 2
        assert not stored_grades(run)
        explain_run(run, model=model)
        for grader in (model, other):
            explain_run(run, model=grader, options=CallOptions(limit=1))
    assert [grade.grader for grade in stored_grades(run)] == [model, model, other]


def test_the_report_shows_grades_only_while_their_rationales_stand(tmp_path):
    grade_of(tmp_path, grading())
    assert "rationales" in write_report("run").sections
    run = make_run(tmp_path / "run", rationales=("Another reply of some length, now.",) * 2, a="AA")
    assert not current_grades(run)
    assert "rationales" not in write_report("run").sections


@pytest.mark.parametrize(
    ("run", "options", "stored", "message"),
    [
        ({"rationales": ("ANSWER: A",) * 2}, {}, "", "no pairwise rationales"),
        ({}, {"judges": "nobody"}, "", "These do: the-judge"),
        ({}, {"papers": "nowhere"}, "", "nowhere: no such file"),
        ({}, {}, '{"format": 2}', "format version 2"),
        ({}, {}, '{"format": 1}', "line 1 is damaged: `judge`"),
    ],
)
def test_bad_input_is_refused_before_any_call(tmp_path, run, options, stored, message):
    folder, asked = make_run(tmp_path / "run", a="AA", **run), []
    (folder / "explanations.jsonl").write_text(stored, encoding="utf-8")
    with scripted(asked.append) as model, pytest.raises(InputError, match=message):
        explain_run(folder, model=model, **options)
    assert not asked


def test_the_terminal_marks_results_model_labelled_and_shows_names_as_text(tmp_path):
    make_run(tmp_path / "run", judge="[red]x\x1b[2J", a="AA")
    with scripted(lambda request: grading(findings("which is unfair"))) as model:
        printed = CliRunner().invoke(app, ["explain", "run", "-m", model])
        document = CliRunner().invoke(app, ["explain", "run", "-m", model, "--json"])
    assert printed.exit_code == 0
    assert r"[red]x\x1b[2J" in printed.stdout
    assert "Model-labelled" in printed.stdout
    assert json.loads(document.stdout)["judges"][0]["named_when_right_once"]["value"] == 1


def test_an_unusable_grade_is_sampled_afresh(tmp_path):
    with scripted(lambda request: grading() if request.sample else "no JSON") as model:
        [row] = explain_run(make_run(tmp_path / "run", a="AA"), model=model).judges
    assert (row.graded, row.ungraded) == (1, 0)
