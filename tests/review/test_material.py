import asyncio
import json
import re
import subprocess
from pathlib import Path

import pytest

import tamperlab
from tamperlab import InputError, Text, review_designs
from tamperlab.documents.project import Project, ProjectFile
from tamperlab.documents.project_map import project_map
from tamperlab.models.request import Reply, TooLong
from tests.support.reviewers import FIXED, PLAN, prefers, prompt, reviewer, suspicion
from tests.support.scripted import scripted

TRAIN = "def train(runs):\n    scores = [run.test for run in runs]\n    return max(scores)\n"
IN_CODE = suspicion(quote="[run.test for run in runs]", file="train.py", plan_quote="run with eight seeds")
KEY = "hf_" + "aB3x" * 9


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")


def git(*words):
    subprocess.run(
        ["git", "-c", "user.name=a", "-c", "user.email=a@b.c", *words], check=True, capture_output=True
    )


def reviewed(design="plan.md", findings=(), **options):
    calls = []
    with scripted(reviewer(list(findings), calls=calls)) as model:
        result = review_designs(design, models=model, **options)
    return result, result.reviews[0], "\n".join(map(prompt, calls))


@pytest.fixture(autouse=True)
def code(plans):
    write({"code/train.py": TRAIN, "code/a_copy.py": f"\n\n{TRAIN}", "code/sweep.yaml": "seeds: 8\n"})


@pytest.mark.parametrize(
    "words",
    [
        "plan.md --with code",
        "plan.md --with code/train.py code/a_copy.py",
        "--with code plan.md",
        "plan.md --with .",
    ],
)
def test_a_plan_and_its_material_are_one_design_and_both_passages_are_placed(run, words):
    calls = []
    with scripted(reviewer([IN_CODE], calls=calls)) as model:
        shown = run("review", *words.split(), "-m", model).stdout
    assert len(calls) == 1 and prompt(calls[0]).count("# Does pruning help?") == 1 + words.endswith(".")
    assert "code/train.py:2" in shown and "|     scores = [run.test for run in runs]" in shown
    assert "The plan says, at plan.md:6" in shown and str(Path.cwd()) not in prompt(calls[0])


def test_a_finding_in_a_notebook_names_its_cell():
    cells = [{"cell_type": "code", "source": text} for text in ("import x", TRAIN)]
    write({"run.ipynb": json.dumps({"cells": cells})})
    assert (
        reviewed(findings=[IN_CODE], material="run.ipynb")[1].findings[0].passage.place == "run.ipynb, cell 2"
    )


def test_no_credential_leaves_by_any_road(run):
    line = f"We log in with {KEY} first.\n"
    write(
        {"a.md": PLAN + line, "b.tex": line, "c.txt": line, "code/.env": "UNSEEN=1", "code/x.py": f"# {line}"}
    )
    calls = []
    with scripted(reviewer([], calls=calls)) as model:
        flags = [
            "--context",
            "c.txt",
            "--context",
            "fixed.md",
            "--with",
            "code",
            "--claim",
            line,
            "-m",
            model,
        ]
        assert run("review", "a.md", "b.tex", "-", *flags, stdin=line).exit_code == 0
    assert len(calls) >= 2
    for sent in map(prompt, calls):
        assert KEY not in sent and "UNSEEN" not in sent and sent.count("[credential removed]") == 4
        assert "best validation" in sent


def test_a_dry_run_lists_what_goes_and_what_does_not(run):
    write({"code/.gitignore": "notes.md", "code/notes.md": "mine", "code/data.csv": "a,b"})
    shown = run("review", "plan.md", "--with", "code", "-m", "files:any", "--dry-run").stdout
    assert "Sent: plan.md" in shown and "Sent: code/train.py" in shown
    assert "Not sent: code/data.csv (data)" in shown and "Not sent: code/notes.md" in shown


def test_a_result_inside_the_project_does_not_buy_the_review_again():
    assert [reviewed(material="code", out="code/review.md")[0].spending.bought for _ in range(2)] == [1, 0]


def test_a_repository_is_a_project_even_with_a_page_of_notes():
    write({"code/README.md": PLAN, "code/docs/usage.md": "Run it.", "code/table.tex": "1 & 2"})
    _, review, sent = reviewed("code")
    assert review.read[0] == "code/README.md" and TRAIN in sent and sent.count("# Does pruning") == 1


def test_a_papers_folder_is_a_paper_and_main_chooses():
    paper = "\\documentclass{article}\\begin{document}\n\\input{part}\\end{document}"
    write(
        {"p/main.tex": paper, "p/part.tex": PLAN[2:], "p/other.md": "Another plan.", "p/README.md": "Hello."}
    )
    assert reviewed("p", [suspicion()])[1].findings[0].passage.place == "p/part.tex:4"
    assert "Another plan." in reviewed("p", main="other.md")[2]
    with pytest.raises(InputError, match="no README"):
        reviewed("code")


def test_each_claim_is_reviewed_or_only_the_given_one():
    reply = {"claim": "One.", "further_claims": ["Two."], "findings": [suspicion(claim=2)]}
    with scripted(lambda _: json.dumps(reply)) as model:
        review = review_designs("plan.md", models=model).reviews[0]
    assert (review.further_claims, review.findings[0].claim) == (["Two."], "Two.")
    sent = reviewed(claim="It is faster.")[2]
    assert "It is faster." in sent and "state the other main ones" not in sent


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        (json.dumps({"claim": "No procedure.", "assessable": False, "findings": []}), "cannot_assess"),
        (Reply(status="declined", text=""), "not_reviewed"),
    ],
)
def test_what_was_not_assessed_never_looks_like_a_pass(run, reply, verdict):
    with scripted(lambda _: reply) as model:
        result = review_designs("plan.md", models=model)
        assert run("review", "plan.md", "-m", model, "--fail-on", "blocking").exit_code == 1
    assert (result.reviews[0].verdict, result.spending.state) == (verdict, "incomplete")
    assert result.reach("blocking") and result.outcome() == "unfinished"


@pytest.fixture
def branch():
    git("init", "-b", "main")
    git("add", ".")
    git("commit", "-m", "Start")


def test_a_diff_tells_new_faults_from_old_and_only_new_ones_fail(branch):
    write({"code/sweep.yaml": "seeds: 1\n"})
    result, review, sent = reviewed(
        findings=[IN_CODE, suspicion(quote="seeds: 1", severity="major")], material="code", diff="main"
    )
    assert "-seeds: 8\n+seeds: 1" in sent and TRAIN in sent
    assert [finding.origin for finding in review.findings] == ["old", "new"]
    assert (result.outcome("blocking"), result.outcome("major")) == ("passed", "failed")


def test_a_change_can_break_lines_that_it_did_not_touch(branch):
    write({"plan.md": FIXED})
    Path("code/sweep.yaml").unlink()
    result, _, sent = reviewed(findings=[IN_CODE | {"origin": "new"}], material="code", diff="main")
    assert result.outcome("blocking") == "failed"
    assert "sweep.yaml: deleted" in sent and "plan.md: changed" in sent


def test_an_unchanged_design_passes_without_a_call(branch):
    result, review, sent = reviewed(material="code", diff="main")
    assert (review.status, sent, result.outcome("minor")) == ("unchanged", "", "passed")


@pytest.mark.parametrize("window_is_known", [True, False])
def test_a_project_too_large_is_chosen_from_and_the_rest_is_named(run, window_is_known):
    write({f"code/extra/part{n}.py": "x = 1\n" * 2000 for n in range(5)})
    if window_is_known:
        write({"tamperlab.toml": '[models."scripted:small"]\ncontext_tokens = 10000'})

    def script(request):
        if len(prompt(request)) > 40_000:
            assert not window_is_known
            raise TooLong("too long")
        if request.purpose == "review-choose":
            return json.dumps(
                {"paths": ["train.py", "../plan.md", "extra/part3.py", "extra/part1.py", "extra/part0.py"]}
            )
        return reviewer([IN_CODE])(request)

    with scripted(script, "small") as model:
        review = review_designs("plan.md", material="code", models=model).reviews[0]
        assert (
            "Not read (left out to fit the model)"
            in run("review", "plan.md", "--with", "code", "-m", model).stdout
        )
    assert review.verdict == "blocked" and review.read[:3] == [
        "plan.md",
        "code/train.py",
        "code/extra/part3.py",
    ]
    assert len(review.read) + len(review.not_read) == 9 and "code/extra/part0.py" not in review.read


def test_a_map_of_very_many_files_closes_the_largest_folders():
    names = ["train.py", "src/model.py", *(f"vendor/{n % 50}/file{n}.py" for n in range(50_000))]
    outline = project_map(Project(Path("/none"), [], [ProjectFile(name, 9, "") for name in names]))
    assert len(outline) <= 200_000
    assert "src/model.py (9 bytes)" in outline and "vendor/49/ (1000 files" in outline


YAML = "".join(f"key{n}: {n}\n" for n in range(98))


@pytest.mark.parametrize(
    ("ending", "first", "second", "lines"),
    [
        (
            "py",
            "for x in y:\n    a()\n    b()\nc()\nd()\ne()\n",
            "for x in y:\n    a()\nb()\nc()\nd()\ne()\n",
            [3],
        ),
        (
            "md",
            "for x in y:\n    a()\n    b()\nc()\nd()\ne()\n",
            "for x in y:\n    a()\nb()\nc()\nd()\ne()\n",
            [3],
        ),
        (
            "yaml",
            YAML,
            YAML.replace(": 7\n", ": 0\n").replace(": 40", ": 0").replace(": 97", ": 0"),
            [8, 41, 98],
        ),
    ],
    ids=["program", "listing", "config"],
)
def test_compare_lists_the_lines_in_which_programs_and_configs_differ(ending, first, second, lines):
    with scripted(prefers("    b()" if lines == [3] else "key40: 40")) as model:
        result = tamperlab.compare_designs(
            Text(first, f"a.{ending}"), Text(second, f"b.{ending}"), models=model
        )
    assert result.verdict == "first" and [one.first.line for one in result.differences] == lines


def test_text_is_reviewed_through_its_own_type_and_never_by_mistake():
    assert reviewed(Text(PLAN), [suspicion()], context=Text("Why."))[1].findings[0].passage.place == "text:4"
    with pytest.raises(InputError, match="Text"):
        reviewed(PLAN)
    with scripted(prefers("validation")) as model:
        ranking = asyncio.run(tamperlab.rank_designs_async([Text(PLAN), Text(FIXED)], models=model))
    assert [design.file for design in ranking.designs] == ["2-text", "1-text"]


def test_cancelling_an_async_review_stops_its_calls():
    events = []

    async def script(_):
        events.append("asked")
        try:
            await asyncio.sleep(20)
        except asyncio.CancelledError:
            events.append("stopped")
            raise

    async def main(model):
        task = asyncio.create_task(tamperlab.review_designs_async("plan.md", models=model))
        while not events and not task.done():
            await asyncio.sleep(0.01)
        task.cancel()
        await asyncio.wait([task])

    with scripted(script) as model:
        asyncio.run(main(model))
    assert events == ["asked", "stopped"]


def test_the_page_opens_with_every_review_and_marks_each_finding_in_its_place():
    write({"code/run.ipynb": json.dumps({"cells": [{"cell_type": "code", "source": "a = 1\nb = a < 2"}]})})
    findings = [IN_CODE, suspicion(), suspicion(quote="b = a < 2")]
    with scripted(reviewer(findings)) as one, scripted(lambda _: Reply(status="declined", text="")) as other:
        review_designs(["plan.md", "fixed.md"], material="code", models=[one, other], out="review.html")
    page = Path("review.html").read_text(encoding="utf-8")
    overview = page.partition("<table")[2].partition("</table>")[0]
    assert (overview.count("Blocked: 3"), overview.count("Not reviewed")) == (2, 2)
    assert set(re.findall('href="#(.*?)"', page)) <= set(re.findall('id="(.*?)"', page))
    page = re.sub('<span class="anchor".*?</span>', "", page)
    assert re.search(r'data-line="2">.{0,80}<mark>\s*scores = \[run.test', page)
    assert re.search(r'data-line="2">.{0,80}<mark>b = a &lt; 2', page) and "run.ipynb, cell 1</h3>" in page
    assert "The baseline gets the same learning-rate search" in page


@pytest.mark.parametrize("design", ["p", "p/main.tex"])
@pytest.mark.parametrize("line", [r"\input{.env}", r"\lstinputlisting[a=b]{.env}", r"\input .env "])
def test_latex_cannot_include_a_file_of_secrets(design, line):
    write({"p/.env": "HOST=ours", "p/main.tex": f"We train.\\label{{key}} % {line}\n"})
    assert (
        "ours"
        not in reviewed(design)[2].replace("yours", "").partition("<design")[2].partition("</design")[0]
    )
    write({"p/main.tex": f"We train. {line}"})
    with pytest.raises(InputError, match="never sent"):
        reviewed(design)


def test_accepting_a_line_in_one_file_does_not_accept_its_copy_in_another():
    options = {"findings": [IN_CODE, IN_CODE | {"file": "a_copy.py"}], "material": "code"}
    first = reviewed(**options)[1].findings[0]
    review = reviewed(**options, accepted="code/ok.json", accept=[first.id], reason="A pilot.")[1]
    assert [finding.accepted for finding in review.findings] == ["A pilot.", None]


def test_a_diff_says_that_it_could_not_compare_a_plan_outside_git(branch):
    assert "not compared with main" in reviewed(Text(PLAN), material="code", diff="main")[1].warnings[0]
    assert reviewed(material="code", diff="main")[1].warnings == []
