from pathlib import Path

import pytest

from tamperlab import read_paper
from tamperlab.errors import InputError
from tamperlab.papers.finding import find_papers
from tamperlab.papers.remote.listings import listing_from


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")


@pytest.mark.parametrize("paper", ["p", "p/main.tex"])
@pytest.mark.parametrize(
    "line",
    [
        r"\input{.env}",
        r"\def\x{nv}\input{.e\x}",
        r"\verbatiminput{id_rsa}",
        r"\import{.aws/}{config}",
        r"\InputIfFileExists{server.pem}{}{}",
        r"\input{link}",
    ],
)
def test_a_paper_cannot_include_a_file_of_secrets(paper, line):
    write({f"p/{name}": "ours" for name in (".env", "id_rsa", ".aws/config", "server.pem")})
    Path("p/link.txt").symlink_to(".env")
    start = r"\documentclass{article}\begin{document}We train. "
    write({"p/key.tex": "The key idea.", "p/main.tex": start + r"\input{key}"})
    assert "The key idea." in read_paper(paper).text
    write({"p/main.tex": start + line.replace("link", "link.txt")})
    with pytest.raises(InputError, match="never sent"):
        read_paper(paper)


def test_metadata_cannot_make_a_secret_the_main_file():
    write({"p/.env": "HOST=ours", "p/paper.json": '{"main": ".env"}'})
    with pytest.raises(InputError, match="never sent"):
        read_paper("p")


def test_words_lock_file_is_passed_over_in_silence(caplog):
    write({"p/a.md": "A paper.", "p/~$a.docx": "lock"})
    assert (find_papers(["p"]), caplog.text) == ([Path("p/a.md")], "")


@pytest.mark.parametrize(
    "decision", ["Not accepted", "NOT_ACCEPTED", "unaccepted", "Not yet accepted (oral)"]
)
def test_a_negated_acceptance_is_no_tier(decision):
    assert listing_from({"title": "T", "decision": decision}, "row").tier == "other"
