import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tamperlab.documents.reading import plain
from tamperlab.errors import InputError
from tamperlab.papers.reading import load_paper
from tamperlab.review.reading import read_design


def test_a_notebook_gives_its_cells_and_brief_outputs():
    outputs = [
        {"text": ["10%\r\x1b[32m100%\n", *(f"epoch {n}\n" for n in range(500))]},
        {"data": {"image/png": "QUJD" * 9000}},
    ]
    cells = [
        {"cell_type": "markdown", "source": "# Plan"},
        {"cell_type": "code", "source": []},
        {"cell_type": "code", "source": ["if a:\n", "    tune(test_split)"], "outputs": outputs},
    ]
    Path("a.ipynb").write_text(json.dumps({"cells": cells}), encoding="utf-8")
    design = read_design("a.ipynb")
    assert design.find("tune(test_split)").place == "a.ipynb, cell 3"
    assert "if a:\n    tune(test_split)\n# Output:\n# 100%\n# epoch 0" in design.text
    assert "[490 lines omitted]" in design.text and "epoch 499" in design.text and len(design.text) < 400
    assert load_paper("a.ipynb").text == design.text


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"cells": [1]}', '{"cells": [{"source": 3}]}'])
def test_a_broken_notebook_is_named(text):
    Path("a.ipynb").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=r"a\.ipynb: this is not a notebook"):
        read_design("a.ipynb")


@pytest.mark.parametrize("data", ["QUJD" * 400_000, f"{'QUJD' * 19}\n" * 3 + "QQ=="], ids=["long", "wrapped"])
def test_an_embedded_picture_is_left_out_and_lines_keep_their_numbers(data):
    Path("a.md").write_text(
        f"![][image1]\n[image1]: <data:image/png;base64,{data}>\nThe end", encoding="utf-8"
    )
    design = read_design("a.md")
    assert len(design.text) < 80 and load_paper("a.md").text == design.text
    assert design.find("The end").line == 3 + data.count("\n")


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.text())
def test_other_text_is_unchanged(text):
    assert plain(text).text == text


def test_a_program_or_notebook_given_as_a_design_is_masked_and_a_secret_file_is_refused():
    cell = {"cell_type": "code", "source": "%%bash\nexport DB_PASSWORD=hunter2"}
    files = {"a.py": 'password = "hunter2"', "a.ipynb": json.dumps({"cells": [cell]}), ".env": "A=hunter2"}
    for name, text in files.items():
        Path(name).write_text(text, encoding="utf-8")
    for read in (read_design("a.py"), read_design("a.ipynb"), load_paper("a.ipynb")):
        assert read.text.rstrip('"').endswith("[credential removed]")
    with pytest.raises(InputError, match="never sent"):
        read_design(".env")
