"""What standard commands mean to a reader: which are only layout, and which must stay as written."""

from tamperlab.papers.latex.tokens import commands, names

# Commands that carry no content, by their arguments: `*` a star, `[` an optional argument,
# `{` a required one, `(` one in parentheses, `=` a dimension, and `K` an argument whose content is kept.
_LAYOUT = {
    "": """centering raggedright raggedleft noindent indent hfill vfill hfil newpage clearpage cleardoublepage
        smallskip medskip bigskip tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge
        selectfont sffamily rmfamily normalfont maketitle tableofcontents makeatletter makeatother relax
        protect xspace unskip ignorespaces sloppy onecolumn FloatBarrier phantomsection allowbreak
        displaystyle textstyle nonumber notag tightlist arraybackslash strut leavevmode endfirsthead
        endhead endfoot endlastfoot balance hrule nobreak long noexpand @ / - ! begingroup endgroup""",
    "[": """pagebreak nopagebreak printbibliography addlinespace toprule bottomrule startcontents
        allowdisplaybreaks""",
    "=": "vskip hskip kern looseness tabcolsep itemsep parskip parindent baselineskip",
    "*[{": """vspace hspace includegraphics includesvg color cellcolor rowcolor columncolor
        arrayrulecolor captionsetup bibliography bibliographystyle addbibresource nocite pagestyle
        thispagestyle pagenumbering hypersetup tikzset pgfplotsset usetikzlibrary usepgfplotslibrary
        lstset sisetup tcbset setlist graphicspath linespread setstretch fontfamily phantom hphantom
        vphantom enlargethispage todo marginnote orcid orcidlink printAffiliationsAndNotice icmlkeywords
        icmltitlerunning date affil affiliation institute address etocsettocdepth newcounter newlength
        stepcounter refstepcounter newsavebox usebox deleted index hyphenation theoremstyle Description
        ccsdesc titlerunning authorrunning""",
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
LAYOUT = {name: signature for signature, listed in _LAYOUT.items() for name in commands(listed)}

# Environments that only place their content, with the arguments that follow their opening.
WRAPPERS = {
    **dict.fromkeys(
        names(
            """center flushleft flushright small footnotesize scriptsize tiny sc landscape icmlauthorlist"""
        ),
        "",
    ),
    "minipage": "[[[{",
    "adjustbox": "{",
    "spacing": "{",
    "multicols": "{",
}
# Environments whose opening stays, without the arguments that only size and place them.
PLACED = {
    **dict.fromkeys(names("figure figure* table table* algorithm itemize enumerate description"), "["),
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

# A style file's version of these is typesetting; the name tells a reader more than its expansion.
STRUCTURE = frozenset(
    commands(
        """part chapter section subsection subsubsection paragraph subparagraph caption footnote footnotetext
        thanks item label ref eqref autoref cref Cref cite citep citet citeauthor url href emph textbf textit
        appendix maketitle and And AND abstract keywords \\ par bibitem hline midrule begin end"""
    )
)

# A package may restyle these, and a reader knows them better as they are.
STANDARD = frozenset(
    commands(
        """bf it rm sc sf tt em cal textsc texttt textrm textsf mathbf mathrm mathcal mathbb bm ldots dots
        cdots le ge leq geq frac sqrt log ln exp sin cos tan tanh min max arg sum prod lim sup inf det Pr
        num SI"""
    )
)

# A macro that uses these computes or typesets, so its expansion would be noise. It stays as written.
PROGRAMMING = frozenset(
    commands(
        """futurelet afterassignment catcode setbox advance multiply divide loop foreach pgfmathparse
        pgfmathsetmacro pgfkeys CatchFileDef StrBefore StrSubstitute ooalign mathchoice mathpalette halign
        write immediate ClassWarning PackageWarning ifdim numexpr dimexpr g@addto@macro"""
    )
)
