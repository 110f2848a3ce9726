"""A document's files, read in order: includes, the authors' packages, the preamble and the title block."""

import posixpath
import re
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial

from tamperlab.errors import InputError
from tamperlab.papers.latex import front_matter
from tamperlab.papers.latex.expander import Expander
from tamperlab.papers.latex.macros import Macro
from tamperlab.papers.latex.main_file import folders_in
from tamperlab.papers.latex.repeats import Repeats
from tamperlab.papers.latex.tidying import tidy
from tamperlab.papers.latex.title_block import TitleBlock
from tamperlab.papers.latex.tokens import VERBATIM, Stream, commands, lex, verbatim_defined_in
from tamperlab.papers.sources import Source

MAX_INCLUDE_DEPTH = 32
_SEARCH_PATH = "\\input@path"
_BARE_NAME = re.compile(r"\s*[^\s$&]+")
_DATA_TABLES = commands("csvautotabular csvautobooktabular csvreader pgfplotstabletypeset")
# Included by name, but part of every TeX installation and without text.
_SYSTEM_FILES = {"glyphtounicode", "epsf", "xy", "xypic", "pdfcolor", "supp-pdf", "insbox"}


@dataclass(frozen=True)
class Document:
    text: str
    title: str
    authors: list[str]
    files: set[str]
    embedded_pdf: str | None
    """A PDF that the document places whole. Some submissions are nothing but such a wrapper."""


def read_document(source: Source, main: str, repeats: Repeats | None = None) -> Document:
    """Documents that are read with the same `repeats` hold one copy of a file that they share."""
    repeats = repeats or Repeats()
    repeats.next_document()
    return _Reader(source, main, repeats).read()


def _end_file(stream: Stream) -> None:
    stream.rest.clear()


def _skip_program(stream: Stream) -> None:
    stream.skip_past("\\ExplSyntaxOff")


class _Reader:
    def __init__(self, source: Source, main: str, repeats: Repeats) -> None:
        self.source, self.main, self.repeats = source, main, repeats
        self.tex = Expander(self._warn)
        self.open_files: list[str] = []
        self.seen: set[str] = set()
        self.folders = [posixpath.dirname(main)]
        self.verbatim = VERBATIM
        self.options: list[str] = []
        self.block = TitleBlock(self.tex, lambda: bool(self.open_documents))
        self.embedded_pdf: str | None = None
        self.preamble_start = 0
        self.open_documents = 0
        self.tex.handlers |= {
            **dict.fromkeys(
                commands("input include subfile subfileinclude @input @@input"),
                self._input,
            ),
            **dict.fromkeys(commands("import subimport inputfrom subinputfrom includefrom"), self._import),
            **dict.fromkeys([r"\usepackage", r"\RequirePackage"], self._packages),
            **dict.fromkeys(commands("lstinputlisting verbatiminput VerbatimInput"), self._listing),
            **dict.fromkeys(_DATA_TABLES, self._data_table),
            r"\twocolumn": lambda stream: stream.push(stream.optional() or []),
            r"\inputminted": partial(self._listing, language=True),
            r"\includestandalone": self._input,
            r"\includepdf": self._embed,
            r"\IfFileExists": self._if_exists,
            r"\InputIfFileExists": partial(self._if_exists, include=True),
            r"\g@addto@macro": self._add_to_macro,
            r"\DeclareOption": self._option,
            r"\documentclass": self._document_class,
            r"\begin{document}": self._begin_document,
            r"\end{document}": self._end_document,
            **dict.fromkeys(commands("endinput ProvidesExplPackage ProvidesExplClass"), _end_file),
            r"\ExplSyntaxOn": _skip_program,
            r"\abstract": self._abstract,
        }

    def read(self) -> Document:
        self._read_file(self.main)
        self.tex.finished = False
        title = self.block.title()
        blocks = self.block.author_blocks()
        body = tidy(self.tex.out, self._warn)
        head = [f"\\title{{{' '.join(title.split())}}}"] if title else []
        head += [note for block in blocks for note in front_matter.notes(block)]
        return Document(
            text="\n\n".join([*head, body]) if front_matter.has_words(body) else "",
            title=front_matter.plain_text(title),
            authors=self.block.names(body if title else ""),
            files=self.seen,
            embedded_pdf=self.embedded_pdf,
        )

    def _warn(self, message: str) -> None:
        if not self.tex.in_package:
            self.source.warn(f"{self.open_files[-1] if self.open_files else self.main}: {message}")

    def _read_file(self, name: str) -> None:
        if name in self.open_files:
            self._warn(f"{name} includes itself, so it is read only once")
            return
        if len(self.open_files) > MAX_INCLUDE_DEPTH:
            raise InputError(
                f"includes are nested over {MAX_INCLUDE_DEPTH} deep at {name}. Merge some files."
            )
        text = self.source.text(name)
        if name in self.seen:
            self.tex.budget.spend(20 + len(text) // 16)
        else:
            self.tex.budget.allow_for(text)
        self.verbatim |= verbatim_defined_in(text)
        self.seen.add(name)
        self.open_files.append(name)
        with self._once(name):
            self.tex.run(lex(text, self.verbatim))
        self.open_files.pop()

    def _once(self, name: str) -> AbstractContextManager[None]:
        return self.repeats.once(name, self.tex.out) if self.open_documents else nullcontext()

    def _search_path(self) -> Macro:
        return self.tex.macros.defined.get(_SEARCH_PATH, Macro(()))

    def _add_to_macro(self, stream: Stream) -> None:
        name, addition = stream.name(), stream.argument()
        if name == _SEARCH_PATH:
            self.tex.macros.define(name, Macro((*self._search_path().body, *addition)), everywhere=True)

    def _find(self, name: str, suffixes: tuple[str, ...] = (".tex", "")) -> str | None:
        searched = folders_in(self.tex.expanded(list(self._search_path().body)))
        self.tex.budget.spend(50 + 20 * len(searched))
        folders = [
            *reversed(self.folders),
            *(posixpath.join(self.folders[0], folder) for folder in searched),
            *map(posixpath.dirname, self.open_files[-1:]),
            "",
        ]
        return self.source.find(posixpath.join(folder, name + end) for folder in folders for end in suffixes)

    def _require(self, name: str) -> str | None:
        found = self._find(name)
        if found and (reason := self.source.secret(found)):
            includer = self.open_files[-1] if self.open_files else self.main
            raise InputError(
                f"{includer} includes {found}, which is never sent ({reason}). Remove that line."
            )
        if found is None and name.removesuffix(".tex") not in _SYSTEM_FILES:
            if self.source.is_outside(posixpath.join(self.folders[-1], name)):
                self._warn(f"{name} is outside the paper's folder, so it is not read")
            else:
                self._warn(f"the included file {name} is missing")
        return found

    def _file_name(self, stream: Stream) -> str:
        tokens = [bare] if (bare := stream.match(_BARE_NAME)) else stream.argument()
        return self.tex.expanded(tokens).strip('"{}').replace("\\_", "_")

    def _input(self, stream: Stream) -> None:
        stream.optional()
        if found := self._require(self._file_name(stream)):
            self._read_file(found)

    def _import(self, stream: Stream) -> None:
        stream.star()
        name = posixpath.join(self._file_name(stream), self._file_name(stream))
        if found := self._require(name):
            self.folders.append(posixpath.dirname(found))
            self._read_file(found)
            self.folders.pop()

    def _listing(self, stream: Stream, language: bool = False) -> None:
        stream.optional()
        if language:
            stream.argument()
        if found := self._require(self._file_name(stream)):
            text = self.source.text(found)
            self.tex.budget.spend(len(text) // 4)
            with self._once(found):
                self.tex.out.append(f"\\begin{{verbatim}}\n{text.rstrip()}\n\\end{{verbatim}}")

    def _data_table(self, stream: Stream) -> None:
        stream.optional()
        data = stream.argument()
        is_file = re.fullmatch(r"[^\n]+\.[a-z]{3}", self.tex.expanded(data))
        stream.push(["\\verbatiminput", "{", *data, "}"] if is_file else data)

    def _embed(self, stream: Stream) -> None:
        stream.optional()
        name = self._file_name(stream)
        self.embedded_pdf = self.embedded_pdf or self._find(name, (".pdf", ""))

    def _if_exists(self, stream: Stream, include: bool = False) -> None:
        name, present, absent = self._file_name(stream), stream.argument(), stream.argument()
        included = ["\\input", "{", name, "}"] if include and name else []
        stream.push(present + included if self._find(name) else absent)

    def _packages(self, stream: Stream) -> None:
        options = self.tex.expanded(stream.optional() or [])
        for name in self._file_name(stream).split(","):
            self._read_definitions(self._find(name.strip(), (".sty",)), options)

    def _read_definitions(self, name: str | None, options: str = "") -> None:
        if name is None or name in self.seen:
            return
        tex = self.tex
        saved = tex.out, tex.in_package, self.options
        tex.out, tex.in_package, self.options = [], True, [option.strip() for option in options.split(",")]
        self._read_file(name)
        tex.out, tex.in_package, self.options = saved

    def _option(self, stream: Stream) -> None:
        name, action = "*" if stream.star() else stream.name(), stream.argument()
        if name in self.options:
            stream.push(action)

    def _document_class(self, stream: Stream) -> None:
        options, name = self.tex.expanded(stream.optional() or []), stream.name()
        self.preamble_start = len(self.tex.out) if self.open_documents else 0
        self._read_definitions(self._find(name, (".cls",)), options)
        if name == "rescience":
            # The class, which authors often leave out, takes the title and the authors from this file.
            self._read_definitions(self._find("metadata"))
            self.tex.hidden.add("container")

    def _begin_document(self, stream: Stream) -> None:
        if self.tex.in_package:
            return
        preamble = self.tex.out[self.preamble_start :]
        self.tex.out[self.preamble_start :] = front_matter.printed_parts(preamble)
        self.preamble_start = len(self.tex.out)
        self.open_documents += 1

    def _end_document(self, stream: Stream) -> None:
        if self.tex.in_package:
            return
        self.open_documents -= 1
        self.tex.finished = self.open_documents <= 0
        stream.rest.clear()

    def _abstract(self, stream: Stream) -> None:
        if stream.peek() == "{":
            stream.push(["\\begin{abstract}", *stream.argument(), "\\end{abstract}", "\n\n"])
