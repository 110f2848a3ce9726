from collections import Counter

import pytest

from tamperlab.errors import InputError
from tamperlab.papers.remote.listings import Listing, arxiv_reference, read_list, tier_of


@pytest.mark.parametrize(
    ("text", "arxiv_id"),
    [
        (" 2401.01230 ", "2401.01230"),
        ("arXiv:2401.01230v3 [cs.LG]", "2401.01230v3"),
        ("http://www.arxiv.org/abs/0704.0001?context=cs", "0704.0001"),
        ("arxiv.org/pdf/2401.01230v1.pdf", "2401.01230v1"),
        ("https://doi.org/10.48550/arXiv.2401.01230", "2401.01230"),
        ("https://arxiv.org/abs/math.GT/0309136", "math/0309136"),
        ("2401.0123", None),
        ("2413.01230", None),
        ("https://example.org/abs/2401.01230", None),
    ],
)
def test_ids_are_read_in_their_usual_spellings(text, arxiv_id):
    assert arxiv_reference(text) == arxiv_id


@pytest.mark.parametrize(
    ("decision", "tier"),
    [
        ("ICLR 2024 oral", "oral"),
        ("ICLR 2025 Oral", "oral"),
        ("ICLR 2023 notable top 5%", "oral"),
        ("ICLR 2023 notable top 25%", "spotlight"),
        ("ICML 2025 spotlightposter", "spotlight"),
        ("Accept (spotlight poster)", "spotlight"),
        ("Accept (poster)", "poster"),
        ("ICML 2026 regular", "poster"),
        ("Regularization Workshop", "other"),
        ("Temporal Graphs Workshop", "other"),
        ("Submitted to ICLR 2025", "other"),
        ("ICLR 2025 Conference Desk Rejected Submission", "other"),
    ],
)
def test_tiers_are_read_in_their_usual_spellings(decision, tier):
    assert tier_of(decision) == tier


@pytest.mark.parametrize(
    ("name", "tiers", "venue"),
    [
        ("papercopilot-icml2024.json", {"oral": 20, "spotlight": 20, "poster": 20}, ("ICML", 2024)),
        ("papercopilot-nips2024-early.json", {"oral": 30, "poster": 30}, ("NeurIPS", 2024)),
        (
            "openreview-derived-iclr2025.csv",
            {"oral": 10, "spotlight": 10, "poster": 10, "other": 30},
            ("ICLR", 2025),
        ),
        ("openreview-v2-icml2025-shape.json", {"oral": 1, "spotlight": 1, "poster": 1}, ("ICML", 2025)),
    ],
)
def test_real_lists_give_their_tiers_and_venue(shared_data, name, tiers, venue):
    listings = read_list(shared_data / "venues" / name)
    assert Counter(listing.tier for listing in listings) == tiers
    assert {(listing.venue, listing.year) for listing in listings} == {venue}


def test_a_list_saved_from_a_spreadsheet_reads_like_a_clean_one(write):
    rows = "Accepted papers\n\nTITLE;Authors;Decision;Year\n;;;\n"
    rows += ' A  Title ;"Author One, Author Two";ORAL;2025.0\n'
    listing = Listing("A Title", ("Author One", "Author Two"), tier="oral", year=2025)
    assert read_list(write({"list.csv": rows}) / "list.csv") == [listing]


def test_a_text_file_of_ids_may_have_comments(write):
    path = write({"ids.txt": "# ours\n2401.01230 # first\n\narxiv.org/abs/2401.00001\n"}) / "ids.txt"
    assert [listing.arxiv_id for listing in read_list(path)] == ["2401.01230", "2401.00001"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("ids.txt", "2401.01230\nnonsense", "line 2"),
        ("list.csv", "arxiv_id\n2401.0123", "row 2.*last zeros"),
        ("list.csv", "colour,size\nred,1", "`title`"),
        ("list.json", "[]", "no papers"),
    ],
)
def test_a_bad_list_is_refused_with_its_row(write, name, content, message):
    with pytest.raises(InputError, match=message):
        read_list(write({name: content}) / name)


def test_tiers_and_a_seeded_limit_choose_the_papers(fetch, library, write):
    rows = [f"Paper {n},{tier}" for n, tier in enumerate(["Oral", "Poster", "Reject", ""] * 5)]
    path = write({"list.csv": "\n".join(["title,status", *rows])}) / "list.csv"

    def titles(**options):
        return {paper.title for paper in fetch(path, dry_run=True, **options).papers}

    assert titles() == {f"Paper {n}" for n in range(0, 20, 4)} and len(titles(tiers=["All"])) == 10
    assert titles(limit=2) < titles(limit=3) < titles()
    with pytest.raises(InputError, match=r"no spotlight papers \(it has 5 oral"):
        titles(tiers=["spotlight"])
    assert library.requests == []


def test_all_takes_every_accepted_paper_and_names_unknown_decisions(fetch, write, caplog):
    venues = "title,venue\nA,ICML 2026 spotlight\nB,ICML 2026 regular\nC,ICML 2026\nD,Submitted to ICML 2026"
    folder = write({"a.csv": venues, "b.csv": "title,decision\nE,Oral\nF,Findings\nG,Reject\nA footnote"})
    result = fetch(folder / "a.csv", folder / "b.csv", tiers=["all"], dry_run=True)
    assert [paper.title for paper in result.papers] == ["A", "B", "C", "E"]
    assert "(1 'Findings')" in caplog.text
