import json
from pathlib import Path

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from tamperlab.errors import InputError
from tamperlab.review.reading import read_design
from tests.support.reviewers import PLAN, QUOTE, reviewer, suspicion
from tests.support.scripted import scripted


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_text_reads_alike_however_it_was_saved(encoding, ending):
    Path("plan.txt").write_bytes(f"{PLAN}Naïve ± 2".replace("\n", ending).encode(encoding))
    assert read_design("plan.txt").text == f"{PLAN}Naïve ± 2"


def test_standard_input_is_a_design(run):
    with scripted(reviewer([suspicion()])) as model:
        result = run("review", "-", "-m", model, "--json", stdin=PLAN.replace("\n", "\r\n"))
    assert json.loads(result.stdout)["reviews"][0]["findings"][0]["passage"]["line"] == 4
    assert run("compare", "-", "-", "-m", "files:any", stdin=PLAN).exit_code == 2


def test_latex_drops_comments_and_places_a_quote_in_the_included_file():
    main = "\\documentclass{article}\\newcommand{\\ours}{Pruner}\n\\begin{document}\n% stale\n\\input{part}\n"
    Path("plan.tex").write_text(main + "\\end{document}", encoding="utf-8")
    Path("part.tex").write_text(
        "First.\n\nFor \\ours{} we keep the checkpoint that tests best.", encoding="utf-8"
    )
    design = read_design("plan.tex")
    assert "stale" not in design.text
    assert design.find("For Pruner we keep the checkpoint that tests best").place == "part.tex:3"


def test_a_pdf_places_a_quote_on_its_page():
    with PdfPages("plan.PDF") as pages:
        for text in ("An opening page.", QUOTE):
            figure = Figure()
            figure.text(0.1, 0.5, text)
            pages.savefig(figure)
    assert read_design("plan.PDF").find(QUOTE).place == "plan.PDF, page 2"


def test_a_docx_keeps_tables_and_accepts_tracked_changes():
    document = docx.Document()
    paragraph = document.add_paragraph("We select on ")._p
    paragraph.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>validation</w:delText></w:r></w:del>"))
    paragraph.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>test</w:t></w:r></w:ins>"))
    cells = document.add_table(1, 2).rows[0].cells
    cells[0].text, cells[1].text = "Seeds", "8"
    document.add_paragraph("The end.")
    document.save("plan.docx")
    design = read_design("plan.docx")
    assert design.text == "We select on test\n\nSeeds | 8\n\nThe end."
    assert design.find("the end").place == "plan.docx, paragraph 3"


def test_a_quote_is_found_in_text_without_spaces():
    Path("plan.md").write_text("计划\n我们在测试集上选择检查点。", encoding="utf-8")
    assert read_design("plan.md").find("测试集上选择").line == 2


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.md", b" \n", "no text"),
        ("a.md", b"\x00\x01\x81" * 9, "not text"),
        ("a.md", b"word " * 250_000, "limit of 1 MB"),
        ("a.pdf", b"hello", "cannot be opened"),
        ("a.docx", b"hello", "not a docx"),
        ("a.rtf", b"{\\rtf1}", "Save it as"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_file_is_named_with_the_cause(name, data, cause):
    Path(name).write_bytes(data)
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_design(name)


def test_a_review_says_that_part_of_the_design_is_missing(run):
    Path("plan.tex").write_text("We train twice. \\input{evaluation}", encoding="utf-8")
    with scripted(reviewer([])) as model:
        page = run("review", "plan.tex", "-m", model, "--format", "markdown").stdout
    assert "not read whole" in page and "evaluation" in page
