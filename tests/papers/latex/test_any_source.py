"""Properties that hold for any source, however broken."""

import re
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from tamperlab.errors import InputError
from tamperlab.papers.latex.document import read_document
from tamperlab.papers.latex.tokens import lex, names
from tamperlab.papers.latex.vocabulary import LAYOUT
from tamperlab.papers.sources import Source

PIECES = [
    *names(r"""\a \b \a \b { } { } { } [ ] # #1 #2 ## % $ * = 0 1 x ( ) , ; @ \ \\ \def \edef \gdef \let
        \newcommand \NewDocumentCommand \DeclarePairedDelimiter \newenvironment \NewEnviron \newif
        \ifa \atrue \iffalse \iftrue \if \ifx \ifnum \ifcase \or \ifcsname \unless \else \fi
        \ifthenelse \equal \iftoggle \csname \endcsname \expandafter \global \input{main}
        \input{part} \input \subimport \usepackage{ours} \IfFileExists \documentclass \title \author
        \thanks \abstract \begin{document} \end{document} \endinput \begin{comment} \end{comment}
        \begin{verbatim} \end{verbatim} \verb| \url{ \begin{tikzpicture} \end{tikzpicture} \addplot
        \node \tikz \begin{thebibliography} \begin{minipage} \' \detokenize \a@b \csvreader
        \twocolumn"""),
    " ",
    "\n",
    "\n\n",
]
sources = st.lists(
    st.sampled_from(PIECES) | st.sampled_from(sorted(LAYOUT)) | st.text(max_size=2), max_size=40
).map("".join)
words = st.lists(st.from_regex(r"[a-z]{1,8}|[0-9]\.[0-9]", fullmatch=True), min_size=1, max_size=8).map(
    " ".join
)


def text_of(main, **others):
    files = {"main.tex": main, **{name.replace("_", "."): text for name, text in others.items()}}
    return read_document(Source({name: text.encode for name, text in files.items()}), "main.tex").text


@settings(max_examples=300)
@given(sources, sources, sources)
def test_any_source_gives_text_or_a_clear_refusal(main, part, package):
    with suppress(InputError):
        assert isinstance(text_of(main, part_tex=part, ours_sty=package), str)


@given(sources)
def test_tokens_join_to_the_source_where_it_has_no_comments(source):
    source = source.replace("%", "")
    assert "".join(lex(source)) == source


@given(words, words, words)
def test_moving_text_into_a_file_or_a_macro_changes_nothing(before, middle, after):
    whole = f"{before} {middle} {after}"
    assert text_of(f"{before} \\input{{part}} {after}", part_tex=middle) == whole
    assert text_of(f"\\def\\m#1{{#1}}{before} \\m{{{middle}}} {after}") == whole


@given(words, sources)
def test_commented_out_text_has_no_effect(live, dead):
    comment = re.sub(r"[\r\n]", "", dead)
    assert text_of(f"{live} %{comment}\n{live}") == f"{live} {live}"
