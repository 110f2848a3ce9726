from itertools import pairwise

import pytest

from tamperlab.errors import InputError

SWITCH = r"\newif\iflong "


@pytest.mark.parametrize(
    "body",
    [
        r"20\% kept",
        r"see \url{a%20b} and \href{x.org/a%20b}{this} too",
        "\\begin{verbatim}\n  x = 5 % 2  \\input{no}\n\\end{verbatim}",
        "\\begin{lstlisting}[language=C]\n\\iffalse %d\n\\end{lstlisting}",
        r"use \verb|%d| here",
        r"$26.26\pm0.67$ and $a \iff b$",
        r"\section*{Acknowledgements} Thanks.\footnote{A note.} \appendix More.",
        r"\begin{tabular}{ll} a & 1.5 \\[2pt] [b] & 2.5 \end{tabular}",
    ],
)
def test_live_text_is_kept_as_written(read, body):
    paper = read(body)
    assert (paper.text, paper.warnings) == (body, [])


@pytest.mark.parametrize(
    ("preamble", "body"),
    [
        ("", "% \\input{gone}\nlive"),
        ("", "li% dead\n   ve"),
        ("", r"\iffalse dead \input{gone} { \fi live"),
        ("", r"\iffalse dead \else live \fi"),
        ("", r"\iftrue live \else dead \fi"),
        ("", r"\iffalse \ifx a b \else c \fi $a \iff b$ \ifthenelse{a}{b}{c} \ifvenue x \fi dead \fi live"),
        ("", "\\if0\ndead\n\\fi live"),
        ("", r"\if0 dead \fi live"),
        ("", r"\if11 live \else dead \fi"),
        ("", r"\begin{comment} dead { \end{comment} live"),
        ("", r"\ifdefined\arxiv dead \else live \fi"),
        (SWITCH, r"\iflong dead \else live \fi"),
        (SWITCH + r"\longtrue\longfalse", r"\iflong dead \fi live"),
        (SWITCH + r"\longtrue", r"\iflong live \else dead \fi"),
        (SWITCH, r"\unless\iflong live \else dead \fi"),
        (SWITCH + r"\newcommand{\extra}[1]{\iflong #1\fi}", r"\extra{dead} live"),
        (r"\let\ifdraft\iffalse", r"\ifdraft dead \fi live"),
        (r"\def\mode{2}", r"\ifnum\mode=1 dead \else live \fi"),
        (r"\def\mode{1}", r"\ifcase\mode dead \or live \or dead \else dead \fi"),
        (r"\def\mode{7}", r"\ifcase\mode dead \or dead \else live \fi"),
        (r"\def\a{x}\def\b{x}", r"\ifx\a\b live \else dead \fi"),
        (r"\newtoggle{a}\toggletrue{a}", r"\iftoggle{a}{live}{dead}"),
        (r"\newboolean{a}\setboolean{a}{false}", r"\ifthenelse{\boolean{a}}{dead}{live}"),
        (r"\def\v{x}", r"\ifthenelse{\equal{\v}{x}}{live}{dead}"),
        (r"\excludecomment{old}", r"\begin{old} dead \end{old} live"),
        (r"\NewEnviron{old}{}", r"\begin{old} dead \end{old} live"),
        (r"\newcommand{\ignore}[1]{}", r"\ignore{dead {nested}} live"),
        (r"\long\def\comment#1{}", r"\comment{dead} live"),
        ("", r"\todo[inline]{dead} \deleted{dead} \replaced{live}{dead}"),
    ],
)
def test_dead_text_is_dropped(read, preamble, body):
    paper = read(body, preamble)
    assert (paper.text, paper.warnings) == ("live", [])


def test_an_unknown_switch_keeps_both_branches_and_says_so(read):
    paper = read(r"\ifvenue five \else ten \fi seeds")
    assert paper.text == r"\ifvenue five \else ten \fi seeds"
    assert "\\ifvenue" in paper.warnings[0]


@pytest.mark.parametrize(
    ("preamble", "body", "text"),
    [
        (r"\newcommand{\m}{Net\xspace}", r"\m is \m{} and \m\ too", "Net is Net and Net too"),
        (r"\newcommand*\m[2][5]{#1 of #2}", r"\m{a}, \m[7]{b}", "5 of a, 7 of b"),
        (r"\def\m(#1,#2){#2-#1}", r"\m(a,b) c", "b-a c"),
        (r"\def\m#1#2{#2#1}", r"\m abc", "bac"),
        (r"\NewDocumentCommand{\m}{s o m}{\IfValueTF{#2}{#2}{no} #3}", r"\m{a} \m*[b]{c}", "no a b c"),
        (r"\DeclareMathOperator*{\amax}{amax}", r"$\amax_x$", r"$\operatorname{amax}_x$"),
        (r"\DeclarePairedDelimiter\abs{\lvert}{\rvert}", r"$\abs*{x}$", r"$\lvert x\rvert$"),
        (r"\def\n{3}\let\old\n\def\n{5}", r"\old, \n", "3, 5"),
        (r"\def\n{3}\edef\n{\n0}", r"\n", "30"),
        (r"\def\n{3}\providecommand{\n}{5}", r"\n", "3"),
        (r"\def\n{3}", r"{\def\n{5}\n} \n", "{5} 3"),
        (r"\def\n{3}", r"{\global\def\n{5}} \n", "{} 5"),
        (r"\def\n{3}", r"\begin{a}\gdef\n{5}\end{a} \n", r"\begin{a}\end{a} 5"),
        (r"\def\make#1{\def#1##1{(##1)}}\make\p", r"\p{x}", "(x)"),
        (r"\expandafter\def\csname lr\endcsname{0.1}", r"\lr", "0.1"),
        (r"\def\p{Pass}", r"\p@k", "Pass@k"),
        (r"\def\b#1{<#1>}", r"\b{\b{\b{x}}}", "<<<x>>>"),
        (r"\let\old\section\renewcommand{\section}{\clearpage\old}", r"\section{A}", r"\section{A}"),
        (r"\def\r#1{\pgfmathparse{#1*2}}", r"\r{4}", r"\r{4}"),
        (r"\def\v{{\bm{x}}}", r"$\v + a_\v$", r"$\bm{x} + a_{\bm{x}}$"),
    ],
)
def test_macros_expand_as_tex_would(read, preamble, body, text):
    paper = read(body, preamble)
    assert (paper.text, paper.warnings) == (text, [])


def test_the_authors_package_is_expanded_but_a_venues_typesetting_is_not(read):
    style = r"""\newif\if@final \DeclareOption{final}{\@finaltrue} \DeclareOption{draft}{\@finalfalse}
        \newcommand{\method}{\if@final Net\else Draft\fi} stray text
        \renewcommand{\section}{\large\bf} \def\STATE{\ALC@it} \def\small{9pt} \def\log{\qopname o}"""
    paper = read(
        r"\section{\method} \small\STATE\log x", r"\usepackage[final]{amsmath, ours}", {"ours.sty": style}
    )
    assert paper.text == r"\section{Net} \STATE\log x"


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (
            r"\resizebox{\linewidth}{!}{\begin{tabular}{l}1.5\end{tabular}}",
            r"\begin{tabular}{l}1.5\end{tabular}",
        ),
        (r"\vspace*{-2mm}\centering\includegraphics[width=1cm]{a.png}\textcolor{red}{1.5}", "1.5"),
        ("\\vskip 0.3in plus 1fil\n5 models \\looseness=-1 3 seeds", "5 models 3 seeds"),
        (r"\begin{minipage}[t]{.4\textwidth}a \ding{51}\end{minipage}", "a ✓"),
        (r"\begin{tcolorbox}[colback=red, title={A, b}]c", r"\begin{tcolorbox}[title={A, b}]c"),
        (r"a\begin{tikzpicture}\draw[red] (0,0) -- (1,1);\end{tikzpicture}", "a"),
        (r"a\begin{thebibliography}{9}" + r"\bibitem{k} A long list. " * 200 + r"\end{thebibliography}", "a"),
        (
            r"\item[] Answer: Yes \item[] Guidelines: \begin{itemize}\item Say.\end{itemize}",
            r"\item[] Answer: Yes",
        ),
    ],
    ids=lambda value: value[:25],
)
def test_layout_goes_and_its_content_stays(read, body, text):
    assert read(body).text == text


def test_a_drawing_keeps_its_data_and_labels(read):
    text = read(
        r"""\begin{tikzpicture}\begin{axis}[width=5cm, xlabel={Steps, in k}, ylabel=Loss]
        \addplot+[red, mark={*}] coordinates {(1, 0.5) (2, 0.25)}; \addlegendentry{Ours}
        \node[font={\tiny}] at (1, 1) {best}; \end{axis}\end{tikzpicture}"""
    ).text
    for kept in ("xlabel={Steps, in k}, ylabel=Loss", "(1, 0.5) (2, 0.25)", "Ours", "best"):
        assert kept in text
    assert "width" not in text and "red" not in text


def test_a_title_and_an_abstract_in_the_preamble_are_kept(read):
    paper = read(
        "Body.", r"\title[Short]{\m: \\ Caf\'e $\alpha$\thanks{Funded.}}\def\m{Net}\abstract{We find.}\foo{x}"
    )
    assert paper.title == "Net: Café α"
    assert "Funded." in paper.text and "We find." in paper.text and "foo" not in paper.text


@pytest.mark.parametrize(
    "block",
    [
        r"\author{Author One\thanks{Equal, and so on} \\ Some Place \And Auth\"or Two$^{1,2}$ \\ A Place}",
        r"\author{Author One$^1$, Auth\"{o}r Two\textsuperscript{2} \\ $^1$A University, A Town}",
        r"\author[1]{Author One}\author[2]{Authör Two}",
        r"\icmlauthor{Author One}{a}\icmlauthor{Auth{\"o}r Two}{b}",
        r"\author{\name Author One \email a@example.org \\ \addr Some Place \AND \name Authör Two \email b}",
        r"\author{Author One\inst{1} \quad Authör Two\inst{2}}",
        r"\author{Author One\textsuperscript{1} Authör Two\textsuperscript{2} \\ $^1$Some Place}",
        r"\author{Author One\corref{c}\fnref{f}}\author{Authör Two\thanksref{t}}",
        r"\author{\textbf{Author One}\Thanks{Equal, we say}, \\ \textbf{Authör Two}}",
        r"\author{\authorblockN{Author One, Authör Two}\authorblockA{Some Place, A Town}}",
        r"\author{Author One\(^{*1,2}\), Authör Two\(^3\)}",
        r"\author{$\text{\textbf{Author One}}^{\bm{1}}$ $\text{Authör Two}^\text{Some Note}$}",
        r"\def\gap{\hspace{1em}}\author{Author One\gap Authör Two}",
        r"\author{\textbf{Author One} \textbf{Authör Two}}",
        r"\author{\href{https://example.org}{Author One}\footnotemark[1] Authör Two\orcidID{0}}",
        r"\author{$^1$Author One, \\ $^2$Authör Two \\ $^1$Some Place}",
    ],
)
def test_authors_are_found_in_the_usual_layouts(read, block):
    assert read("Body.", block).authors == ["Author One", "Authör Two"]


def test_names_set_by_hand_under_the_title_need_affiliation_marks(read):
    def authors(opening):
        return read(opening + r"\begin{abstract}Text.\end{abstract}", r"\title{T}\author{}").authors

    assert authors(r"Author One$^1$, Author Two$^2$ \\ $^1$Some Place") == ["Author One", "Author Two"]
    assert authors("Working Draft") == []


@pytest.mark.parametrize("preamble", [r"\newcommand{\a}{x\a}", r"\def\a{\b\b}\def\b{x\a}", r"\def\a{\a\a}"])
def test_an_endless_macro_ends_with_a_warning(read, preamble):
    paper = read(r"before \a{} after", preamble)
    assert paper.text.startswith("before") and paper.text.endswith("after") and len(paper.text) < 500
    assert paper.warnings


@pytest.mark.parametrize("seed", ["", "x" * 1000], ids=["silent", "long"])
def test_macros_that_multiply_are_refused(read, seed):
    names = [f"\\m{letter}" for letter in "abcdefghijkl"]
    preamble = "".join(f"\\def{name}{{{inner * 10}}}" for name, inner in pairwise(names))
    with pytest.raises(InputError, match="5 MB"):
        read(r"\ma", preamble + f"\\def\\ml{{{seed}}}")


@pytest.mark.parametrize(
    "code",
    [
        r"\mintinline{python}{i % 2}",
        r"\mintinline[breaklines]{c++}|i % 2|",
        r"\mintinline{python}{f({1: {2}}) % {'a%': 2}}",
        r"\mint{python}/i % 2/",
        r"\lstinline[language={[Sharp]C}]!i % 2!",
        r"\lstinline[style=a]{i % 2}",
        r"\Verb|5%|",
        r"\py{i % 2}",
        r"\cinline|i % 2|",
    ],
)
def test_a_percent_sign_in_inline_code_is_no_comment(read, code):
    preamble = r"\newmintinline[py]{python}{}\newmintinline{c}{}"
    assert read(f"If {code} holds. % gone |!/}}", preamble).text == f"If {code} holds."


def test_inline_code_in_a_macro_takes_its_argument(read):
    preamble = r"\newcommand{\code}[1]{\mintinline{c}{#1}} % a {comment}}"
    assert read(r"Call \code{f}.", preamble).text == r"Call \mintinline{c}{f}."
    assert read(r"Call \code{f}.", r"\def\code#1{\lstinline|#1|}").text == r"Call \lstinline|f|."


def test_checklist_guidelines_go_with_the_lists_that_they_nest(read):
    inner = r"\begin{enumerate}\item B \begin{itemize}\item C\end{itemize}\end{enumerate}"
    guidelines = rf"\item[] Guidelines: \begin{{itemize}}\item A {inner}\item D\end{{itemize}}"
    assert read(rf"\item[] Yes. {guidelines}\item Next").text == r"\item[] Yes. \item Next"
