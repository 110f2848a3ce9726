import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from tamperlab.errors import InputError
from tamperlab.tables import read_rows, read_text, reading

COLUMNS = ("item_id", "label")
CLEAN = [{"item_id": "café", "label": "a, “b”"}, {"item_id": "two", "label": "x\ny"}]
CSV = 'item_id,label\ncafé,"a, “b”"\ntwo,"x\ny"\n'


def values(path, content, encoding="utf-8"):
    path.write_bytes(content.encode(encoding))
    return [row.values for row in read_rows(path, COLUMNS)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_windows_encodings_and_line_ends_give_the_clean_rows(tmp_path, encoding, newline):
    assert values(tmp_path / "a.csv", CSV.replace("\n", newline), encoding) == CLEAN


@pytest.mark.parametrize(
    "content",
    [
        'item_id;label\ncafé;a, “b”\ntwo;"x\ny"\n',
        'sep=;\nitem_id;label\ncafé;a, “b”\ntwo;"x\ny"\n',
        'item_id\tlabel\ncafé\ta, “b”\ntwo\t"x\ny"\n',
        "Labels, March,\n,\n" + CSV + ",\n\n",
        CSV.replace("item_id,label", " Item ID , LABEL,,"),
        CSV.replace("two,", "item_id,label\ntwo,"),
        CSV.replace(',"', ', "'),
    ],
)
def test_a_table_as_people_save_it_gives_the_clean_rows(tmp_path, content):
    assert values(tmp_path / "a.CSV", content) == CLEAN


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\r\ufeff")))
def test_valid_utf8_is_never_taken_for_another_encoding(tmp_path, text):
    (tmp_path / "a").write_bytes(text.encode())
    assert read_text(tmp_path / "a") == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_accent_at_the_end_of_a_large_file_is_read_right(tmp_path, encoding):
    (tmp_path / "a").write_bytes(("x" * 11_000_000 + "é.").encode(encoding))
    assert read_text(tmp_path / "a")[-3:] == "xé."


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
@pytest.mark.parametrize(
    "content",
    [
        '{"label": "a\u2028b"}\n\n{"label": 2}',
        '[{"label": "a\u2028b"},\n{"Label": 2}]',
        '{"version": 1, "rows": [{"label": "a\u2028b"}, {"label": 2}]}',
        '{\n "label": "a\u2028b"\n}\n{\n "label": 2\n}\n',
    ],
)
def test_json_is_read_by_its_content(tmp_path, name, content):
    assert values(tmp_path / name, content) == [{"label": "a\u2028b"}, {"label": 2}]


def test_a_lone_record_is_not_taken_for_a_wrapper_around_its_list(tmp_path):
    assert values(tmp_path / "a.jsonl", '{"label": 1, "edits": [{"find": "a"}]}')[0]["label"] == 1


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"a": 1}\n\n{"a": "cut', "a.jsonl, line 3: not valid JSON"),
        ("a.jsonl", '{"a": 1}\n7', "line 2: not a JSON object"),
        ("a.json", "[" * 100_000, "nested too deep"),
        ("a.csv", 'item_id,label\n1,"x\ny"\n2,b,c\n', r"row 3 \(line 4\): 3 cells under a header of 2"),
        ("a.csv", 'item_id,label\n1,"open\n2,b\n', "row 2: a double quote is not closed"),
        ("a.csv", "item_id,label,label\n1,a,b\n", "two columns are named 'label'"),
        ("a.csv", "item_id,label,Label\n1,a,b\n", "two columns both mean 'label'"),
        ("a.csv", "PK\0\0", "not text"),
        ("a.xlsx", "item_id,label", "not a readable workbook"),
        ("a.parquet", "item_id,label", "not a readable Parquet file"),
        ("a.xls", "", "not a format that we read"),
    ],
)
def test_a_broken_file_is_refused_with_its_place_and_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        values(tmp_path / name, content)


def test_a_workbook_s_table_is_found_behind_a_cover_sheet_and_a_title(tmp_path):
    workbook = Workbook()
    workbook.active.append(["Read me", "first"])
    sheet = workbook.create_sheet("Data")
    for cells in (["Labels"], [], [None, "Item ID", "Label"], [None, 7.0, "x_x000D_\ny"], [None, "b"]):
        sheet.append(cells)
    workbook.save(tmp_path / "a.xlsx")
    first, second = read_rows(tmp_path / "a.xlsx", COLUMNS)
    assert first.values == {"item_id": 7, "label": "x\ny"}
    assert first.where.endswith("sheet 'Data', row 4")
    assert second.values == {"item_id": "b", "label": None}

    workbook.copy_worksheet(sheet)
    workbook.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="could each be the table"):
        read_rows(tmp_path / "a.xlsx", COLUMNS)


def test_a_workbook_that_unpacks_past_the_limit_is_refused_unread(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "MAX_WORKBOOK_BYTES", 1000)
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", " " * 2000)
    with pytest.raises(InputError, match="over the limit"):
        read_rows(tmp_path / "a.xlsx")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_fallback_encoding_is_named(tmp_path, caplog, encoding):
    (tmp_path / "a").write_bytes("café".encode(encoding))
    assert read_text(tmp_path / "a") == "café"
    assert ("read as Windows-1252" in caplog.text) == bool(caplog.text) == (encoding == "cp1252")


@pytest.mark.parametrize(
    ("name", "rows", "cells"),
    [
        ("a.tsv", '1\t"Robust" nets help?\n2\t"Yes"', ['"Robust" nets help?', '"Yes"']),
        ("a.tsv", '1\t"Open\n2\t5 inches"', ['"Open', '5 inches"']),
        ("a.tsv", '1\t  indented\n2\t "so"', ["  indented", ' "so"']),
        ("a.tsv", '1\t"two\nlines, ""quoted"""\n2\t"a\ttab"', ['two\nlines, "quoted"', "a\ttab"]),
        ("a.csv", '1,  indented\n2," ""so"""', ["  indented", ' "so"']),
        ("a.csv", '1, "typed, by hand"\n2, b', ["typed, by hand", "b"]),
    ],
)
def test_quotes_and_leading_spaces_that_are_text_are_kept(tmp_path, name, rows, cells):
    header = "item_id\tlabel\n" if name == "a.tsv" else "item_id,label\n"
    assert [row["label"] for row in values(tmp_path / name, header + rows)] == cells


@pytest.mark.parametrize(
    ("name", "table"), [("a.csv", "item_id,label\n1,b"), ("a.jsonl", '{"item_id": "1", "label": "b"}')]
)
def test_a_table_may_stand_in_a_code_block(tmp_path, name, table):
    assert values(tmp_path / name, f"```text\n{table}\n```\n") == [{"item_id": "1", "label": "b"}]
