import pytest

from tamperlab.errors import InputError
from tamperlab.papers.reading import load_paper


def document(body, kind="article"):
    return f"\\documentclass{{{kind}}}\\begin{{document}}{body}\\end{{document}}"


@pytest.mark.parametrize(
    ("body", "files", "text"),
    [
        (r"We use \input{n} seeds.", {"n.tex": "5"}, "We use 5 seeds."),
        (r"\input{a}\input{b}", {"a.tex": "one\n", "b.tex": "two"}, "one\ntwo"),
        (r"\input{main.bbl}", {"main.bbl": "a reference"}, "a reference"),
        (r"\include{x} \input x.tex end", {"x.tex": "one"}, "one one end"),
        (r"\subfile{x} end", {"x.tex": document("one", "subfiles")}, "one end"),
        (
            r"\subimport{sec/}{method}",
            {"sec/method.tex": r"\input{t}", "sec/t.tex": "one", "t.tex": "no"},
            "one",
        ),
        (r"\def\d{sec}\input{\d/../sec/v1.2}", {"sec/v1.2.tex": "one"}, "one"),
        (r"\input{Sec/My_File}", {"sec/my_file.tex": "one"}, "one"),
        (r"\input{x} end", {"x.tex": "one \\endinput dead"}, "one end"),
        (r"\IfFileExists{y.tex}{no}{one} \InputIfFileExists{x}{}{}", {"x.tex": "two"}, "one two"),
        (r"\csvautotabular{t.csv}", {"t.csv": "a,5%\n"}, "\\begin{verbatim}\na,5%\n\\end{verbatim}"),
        (r"\input{x}", {"x.tex": "caf\xe9\r\n% c\rend".encode("latin-1")}, "café\nend"),
        (r"\input{x}", {"x.tex": "α ≤ β".encode("utf-16")}, "α ≤ β"),
    ],
)
def test_includes_are_resolved_in_place(read, body, files, text):
    paper = read(body, files=files)
    assert (paper.text, paper.warnings) == (text, [])


def test_a_missing_input_is_named(read):
    assert read(r"Text \input{gone}").warnings == ["main.tex: the included file gone is missing"]


def test_many_missing_inputs_are_counted(read):
    warnings = read("Text" + "".join(f"\\input{{g{n}}}" for n in range(30))).warnings
    assert len(warnings) == 6 and warnings[-1].startswith("25 more")


def test_a_file_that_includes_itself_is_read_once(read):
    paper = read(r"\input{a}", files={"a.tex": r"once \input{a}\input{main}"})
    assert paper.text == "once" and "includes itself" in paper.warnings[0]


@pytest.mark.parametrize("target", ["folder", "file"])
def test_nothing_outside_the_papers_folder_is_read(write, tmp_path, target):
    secret = write({"secret.tex": "SECRET"}, "elsewhere") / "secret.tex"
    names = ["../elsewhere/secret", secret.as_posix(), "link", "linked/secret"]
    folder = write({"main.tex": document("Text" + "".join(f"\\input{{{name}}}" for name in names))})
    (folder / "link.tex").symlink_to(secret)
    (folder / "linked").symlink_to(secret.parent)
    paper = load_paper(folder if target == "folder" else folder / "main.tex")
    assert paper.text == "Text"
    assert sum("outside" in warning for warning in paper.warnings) == 4
    assert ("--main" in paper.warnings[-1]) == (target == "file")


def test_a_linked_folder_inside_the_paper_is_followed(write):
    folder = write({"main.tex": document(r"\input{linked/a}"), "real/a.tex": "one"})
    (folder / "linked").symlink_to("real")
    assert load_paper(folder).text == "one"


def test_includes_may_nest_32_deep_and_no_more(read):
    def chain(depth):
        return {f"f{n}.tex": f"\\input{{f{n + 1}}}" if n < depth else "end" for n in range(1, depth + 1)}

    assert read(r"\input{f1}", files=chain(32)).text == "end"
    with pytest.raises(InputError, match="over 32 deep"):
        read(r"\input{f1}", files=chain(33))


def test_includes_that_multiply_are_refused(read):
    files = {f"f{n}.tex": f"\\input{{f{n + 1}}}" * 4 for n in range(20)}
    with pytest.raises(InputError, match="limit"):
        read(r"\input{f0}", files=files)


def test_text_over_5_mb_is_refused(read):
    assert len(read("word " * 980_000).text) > 4_800_000
    with pytest.raises(InputError, match="5 MB"):
        read("word " * 1_010_000)


PAPER = document("Real text. " * 50)


@pytest.mark.parametrize(
    "others",
    [
        {"slides.tex": document("Slide. " * 900, "beamer")},
        {"neurips_2025.tex": r"\title{Formatting Instructions For NeurIPS}" + document("Margins. " * 900)},
        {"example_paper.tex": document("Margins. " * 90)},
        {"main.tex": document("Stub.")},
        {"main.tex": "% \\documentclass{article}\n" + "Part. " * 900},
        {"fig/plot.tex": document("Plot. " * 900, "standalone")},
        {"rebuttal.tex": document("Reply. " * 90)},
        {"main.tex": PAPER, "00README.json": '{"sources": [{"filename": "work.tex", "usage": "toplevel"}]}'},
        {"main.tex": PAPER, "00README.XXX": "work.tex toplevelfile\n"},
        {"main.tex": PAPER, "00README.yaml": "sources:\n- filename: work.tex\n  usage: toplevel\n"},
        {"main.tex": PAPER, "work.bbl": ""},
    ],
    ids=lambda others: "+".join(others),
)
def test_the_paper_is_chosen_among_other_documents(write, others):
    assert load_paper(write({"work.tex": PAPER, **others})).main == "work.tex"


def test_main_overrides_the_choice_and_a_close_call_is_reported(write):
    folder = write({"main.tex": PAPER, "v2/other.tex": document("Other text. " * 50)})
    assert "not v2/other.tex" in load_paper(folder).warnings[0]
    assert load_paper(folder, main="v2/other.tex").text.startswith("Other")
    with pytest.raises(InputError, match=r"no file nope.tex.*main.tex"):
        load_paper(folder, main="nope.tex")


def test_a_supplement_that_is_its_own_document_is_added(write):
    paper = load_paper(write({"work.tex": PAPER, "supplement.tex": document("Ablations. " * 900)}))
    assert paper.main == "work.tex" and paper.text.startswith("Real") and paper.text.endswith("Ablations.")


@pytest.mark.parametrize("name", ["supportnet.tex", "goldberg.tex", "diffusion.tex"])
def test_a_name_that_only_resembles_an_aside_is_the_paper(write, name):
    assert load_paper(write({name: PAPER, "notes.tex": document("Notes. " * 40)})).main == name


def test_a_lone_tex_without_a_class_is_the_paper(write):
    folder = write({"notes.tex": r"\section{A} Text."})
    assert load_paper(folder).text == load_paper(folder / "notes.tex").text == r"\section{A} Text."


@pytest.mark.parametrize("source", ["", "% a comment", document(r"\maketitle"), document(r"\input{gone}")])
def test_a_source_with_no_text_is_an_error(write, source):
    with pytest.raises(InputError, match="no text"):
        load_paper(write({"main.tex": source}))


def with_supplement(write, main, supplement, files):
    parts = {"main.tex": document(main), "supplement.tex": document(supplement)}
    return load_paper(write({**parts, **files})).text


def test_a_file_that_the_supplement_shares_appears_once(write):
    files = {"proofs.tex": r"\def\x{defined}Proofs. \input{lemma}", "lemma.tex": "A lemma."}
    text = with_supplement(write, r"Body. \input{proofs}", r"\input{proofs} Still \x. \input{lemma}", files)
    assert text.split() == ["Body.", "Proofs.", "A", "lemma.", "Still", "defined."]


def test_a_supplement_that_only_wraps_the_appendix_adds_nothing(write):
    text = with_supplement(write, r"Body. \input{a}", r"\title{Extra}\input{a}", {"a.tex": "Proofs."})
    assert text == "Body. Proofs."


def test_a_shared_value_or_template_stays_in_the_supplement(write):
    files = {"n.tex": "five", "row.tex": r"The score is \score."}
    main, extra = (rf"\def\score{{{n}}}We use \input{{n}} seeds. \input{{row}}" for n in (1, 2))
    assert with_supplement(write, main, extra, files).endswith("We use five seeds. The score is 2.")


@pytest.mark.parametrize(
    "setting",
    [
        r"\def\input@path{{parts/}{tables/}}",
        r"\newcommand{\input@path}{ {./parts/} {tables} }",
        r"\def\d{parts}\def\input@path{{\d/}}\edef\input@path{{tables/}\input@path}",
        r"\providecommand*{\input@path}{}\g@addto@macro\input@path{{parts/}{tables/}}",
    ],
)
def test_the_search_path_is_followed(read, setting):
    files = {"parts/a.tex": "one", "tables/b.tex": "two", "c.tex": "three", "parts/c.tex": "no"}
    paper = read(r"\input{a} \input{b} \input{c}", rf"\makeatletter{setting}\makeatother", files)
    assert (paper.text, paper.warnings) == ("one two three", [])
