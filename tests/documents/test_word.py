from pathlib import Path

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from tamperlab.papers.finding import find_papers
from tamperlab.papers.reading import load_paper
from tamperlab.review.reading import read_design

SPACES = nsdecls("w", "m") + ' xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def para(*runs):
    return f"<w:p>{''.join(runs)}</w:p>"


def cell(text, look=""):
    return f"<w:tc><w:tcPr>{look}</w:tcPr>{para(run(text))}</w:tc>"


def table(*rows):
    return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in rows)}</w:tbl>"


def math(tag, **parts):
    inner = "".join(f"<m:{name}><m:r><m:t>{text}</m:t></m:r></m:{name}>" for name, text in parts.items())
    return f"<m:oMath><m:{tag}>{inner}</m:{tag}></m:oMath>"


def read(body, document=None):
    document = document or docx.Document()
    document.element.body.extend(parse_xml(f"<w:body {SPACES}>{body}</w:body>"))
    document.save("plan.docx")
    return read_design("plan.docx")


RAISED = '<w:vertAlign w:val="superscript"/>'
SYMBOL = '<w:rFonts w:ascii="Symbol"/>'
BOX = f"<w:txbxContent>{para(run('Boxed.'))}{para(run('Twice.'))}</w:txbxContent>"
BOXES = (
    f"<mc:AlternateContent><mc:Choice>{BOX}</mc:Choice><mc:Fallback>{BOX}</mc:Fallback></mc:AlternateContent>"
)
CASES = {
    "power": (para(run("10"), run("5", RAISED)), "10^5"),
    "split power": (para(run("10"), run("-", RAISED), run("4", RAISED), run(" a")), "10^{-4} a"),
    "raised by hand": (para(run("10"), run("5", '<w:position w:val="8"/>')), "10^5"),
    "nudged": (para(run("10"), run("5", '<w:position w:val="1"/>')), "105"),
    "struck in an equation": (
        para(run("n"), "<m:oMath><m:r><w:rPr><w:strike/></w:rPr><m:t>+1</m:t></m:r></m:oMath>"),
        "n",
    ),
    "ordinal": (para(run("1"), run("st", RAISED)), "1st"),
    "fraction": (para(math("f", num="1", den="5")), "1/5"),
    "long fraction": (para(math("f", num="a+b", den="2n")), "(a+b)/(2n)"),
    "equation's scripts": (para(math("sSubSup", e="x", sub="i", sup="2")), "x_i^2"),
    "root": (para(math("rad", e="n")), "√(n)"),
    "symbol": (para(run("71.2"), '<w:r><w:sym w:font="Symbol" w:char="F0B1"/></w:r>', run("4")), "71.2±4"),
    "symbol font": (para(run("a\uf0a3", SYMBOL), run("1")), "α≤1"),
    "struck": (para(run("on the "), run("test ", "<w:strike/>"), run("validation")), "on the validation"),
    "not struck": (para(run("test", '<w:strike w:val="0"/>')), "test"),
    "hidden": (para(run("Seen"), run(" unseen", "<w:vanish/>")), "Seen"),
    "text box": (para(run("Before."), f"<w:r>{BOXES}</w:r>"), "Before.\n\nBoxed.\n\nTwice."),
    "control": (table(f"{cell('a')}<w:sdt><w:sdtContent>{cell('8')}</w:sdtContent></w:sdt>"), "a | 8"),
    "merged": (
        table(
            cell("A", '<w:vMerge w:val="restart"/>') + cell("B", '<w:gridSpan w:val="2"/>'),
            cell("", "<w:vMerge/>") + cell("1") + cell("2"),
        ),
        "A | B | B\n\nA | 1 | 2",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_word_keeps_its_meaning(case):
    body, text = CASES[case]
    assert read(body).text == text


def test_a_list_keeps_its_numbers_across_other_paragraphs():
    document = docx.Document()
    for text, style in [("Split", "List Number"), ("Aside", "List Bullet"), ("Tune", "List Number")]:
        document.add_paragraph(text, style)
    assert read("", document).text == "1. Split\n\n- Aside\n\n2. Tune"


def test_a_style_can_hide_text():
    document = docx.Document()
    document.styles["Strong"].font.hidden = True
    assert read(para(run("Seen"), run("unseen", '<w:rStyle w:val="Strong"/>')), document).text == "Seen"


def test_what_is_not_read_is_named():
    assert read(para(run("Text")) + "<w:altChunk/>").gaps == ["an embedded file is not read"]


def test_the_builder_reads_what_the_reviewer_reads():
    text = read(CASES["power"][0]).text
    Path("papers").mkdir()
    for name in ("a.docx", "~$a.docx", "b.docx"):
        Path("papers", name).write_bytes(Path("plan.docx").read_bytes())
    for name in ("b.md", "c.txt", "requirements.txt", f"{'n' * 250}.md"):
        Path("papers", name).write_text(text, encoding="utf-8")
    papers = [load_paper(path) for path in find_papers(["papers"])]
    assert [(paper.id, paper.text) for paper in papers] == [(n, text) for n in ("a", "b", "c", "n" * 250)]
