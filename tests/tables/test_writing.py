import csv

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook

from tamperlab.errors import InputError
from tamperlab.stored import check_format
from tamperlab.tables import WRITABLE, read_rows, write_jsonl, write_rows

AWKWARD = st.text("'\"=+-@,;|\t\n \\aα\u2028\x0b_x0", min_size=1).filter(str.strip)


@pytest.mark.parametrize("suffix", WRITABLE)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(texts=st.lists(AWKWARD, min_size=1, max_size=6))
def test_text_comes_back_as_it_was_written(tmp_path, suffix, texts):
    rows = [{"name": "n", "text": text} for text in texts]
    write_rows(tmp_path / f"a{suffix}", rows)
    assert [row.values for row in read_rows(tmp_path / f"a{suffix}", ["name", "text"])] == rows


def test_text_never_becomes_a_formula(tmp_path):
    rows = [{"=name": "=1+1", "b": " @SUM(A1)", "c": -1}]
    write_rows(tmp_path / "a.csv", rows)
    write_rows(tmp_path / "a.xlsx", rows)
    lines = (tmp_path / "a.csv").read_text("utf-8-sig").splitlines()
    assert list(csv.reader(lines)) == [["'=name", "b", "c"], ["'=1+1", "' @SUM(A1)", "-1"]]
    assert [cell.data_type for cell in load_workbook(tmp_path / "a.xlsx").active[2]] == ["s", "s", "n"]


def test_text_too_long_for_a_cell_is_refused_not_cut(tmp_path):
    with pytest.raises(InputError, match="row 2: text has 40,000 characters"):
        write_rows(tmp_path / "a.xlsx", [{"text": "x" * 40_000}])


def test_a_failed_write_leaves_the_old_file_and_no_scraps(tmp_path):
    def records():
        yield {"a": 2}
        raise KeyboardInterrupt

    write_jsonl(tmp_path / "a.jsonl", [{"a": 1}])
    with pytest.raises(KeyboardInterrupt):
        write_jsonl(tmp_path / "a.jsonl", records())
    assert [path.read_text("utf-8") for path in tmp_path.iterdir()] == ['{"a": 1}\n']


def test_a_record_stays_on_one_line_and_keeps_half_a_surrogate_pair(tmp_path):
    record = {"text": "α ≤ 0.05\u2028\ud83d"}
    write_jsonl(tmp_path / "a.jsonl", [record])
    assert len((tmp_path / "a.jsonl").read_text("utf-8").splitlines()) == 1
    assert read_rows(tmp_path / "a.jsonl")[0].values == record


@pytest.mark.parametrize(
    ("found", "message"), [(3, "format version 3"), (None, "no format"), ("1", "no format")]
)
def test_a_newer_or_missing_format_is_refused_by_name(found, message):
    with pytest.raises(InputError, match=f"my-run.*{message}"):
        check_format(found, 2, "my-run")


@pytest.mark.parametrize("below", ["out.jsonl", "deeper/out.jsonl"])
def test_a_file_in_place_of_a_folder_is_named_as_the_cause(tmp_path, below):
    (tmp_path / "taken").touch()
    with pytest.raises(InputError, match="a file stands where this path needs a folder"):
        write_rows(tmp_path / "taken" / below, [{"a": 1}])
