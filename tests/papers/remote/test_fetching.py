import gzip
import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tamperlab.cli import app
from tamperlab.errors import InputError, TamperlabError
from tamperlab.papers.finding import find_papers
from tamperlab.papers.reading import load_paper
from tamperlab.papers.remote.arxiv import parse_feed
from tamperlab.papers.remote.http import Failed
from tests.papers.test_reading import pdf

IDS = ["2401.00001", "2401.00002", "2401.00003"]
AUTHORS = ("Author One", "Writer Two")


@pytest.fixture
def three(library):
    for arxiv_id in IDS:
        library.add(arxiv_id)


def statuses(result):
    return [paper.status for paper in result.papers]


def test_a_fetched_folder_is_ready_to_build_from(fetch, library):
    library.add("2401.00010")
    library.add("cs/0101001")
    result = fetch("https://arxiv.org/pdf/2401.00010.pdf", "2401.00010", "cs/0101001", venue="ICML 2025")
    papers = [load_paper(path) for path in find_papers([result.out])]
    assert [paper.id for paper in papers] == ["2401.00010", "cs-0101001"]
    paper = papers[0]
    assert (paper.text, paper.title, paper.authors) == ("Five seeds.", "A Title", ["Author One"])
    assert (paper.venue, paper.year, paper.arxiv_id) == ("ICML", 2025, "2401.00010v2")


def test_every_request_waits_its_turn_even_across_runs(fetch, library, pauses, three):
    fetch(*IDS[:2])
    fetch(IDS[2], out="other")
    assert library.requests.count("/api/query") == 2
    assert len(pauses) == len(library.requests) - 1 == 4 and all(0 < pause <= 3 for pause in pauses)


def test_a_403_stops_at_once_and_the_next_run_asks_only_for_the_rest(fetch, library, three):
    library.scripted["/src/2401.00002v2"] = [(403, b"")]
    result = fetch(*IDS)
    assert statuses(result) == ["fetched", "failed", "waiting"] and "403" in result.stopped
    assert library.requests[-1] == "/src/2401.00002v2"
    library.requests.clear()
    assert statuses(fetch(*IDS)) == ["fetched"] * 3
    assert library.requests == ["/api/query", "/src/2401.00003v2", "/src/2401.00002v2"]
    fetch(*IDS)
    assert len(library.requests) == 3


def test_retry_after_is_obeyed_and_a_cut_download_is_not_kept(fetch, library, pauses, three):
    cut = (200, b"\x1f\x8b", {"Content-Length": 99})
    library.scripted["/src/2401.00001v2"] = [(429, b"", {"Retry-After": 300}), cut]
    assert statuses(fetch(IDS[0])) == ["fetched"] and 300 in pauses
    assert load_paper("papers/2401.00001.gz").text == "Five seeds."


@pytest.mark.parametrize("replies", [[(500, b"")] * 4, [(200, b"<!DOCTYPE html>")]], ids=["500", "page"])
def test_one_failing_paper_does_not_stop_the_rest(fetch, library, three, replies):
    library.scripted["/src/2401.00001v2"] = list(replies)
    assert statuses(fetch(*IDS)) == ["failed", "fetched", "fetched"]
    assert statuses(fetch(*IDS)) == ["fetched"] * 3


def test_papers_without_a_usable_source_are_reported(fetch, library):
    sources = [pdf("Text"), gzip.compress(b"%PS \0"), gzip.compress(b"%auto-ignore"), None]
    ids = [f"2401.0000{n}" for n in range(1, 6)]
    for arxiv_id, source in zip(ids, sources, strict=False):
        library.add(arxiv_id, source=source)
    library.files["/pdf/2401.00002v2"] = pdf("Text")
    assert statuses(fetch(*ids)) == ["pdf_only", "pdf_only", "no_source", "no_source", "not_found"]
    assert [path.name for path in find_papers(["papers"])] == ["2401.00001.pdf", "2401.00002.pdf"]


def test_a_users_files_are_kept_and_a_removed_paper_comes_back(fetch, three):
    fetch(IDS[0])
    Path("papers/2401.00001.paper.json").write_bytes(b'{"licence": "MIT"}')
    Path("papers/2401.00001.gz").unlink()
    Path("papers/2401.00002.gz").write_bytes(b"mine")
    fetch(*IDS[:2])
    assert load_paper("papers/2401.00001.gz").licence == "MIT"
    assert Path("papers/2401.00002.gz").read_bytes() == b"mine"


@pytest.mark.parametrize("record", ['{"format": 2, "papers": {}}', "[1]", "{"])
def test_a_newer_or_damaged_record_is_refused_before_any_request(fetch, library, write, record):
    with pytest.raises(InputError, match=r"fetch\.json"):
        fetch(IDS[0], out=write({"fetch.json": record}))
    assert library.requests == []


@pytest.mark.parametrize(
    ("title", "authors", "status"),
    [
        ("SΩI: score based\n  estimation", ("W. Two", "Authör One", "Someone Else"), "fetched"),
        (r"S$\Omega$I: Score-based Estimation", ("Other Person",), "doubtful"),
        (r"S$\Omega$I: Score-based Estimation II", AUTHORS, "doubtful"),
        ("Bandits in Graphs", ("Other Person",), "unmatched"),
    ],
)
def test_a_match_needs_both_the_title_and_the_authors(fetch, library, write, title, authors, status):
    library.add(IDS[0], title, authors)
    row = {"title": r"S$\Omega$I: Score-based Estimation", "author": ";".join(AUTHORS), "status": "Oral"}
    [paper] = fetch(write({"list.json": json.dumps([row])}) / "list.json").papers
    assert paper.status == status
    assert list(paper.candidates) == ["2401.00001v2"] * (status == "doubtful")
    assert bool(paper.file) == (status == "fetched")


def test_an_unmatched_paper_is_sought_again_only_on_request(fetch, library, write):
    listed = write({"list.csv": "Title,Authors,Decision\nA Title,Author One,ICLR 2025 Oral"}) / "list.csv"
    assert statuses(fetch(listed)) == ["unmatched"]
    library.add(IDS[0])
    assert statuses(fetch(listed)) == ["unmatched"]
    assert statuses(fetch(listed, retry=True)) == ["fetched"]
    assert load_paper("papers/2401.00001.gz").venue == "ICLR"


def test_two_equally_good_matches_are_doubtful(fetch, write, three):
    assert statuses(fetch(write({"l.csv": "title,authors\nA Title,Author One"}) / "l.csv")) == ["doubtful"]


def test_openreview_is_paged_and_its_login_never_goes_to_arxiv(fetch, library, monkeypatch):
    monkeypatch.setenv("OPENREVIEW_USERNAME", "user-1")
    monkeypatch.setenv("OPENREVIEW_PASSWORD", "password-1")
    library.scripted["/login"] = [(200, b'{"token": "token-1"}')]
    for number, tier in enumerate(["poster", "oral", "poster", "poster", "spotlightposter"]):
        content = {"title": f"Paper {number}", "authors": ["Author One"], "venue": f"ICML 2025 {tier}"}
        library.notes.append(
            {"id": f"n{number}", "content": {key: {"value": v} for key, v in content.items()}}
        )
    result = fetch("https://openreview.net/group?id=ICML.cc/2025/Conference#tab-accept-oral")
    assert [paper.title for paper in result.papers] == ["Paper 1", "Paper 4"]
    sent = set(zip(library.requests, library.tokens, strict=True))
    assert sent == {("/login", None), ("/notes", "Bearer token-1"), ("/api/query", None)}


@pytest.mark.parametrize("reply", [(403, b"{}"), (200, b"<html>Checking your browser")])
def test_a_refusal_by_openreview_points_to_a_local_list(fetch, library, reply):
    library.scripted["/notes"] = [reply]
    with pytest.raises(TamperlabError, match="local list"):
        fetch("ICML.cc/2025/Conference")
    assert library.requests == ["/notes"]


def test_real_replies_of_arxiv_are_understood(shared_data):
    def feed(name):
        return parse_feed((shared_data / "venues" / f"arxiv-{name}.atom.xml").read_bytes())

    [entry] = feed("id-1707.08567")
    assert (entry.id, entry.year, len(entry.authors)) == ("1707.08567v1", 2017, 34)
    assert len(feed("search-10")) == 10 and feed("empty") == []
    with pytest.raises(Failed, match="incorrect id format"):
        feed("error-400")


def test_the_command_reports_and_exits_by_outcome(library, pauses, three):
    def run(*arguments):
        return CliRunner().invoke(app, ["fetch", "--arxiv-url", library.url, *arguments])

    done, missing, bad = run(IDS[0], "--json"), run(IDS[1], "2401.00009"), run("2401.1")
    assert (done.exit_code, missing.exit_code, bad.exit_code) == (0, 1, 2)
    assert json.loads(done.stdout)["counts"] == {"fetched": 1}
    assert "No such id on arXiv: 1\n  2401.00009" in missing.stdout


def test_a_source_that_is_not_public_gives_way_to_the_pdf(fetch, library, three):
    library.scripted["/src/2401.00001v2"] = [(403, b"<html><h1>Source Not Public</h1>")]
    library.files["/pdf/2401.00001v2"] = pdf("Text")
    result = fetch(*IDS)
    assert statuses(result) == ["pdf_only", "fetched", "fetched"] and not result.stopped
    assert result.papers[0].detail == "the source is not public"


@pytest.mark.parametrize("reply", [(406, b""), (200, b"Rate exceeded.")])
def test_throttling_is_waited_out_and_stops_the_run_if_it_lasts(fetch, library, pauses, three, reply):
    library.scripted = {"/api/query": [reply], "/src/2401.00002v2": [reply] * 4}
    result = fetch(*IDS)
    assert statuses(result) == ["fetched", "failed", "waiting"] and "too many requests" in result.stopped
    assert [pause for pause in pauses if pause > 3] == [5, 5, 20, 60]


def test_a_mirror_with_only_the_older_address_still_serves(fetch, library, three):
    library.files["/e-print/2401.00001v2"] = library.files.pop("/src/2401.00001v2")
    assert statuses(fetch(IDS[0])) == ["fetched"]


@pytest.mark.parametrize("status", [200, 403])
def test_a_login_that_needs_a_second_factor_says_so(fetch, library, monkeypatch, status):
    monkeypatch.setenv("OPENREVIEW_USERNAME", "user-1")
    monkeypatch.setenv("OPENREVIEW_PASSWORD", "password-1")
    library.scripted["/login"] = [(status, b'{"mfaPending": true, "mfaPendingToken": "t"}')]
    with pytest.raises(TamperlabError, match=r"multi-factor.*Unset"):
        fetch("ICML.cc/2025/Conference")
    assert library.requests == ["/login"]


def test_a_category_is_listed_whole_and_needs_no_look_up(fetch, library, three):
    library.scripted["/api/query"] = [(200, library.feed([]))]
    result = fetch(category="CS.lg, stat.ML", since="Jan 2024", until="February 2024")
    assert [(paper.arxiv_id, paper.status) for paper in result.papers] == [(i, "fetched") for i in IDS]
    query = "(cat:cs.LG OR cat:stat.ML) AND submittedDate:[202401010000 TO 202402292359]"
    assert [(sent["search_query"], sent["start"]) for sent in library.queries] == [(query, "0"), (query, "2")]
    assert load_paper("papers/2401.00003.gz").authors == ["Author One"]


def test_the_command_samples_a_category_without_downloading(library, pauses, three):
    options = ["--category", "cs.LG", "--since", "2 weeks ago", "--limit", "2", "--dry-run", "--json"]
    done = CliRunner().invoke(app, ["fetch", "--arxiv-url", library.url, *options])
    assert json.loads(done.stdout)["counts"] == {"waiting": 2} and set(library.requests) == {"/api/query"}


def test_a_category_list_that_is_empty_cut_short_or_too_long_is_an_error(fetch, library):
    with pytest.raises(InputError, match=r"no papers in cs\.XX"):
        fetch(category="cs.xx")
    library.add(IDS[0])
    library.scripted["/api/query"] = [(200, library.feed([]))] * 3
    with pytest.raises(TamperlabError, match="after 0 of its 1"):
        fetch(category="cs.LG")
    library.scripted["/api/query"] = [(200, library.feed([]).replace(b">1<", b">10001<"))]
    with pytest.raises(InputError, match="10,001 papers"):
        fetch(category="cs.LG")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "No papers are named"),
        ({"since": "2024"}, "need --category"),
        ({"category": "cs.LG)"}, "not an arXiv category"),
        ({"category": "cs.LG", "since": "2999-01-01"}, "in the future"),
        ({"category": "cs.LG", "since": "2024", "until": "2023"}, "after --until"),
        ({"category": "cs.LG", "limit": 0}, "--limit"),
    ],
)
def test_bad_options_are_refused_before_any_request(fetch, library, options, message):
    with pytest.raises(InputError, match=message):
        fetch(**options)
    assert library.requests == []
