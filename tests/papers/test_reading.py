import gzip
import io
import json
import re
import shutil
import tarfile
import zipfile
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from tamperlab.cli import app
from tamperlab.errors import InputError
from tamperlab.papers import archives
from tamperlab.papers.finding import find_papers
from tamperlab.papers.metadata import load_metadata
from tamperlab.papers.reading import load_paper, paper_id

TEX = b"\\documentclass{article}\\title{A Title}\\begin{document}We use \\input{n} seeds.\\end{document}"
FILES = {"main.tex": TEX, "n.tex": b"5"}
TEXT = "\\title{A Title}\n\nWe use 5 seeds."


def tar(files, links=(), mode="w:gz"):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=mode) as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
        for name, target in links:
            member = tarfile.TarInfo(name)
            member.type, member.linkname = tarfile.SYMTYPE, target
            archive.addfile(member)
    return packed.getvalue()


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


def pdf(text):
    return (
        "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        "2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        "3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 300]/Contents 4 0 R/Resources<</Font<</F"
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj\n"
        f"4 0 obj<</Length {len(text) + 26}>>stream\nBT /F 12 Tf 9 99 Td({text})Tj ET\nendstream endobj\n"
        "trailer<</Root 1 0 R>>"
    ).encode()


def comparable(text):
    return " ".join(re.sub(r"\\(?:text[a-z]{2}|emph|bf|it)\b|[{}]", "", text).lower().split())


@pytest.mark.parametrize("form", ["folder", "gztar", "zip"])
def test_real_papers_meet_their_expectations(shared_data, tmp_path, form):
    for expected in json.loads((shared_data / "papers/expected.json").read_bytes()):
        folder = shared_data / "papers" / expected["slug"]
        paper = load_paper(
            folder if form == "folder" else shutil.make_archive(tmp_path / folder.name, form, folder)
        )
        found = (paper.id, paper.main, paper.title, paper.authors)
        assert found == tuple(expected[key] for key in ("slug", "main", "title", "authors"))
        text, numbers = comparable(paper.text), " ".join(re.findall(r"\d+\.\d+", paper.text))
        assert [phrase for phrase in expected["must_contain"] if comparable(phrase) not in text] == []
        assert [phrase for phrase in expected["must_not_contain"] if comparable(phrase) in text] == []
        assert [row for row in expected["table_rows"] if f" {row} " not in f" {numbers} "] == []
        assert not re.search(r"\\(?:usepackage|newcommand|bibitem|draw)\b", paper.text)


def test_a_real_pdf_is_read(shared_data):
    paper = load_paper(shared_data / "pdf/counterfactual-training.pdf")
    assert paper.title.startswith("Counterfactual Training") and len(paper.text.split()) > 5000


def test_real_paper_folders_are_told_from_their_parts(shared_data):
    papers = shared_data / "papers"
    assert find_papers([papers]) == sorted(path for path in papers.iterdir() if path.is_dir())
    assert all(find_papers([path]) == [path] for path in find_papers([papers]))


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (tar(FILES), TEXT),
        (tar(FILES, mode="w"), TEXT),
        (tar(FILES, mode="w:bz2"), TEXT),
        (tar({"./main.tex": TEX, "real.tex": b"5"}, [("n.tex", "real.tex")]), TEXT),
        (zipped({"top\\main.tex": TEX, "top/n.tex": b"5", "__MACOSX/top/._main.tex": b"\0"}), TEXT),
        (gzip.compress(TEX.replace(b"\\input{n}", b"5")), TEXT),
        (pdf("Five seeds"), "Five seeds"),
        (gzip.compress(pdf("Five seeds")), "Five seeds"),
        (tar({"main.tex": b"\\includepdf[pages=-]{all}", "all.pdf": pdf("Five seeds")}), "Five seeds"),
    ],
    ids=["tgz", "tar", "bz2", "link", "zip", "gzip", "pdf", "gzipped-pdf", "wrapper"],
)
@pytest.mark.parametrize("name", ["2401.01230v2", "2401.01230.tar.gz", "arXiv-2401.01230v1.pdf"])
def test_an_eprint_is_read_by_its_content_whatever_its_name(write, name, data, text):
    paper = load_paper(write({name: data}) / name)
    assert (paper.text, paper.id, paper.arxiv_id, paper.warnings) == (text, "2401.01230", "2401.01230", [])


def test_markdown_is_not_taken_for_latex(write):
    text = "# A Title\n\n5% better, $\\begin{matrix}x\\end{matrix}$"
    paper = load_paper(write({"work.md": text, "README.md": "How to build."}))
    assert (paper.text, paper.title) == (text, "A Title")


def test_archive_members_that_leave_the_folder_are_not_read(write, tmp_path):
    secret = write({"secret.tex": "SECRET"}, "elsewhere") / "secret.tex"
    data = tar({"main.tex": TEX, "../n.tex": b"SECRET", "/n.tex": b"SECRET"}, [("n.tex", str(secret))])
    paper = load_paper(write({"a.tgz": data}) / "a.tgz")
    assert "SECRET" not in paper.text and not (tmp_path / "n.tex").exists()
    assert len(paper.warnings) == 4 and all("outside" in warning for warning in paper.warnings)


@pytest.mark.parametrize("pack", [tar, zipped])
def test_archives_over_a_limit_are_refused_by_name(write, monkeypatch, pack):
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 100_000)
    monkeypatch.setattr(archives, "MAX_MEMBERS", 20)
    folder = write(
        {"big": pack({"a.png": bytes(100_001)}), "many": pack({f"{n}.tex": b"" for n in range(21)})}
    )
    with pytest.raises(InputError, match="500 MB"):
        load_paper(folder / "big")
    with pytest.raises(InputError, match="members"):
        load_paper(folder / "many")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (tar(FILES)[:-20], "cannot be read"),
        (tar({"main.tex": TEX, "n.tex": b"5" * 999}, mode="w")[:2000], "cannot be read"),
        (zipped(FILES)[:-20], "cannot be read"),
        (b"%PDF-1.4 cut", "cannot be opened"),
        (pdf(""), "no text"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not LaTeX"),
        (b"<!DOCTYPE html><p>Are you a robot?", "not LaTeX"),
        (zipped({"word/document.xml": b"<a/>"}), "no LaTeX"),
    ],
    ids=range(8),
)
def test_an_unusable_file_is_named_with_its_cause(write, data, cause):
    with pytest.raises(InputError, match=f"download.*{cause}"):
        load_paper(write({"download": data}) / "download")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(
    st.sampled_from([tar(FILES, mode="w"), zipped(FILES)]),
    st.integers(0, 1600),
    st.binary(min_size=1, max_size=4),
)
def test_a_damaged_archive_gives_text_or_a_clear_refusal(write, data, at, noise):
    at %= len(data)
    with suppress(InputError):
        assert load_paper(write({"a": data[:at] + noise + data[at + len(noise) :]}) / "a").text


@pytest.mark.parametrize("place", ["My Work/paper.json", "My Work.paper.json"])
def test_metadata_beside_a_paper_is_used(write, place):
    known = {"Venue": "ICML", "year": "2025", "License": "CC-BY-4.0", "authors": "Author One, Author Two"}
    folder = write({"My Work/main.tex": TEX, place: json.dumps(known)}) / "My Work"
    paper = load_paper(folder)
    assert (paper.venue, paper.year, paper.licence) == ("ICML", 2025, "CC-BY-4.0")
    assert paper.authors == ["Author One", "Author Two"] and paper.id == paper_id(folder) == "my-work"


@pytest.mark.parametrize(
    "content", ["{", "[]", '{"year": "soon"}', '{"format": 2}', '{"arxiv_id": 2401.01230}']
)
def test_bad_metadata_is_named(write, content):
    folder = write({**FILES, "paper.json": content})
    with pytest.raises(InputError, match=r"paper\.json"):
        load_paper(folder)
    assert paper_id(folder) == "paper"


def test_a_folder_of_papers_is_expanded_and_a_papers_own_folder_is_not(write):
    parts = {"split/a/main.tex": r"\input{../b/body}", "split/b/body.tex": "Text."}
    plain = {"one/main.tex": TEX, "one/plot.pdf": "", "two.gz": "", "two.paper.json": "{}", "README.md": ""}
    folder = write({**parts, **plain, "2401.01230v1": "", ".hidden.pdf": ""})
    found = find_papers([folder, folder / "one", folder / "split"])
    assert [path.name for path in found] == ["2401.01230v1", "one", "split", "two.gz"]


def test_the_command_prints_the_text_alone_on_stdout(write):
    folder = write({"main.tex": TEX, "n.tex": "α\x1b[2J"})
    result = CliRunner().invoke(app, ["read", str(folder)])
    assert result.stdout == TEXT.replace("5", "α\\x1b[2J") + "\n"
    assert json.loads(CliRunner().invoke(app, ["read", str(folder), "--json"]).stdout)["title"] == "A Title"


def test_the_command_says_what_to_do_with_an_id_or_several_papers(write):
    for argument, cure in (
        ("2401.01230", "tamperlab fetch"),
        (write({"a.md": "A", "b.md": "B"}), "2 papers"),
    ):
        result = CliRunner().invoke(app, ["read", str(argument)])
        assert result.exit_code == 2 and cure in result.stderr


def test_the_corpus_authors_are_read_from_the_latex_alone(shared_data, tmp_path):
    archives = sorted((shared_data / "corpus").glob("*.tar.gz"))
    assert archives
    for archive in archives:
        alone = tmp_path / archive.name
        alone.write_bytes(archive.read_bytes())
        assert load_paper(alone).authors == load_metadata(archive).authors, archive.name


def test_files_that_are_no_papers_are_named_in_a_warning(write, caplog):
    quiet = [
        "a.md",
        "a.paper.json",
        "fetch.json",
        "README.md",
        "LICENSE",
        ".DS_Store",
        "Thumbs.db",
        "b/main.tex",
        "b/refs.bib",
    ]
    others = ["draft.odt", "more/notes.rtf", "imitation/c.pdf", "lost.paper.json"]
    folder = write(dict.fromkeys([*quiet, *others], "Text"))
    assert [path.name for path in find_papers([folder])] == ["a.md", "b", "c.pdf"]
    [warning] = caplog.messages
    assert ": draft.odt, lost.paper.json, more/notes.rtf." in warning


def test_a_folder_of_figures_is_named_and_many_files_are_counted_by_kind(write, caplog):
    find_papers([write(dict.fromkeys(["a.md", "figures/x.pdf", *(f"n{n}.odt" for n in range(30))], "Text"))])
    assert "figures/" in caplog.text and "11 more (11 .odt)" in caplog.text


def test_a_folder_with_no_paper_names_what_it_holds(write):
    with pytest.raises(InputError, match=r"no LaTeX.*draft\.odt"):
        find_papers([write({"draft.odt": "Text"})])


def test_papers_beside_a_loose_tex_file_are_named(write, caplog):
    files = dict.fromkeys(["a.pdf", "plot.pdf", "refs.bib", "b.pdf", "c.tar.gz", "d.odt"], "Text")
    folder = write({"a.tex": r"Text \includegraphics{plot}", **files})
    assert find_papers([folder]) == [folder]
    assert "one paper, without b.pdf, c.tar.gz, d.odt." in caplog.text


def test_a_file_in_another_encoding_is_named(write, caplog):
    assert load_paper(write({"a.tex": "Un caf\xe9".encode("cp1252")})).text == "Un café"
    assert "a.tex is not UTF-8" in caplog.text
