import csv
import zipfile

import pytest
from openpyxl import load_workbook
from typer.testing import CliRunner

from tamperlab.cli.validate import group
from tamperlab.commands.validate_sheets import exchange_sheets
from tamperlab.errors import InputError
from tamperlab.tables import read_rows
from tamperlab.validation.labels import stored_labels
from tests.validation.samples import make_items, make_sample, sounder, visitor

PICKS = "sample/sheets/v-picks.xlsx"


@pytest.fixture
def sample():
    return make_sample(make_items(3), validators=["v"])


def fill(path, out="filled.xlsx", **columns):
    workbook = load_workbook(path)
    names = [cell.value for cell in workbook.active[2]]
    for name, values in columns.items():
        for row, value in enumerate(values, 3):
            workbook.active.cell(row, names.index(name) + 1, value)
    workbook.save(out)
    return out


def verdict_sheet(sample):
    picks = [sounder(case) for case in sample.cases(sample.plan.validators[0])]
    (written,) = exchange_sheets("sample", fill(PICKS, pick=picks)).written
    return written


def test_no_part_of_the_first_workbook_holds_an_answer(sample):
    with zipfile.ZipFile(PICKS) as archive:
        everything = b"".join(archive.read(name) for name in archive.namelist()).decode()
    assert "Only ours gets" in everything
    for secret in ("untuned", "unfair", "hidden-", "tampered", "original", "all items"):
        assert secret not in everything
    assert [path.name for path in (sample.folder / "sheets").iterdir()] == ["v-picks.xlsx"]


def test_flaws_are_sent_only_for_the_items_that_were_picked(sample):
    result = exchange_sheets("sample", fill(PICKS, pick=[" design b", None, "Can't tell"]))
    rows = [row.values for row in read_rows(result.written[0], ["case", "label"])]
    assert [row["you picked"] for row in rows] == ["B", "neither"]
    assert all("Only ours" in row[f"design {row['tampered']}"] for row in rows)


def test_verdicts_come_back_from_a_csv_as_excel_saves_it(sample):
    filled = fill(
        verdict_sheet(sample),
        label=["Valid ", "INVALID", "unsure"],
        reason=[None, "Needs paper", "other"],
        note=[None, None, "naïve; two\nlines"],
    )
    with open("filled.csv", "w", encoding="cp1252", newline="") as file:  # noqa: PTH123
        csv.writer(file, delimiter=";").writerows([*load_workbook(filled).active.values, [None] * 12])
    assert exchange_sheets("sample", "filled.csv").labels == 3
    assert [(label.pick, label.label, label.reason, label.note) for label in stored_labels(sample)] == [
        ("original", "valid", None, ""),
        ("original", "invalid", "needs_paper", ""),
        ("original", "unsure", "other", "naïve; two\nlines"),
    ]
    assert exchange_sheets("sample", filled).labels == 0


def test_one_bad_row_is_named_and_nothing_is_stored(sample):
    with pytest.raises(InputError, match=r"row 4: an item marked invalid needs one of these reasons"):
        exchange_sheets("sample", fill(verdict_sheet(sample), label=["valid", "invalid"]))
    assert stored_labels(sample) == []


def test_a_stored_label_is_replaced_only_on_request_and_a_pick_never(sample):
    sheet = verdict_sheet(sample)
    exchange_sheets("sample", fill(sheet, label=["valid"]))
    changed = fill(sheet, label=["invalid"], reason=["giveaway"])
    with pytest.raises(InputError, match="--replace"):
        exchange_sheets("sample", changed)
    exchange_sheets("sample", [changed, fill(PICKS, "late.xlsx", pick=["neither"])], replace=True)
    assert [(label.pick, label.label) for label in stored_labels(sample)] == [("original", "invalid")]


def test_a_sheet_filled_in_place_is_not_overwritten(sample):
    exchange_sheets("sample", fill(PICKS, PICKS, pick=["A"]))
    assert load_workbook(PICKS).active["B3"].value == "A"


def test_another_samples_sheet_is_refused(sample):
    make_sample(make_items(3), "other", validators=["v"])
    with pytest.raises(InputError, match="is not a case of other"):
        exchange_sheets("other", fill(PICKS, pick=["A"]))


def test_item_text_is_never_a_formula_and_never_cut():
    long = "=1+1 " + "word " * 9000 + "end"
    make_sample(make_items(1, context="=SUM(1,2)\x07", original=long, tampered=long + "!"), validators=["v"])
    assert "f" not in {cell.data_type for row in load_workbook(PICKS).active for cell in row}
    row = read_rows(PICKS, ["case", "pick"])[0].values
    assert row["context"] == "=SUM(1,2)\x07"
    assert (row["design A"] + row["design A (part 2)"]).rstrip("!") == long


def validate(*arguments):
    result = CliRunner().invoke(group, list(map(str, arguments)))
    return " ".join(result.output.split())


@pytest.mark.parametrize(
    ("option", "said", "labels"),
    [
        ("", "Nothing was stored", ["unsure", "unsure"]),
        ("--keep", "Kept the stored verdict", ["unsure", "unsure", "valid"]),
        ("--replace", "Replaced the stored verdict", ["valid"] * 3),
        ("--keep --replace-case {}", "Replaced the stored verdict", ["valid", "unsure", "valid"]),
    ],
)
def test_every_verdict_from_the_page_that_a_sheet_contradicts_is_named(sample, option, said, labels):
    filled = fill(verdict_sheet(sample), label=["valid"] * 3)
    for n in (1, 2):
        answer = {"label": "unsure", "reason": "other", "note": f"newer {n}"}
        visitor(sample, "v").post(f"cases/{n}/label", json=answer)
    code = load_workbook(filled).active["A3"].value
    output = validate("sheets", "sample", filled, *option.format(code).split())
    assert [text for text in (said, code, "newer 1", "newer 2") if text not in output] == []
    assert [label.label for label in stored_labels(sample)] == labels


def test_picks_from_a_workbook_with_two_items_of_one_paper_are_not_blind():
    sample = make_sample(make_items(2, paper_id="one"), validators=["v"])
    exchange_sheets("sample", fill(verdict_sheet(sample), label=["valid"] * 2))
    assert [label.blind for label in stored_labels(sample)] == [False, False]


def test_the_estimate_shows_the_notes_as_text(sample):
    exchange_sheets("sample", fill(verdict_sheet(sample), label=["valid"] * 2, note=["[red]odd\nseeds"]))
    item = sample.plan.validators[0].items[0]
    assert f"Validators' notes {item} (v, valid): [red]odd seeds No item" in validate("estimate", "sample")


@pytest.mark.parametrize("last", ["Train.", "Test."])
def test_a_change_of_indentation_shows_in_the_sheet(last):
    items = make_items(1, original="- fold.\n  - scale.\n\nTrain.", tampered=f"- fold.\n- scale.\n\n{last}")
    make_sample(items, validators=["v"])
    (row,) = (row.values for row in read_rows(PICKS, ["case", "pick"]))
    assert {row[f"only in {side}"].splitlines()[-1] for side in "AB"} == {"··-·scale.", "-·scale."}
