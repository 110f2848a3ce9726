import json
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from tests.support.reviewers import PLAN, reviewer, suspicion
from tests.support.scripted import scripted

MARKUP = "<script>x</script> ![a](b.png) [red]*y*[/red] \x1b[2J 100%\n::error::z"


@pytest.fixture
def printed(run):
    def printing(*flags):
        with scripted(reviewer([suspicion(title="One, two: three", false_result=MARKUP)])) as model:
            return run("review", "plan.md", "-m", model, *flags)

    return printing


def test_a_models_markup_stays_text(printed):
    terminal = printed().stdout
    assert "[red]*y*[/red]" in terminal and "\x1b" not in terminal
    for page in (
        printed("--format", "html").stdout,
        MarkdownIt().render(printed("--format", "markdown").stdout),
    ):
        assert "&lt;script&gt;x&lt;/script&gt; ![a](b.png) [red]*y*[/red]" in page


def test_an_annotation_is_one_line_at_the_quote(printed):
    _, finding = printed("--format", "github").stdout.splitlines()
    assert finding.startswith("::error file=plan.md,line=4,endLine=5,title=Blocking%3A One%2C two%3A three::")
    assert "100%25%0A::error::z" in finding


@pytest.mark.parametrize("name", ["out/review.md", "review.HTML", "review.json"])
def test_out_writes_and_replaces_our_own_result(printed, name):
    assert [printed("--out", name).exit_code for _ in range(2)] == [0, 0]
    assert "One, two: three" in Path(name).read_text(encoding="utf-8")


def test_the_json_file_is_the_json_document(printed):
    result = printed("--json", "--out", "review.json")
    assert json.loads(result.stdout) == json.loads(Path("review.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", ["plan.md", "fixed.md", "review.pdf"])
def test_out_never_replaces_a_users_file(run, name):
    calls = []
    with scripted(reviewer([], calls=calls)) as model:
        assert run("review", "plan.md", "-m", model, "--out", name).exit_code == 2
    assert not calls and Path("plan.md").read_text(encoding="utf-8") == PLAN
