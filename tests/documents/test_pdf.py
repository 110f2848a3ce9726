import pytest

from tamperlab.documents.pdf import read_pdf
from tamperlab.documents.pdf_layout import Glyph, Page, page_texts


def pdf(*pieces):
    """Each piece is x, y, size and text. The font's codes 12 and 28 have no Unicode map."""
    stream = " ".join(f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET" for x, y, size, text in pieces)
    return read_pdf(
        (
            "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
            "2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
            "3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources<</Font<</F"
            "<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding<</Differences[12/a12x 28/a28x]>>>>>>>>>>"
            f"endobj\n4 0 obj<</Length {len(stream)}>>stream\n{stream}\nendstream endobj\n"
            "trailer<</Root 1 0 R>>"
        ).encode()
    )


def lines(*texts):
    return [(108, 700 - 12 * row, 10, text) for row, text in enumerate(texts)]


@pytest.mark.parametrize(("y", "text"), [(704, "10^5 steps"), (698, "10_5 steps"), (700, "105 steps")])
def test_a_script_is_marked(y, text):
    assert pdf(*lines("10"), (120, y, 7, "5"), (130, 700, 10, "steps")).text == text


@pytest.mark.parametrize(("note", "text"), [("2", "10[^2] steps"), ("3", "10^2 steps")])
def test_a_footnotes_mark_is_no_power(note, text):
    foot = [(108, 103, 6, note), (112, 100, 8, "Or fewer.")]
    assert pdf(*lines("10"), (120, 704, 7, "2"), (130, 700, 10, "steps"), *foot).text.startswith(text)


@pytest.mark.parametrize(("drawn", "text"), [("p\u0338=1", "p≠1"), ("x/∈D", "x∉D"), ("a√n", "a √n")])
def test_a_sign_that_is_drawn_in_pieces_is_whole(drawn, text):
    glyphs = [
        Glyph(c, 200 + 5 * n, 205 + 5 * n, 700 + 8 * (c == "√"), 10, False) for n, c in enumerate(drawn)
    ]
    assert page_texts([Page(612, glyphs)]) == [text]


def test_a_stacked_fraction_is_one_number():
    assert (
        pdf(*lines("use"), (132, 704, 7, "1"), (132, 696.5, 7, "5"), (143, 700, 10, "of")).text
        == "use 1/5 of"
    )


@pytest.mark.parametrize("x", [90, 560])
@pytest.mark.parametrize("interleaved", [True, False])
def test_margin_line_numbers_are_left_out(x, interleaved):
    body = lines("we run for", "epochs, and", "44 seeds")
    pieces = body + [(x, y, 6, 42 + row) for row, (_, y, _, _) in enumerate(body)]
    pieces.sort(key=lambda piece: -piece[1] * interleaved)
    assert pdf(*pieces).text == "we run for\nepochs, and\n44 seeds"


def test_a_table_keeps_a_column_that_counts():
    rows = ["Seed Score", "1    70", "2    71", "3    72"]
    assert pdf(*lines(*rows)).text.split() == " ".join(rows).split()


@pytest.mark.parametrize(
    ("texts", "text"),
    [
        (["the held-", "out split"], "the held-out split"),
        (["the valida-", "tion split"], "the validation split"),
        (["a base-", "line, two baselines"], "a baseline, two baselines"),
        (["epochs 10-", "20"], "epochs 10-20"),
    ],
)
def test_a_hyphen_at_a_lines_end_stays_unless_it_breaks_a_word(texts, text):
    assert pdf(*lines(*texts)).text == text


@pytest.mark.parametrize("code", ["\\014", "\\034"])
def test_a_ligature_without_a_map_is_restored_with_a_warning(code):
    document = pdf(*lines(f"the {code}rst fold"))
    assert document.text == "the first fold"
    assert "no Unicode map (page 1)" in document.gaps[0]
