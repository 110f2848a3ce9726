"""What standard commands mean to a reader: which are only layout, and which must stay as written."""


def _commands(names: str) -> list[str]:
    return [f"\\{name}" for name in names.split()]


# Commands that carry no content, by the arguments that go with them: `*` a star, `[` an optional argument,
# `{` a required one, `(` one in parentheses, `=` a dimension, and `K` an argument whose content is kept.
_LAYOUT = {
    "": """centering raggedright raggedleft noindent indent hfill vfill hfil newpage clearpage cleardoublepage
        smallskip medskip bigskip tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge
        selectfont sffamily rmfamily normalfont maketitle tableofcontents makeatletter makeatother relax protect
        xspace unskip ignorespaces sloppy onecolumn FloatBarrier phantomsection allowbreak displaystyle
        textstyle nonumber notag tightlist arraybackslash strut leavevmode endfirsthead endhead endfoot
        endlastfoot balance hrule nobreak long global noexpand @ / - ! begingroup endgroup""",
    "[": """pagebreak nopagebreak printbibliography addlinespace toprule bottomrule startcontents
        allowdisplaybreaks""",
    "=": "vskip hskip kern looseness tabcolsep itemsep parskip parindent baselineskip",
    "*[{": """vspace hspace includegraphics includesvg color cellcolor rowcolor columncolor
        arrayrulecolor captionsetup bibliography bibliographystyle addbibresource nocite pagestyle
        thispagestyle pagenumbering hypersetup tikzset pgfplotsset usetikzlibrary usepgfplotslibrary lstset
        sisetup tcbset setlist graphicspath linespread setstretch fontfamily phantom hphantom vphantom
        enlargethispage todo marginnote orcid orcidlink printAffiliationsAndNotice icmlkeywords
        icmltitlerunning date affil affiliation institute address email etocsettocdepth newcounter newlength
        stepcounter refstepcounter newsavebox usebox deleted index hyphenation theoremstyle Description ccsdesc titlerunning authorrunning""",
    "{{": """setlength addtolength setcounter addtocounter fontsize colorlet numberwithin counterwithin
        addtocontents icmlaffiliation icmlcorrespondingauthor icmlsetsymbol markboth lstdefinestyle""",
    "[{{": "rule",
    "[{{{": "definecolor addcontentsline specialrule rowcolors printcontents crefname Crefname",
    "[({": "cmidrule cline",
    "{[{": "newcolumntype",
    "*{{{{[": "titlespacing",
    "*{[{{{{[": "titleformat titlecontents",
    "*{[{[": "newtheorem",
    "[{[[{": "newtcolorbox",
    "[{K": "textcolor colorbox rotatebox adjustbox hypertarget hyperlink",
    "{[K": "scalebox",
    "{[[K": "raisebox savebox sbox",
    "{{K": "fcolorbox",
    "*{{K": "resizebox",
    "[[[{K": "parbox",
    "[[K": "makebox framebox added",
    "[K{": "texorpdfstring replaced",
    "K": """mbox fbox hbox vbox centerline ensuremath pandocbounded AtBeginDocument detokenize smash
        textnormal noalign afterpage""",
}
LAYOUT = {name: signature for signature, names in _LAYOUT.items() for name in _commands(names)}

# Environments that only place their content, with the arguments that follow their opening.
WRAPPERS = {
    **dict.fromkeys(
        "center flushleft flushright small footnotesize scriptsize tiny sc landscape icmlauthorlist".split(),
        "",
    ),
    "minipage": "[[[{",
    "adjustbox": "{",
    "spacing": "{",
    "multicols": "{",
}
# Environments whose opening stays, without the arguments that only size and place them.
PLACED = {
    **dict.fromkeys("figure figure* table table* algorithm itemize enumerate description".split(), "["),
    **dict.fromkeys(("subfigure", "subtable"), "[{"),
    **dict.fromkeys(("wrapfigure", "wraptable"), "[{[{"),
}

SPELLINGS = {
    "\\ ": " ",
    "\\\n": "\n",
    "\\par": "\n\n",
    "\\onedot": ".",
    "\\newblock": "",
    "\\tabularnewline": "\\\\",
}

# A style file's version of these is typesetting; the name says more to a reader than the expansion would.
STRUCTURE = frozenset(
    _commands(
        """part chapter section subsection subsubsection paragraph subparagraph caption footnote footnotetext
        thanks item label ref eqref autoref cref Cref cite citep citet citeauthor url href emph textbf textit
        appendix maketitle and And AND abstract keywords \\ par bibitem hline midrule begin end"""
    )
)

# A macro that uses these computes or typesets, so its expansion would be noise. It stays as written.
PROGRAMMING = frozenset(
    _commands(
        """futurelet afterassignment catcode setbox advance multiply divide loop foreach pgfmathparse
        pgfmathsetmacro pgfkeys CatchFileDef StrBefore StrSubstitute ooalign mathchoice mathpalette halign
        write immediate ifdim ifcase numexpr dimexpr"""
    )
)
