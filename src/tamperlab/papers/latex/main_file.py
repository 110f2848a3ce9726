"""Choosing the paper among a source's LaTeX files."""

import posixpath
import re
from pathlib import PurePosixPath

from tamperlab.papers.sources import Source

TEX_SUFFIXES = (".tex", ".ltx", ".latex")
_COMMENT = re.compile(r"(?<!\\)%.*")
_CLASS = re.compile(r"\\document(?:class|style)\s*(?:\[[^\[\]]*\]\s*)?\{\s*([^{}]*)\}")
_INCLUDE = re.compile(
    r"\\(?:input|include|subfile|(?:sub)?import\s*\{([^{}]*)\})(?:\s*\{([^{}]*)\}| +([\w./-]+))"
)
_SEARCH_PATH = re.compile(r"\\input@path\}?\s*\{((?:\s*\{[^{}]*\}){1,30})")
_NOT_PAPERS = re.compile(r"beamer|standalone|subfiles|letter|poster|lttr|moderncv")
_ASIDE = re.compile(
    r"(?<![a-z])(?:slides|poster|rebuttal|response|reply|cover|letter|diff|template|example|sample|old|backup)s?(?![a-z])"
)
_SUPPLEMENT = re.compile(r"(?<![a-z])(?:supp(?:l|lement[a-z]*|mat)?|appendi(?:x|ces)|si)(?![a-z])")
_TEMPLATE_TITLE = re.compile(
    r"(?i)title\s*\{[^{}]{0,60}(?:formatting instructions|author guidelines|instructions for)"
)
_USUAL_NAMES = ("main", "paper", "ms", "article", "arxiv", "manuscript")


def choose_main(source: Source) -> list[str]:
    """The paper's main file, then any supplements that are documents of their own."""
    if declared := _declared(source):
        return declared
    names = [name for name in source.names if name.lower().endswith(TEX_SUFFIXES)]
    live = {name: _COMMENT.sub("", source.text(name)) for name in names}
    searched = [
        folder for path in _SEARCH_PATH.findall("".join(live.values())) for folder in folders_in(path)
    ]
    includes = {name: _includes(name, text, source, searched[:30]) for name, text in live.items()}
    included = {target for name, targets in includes.items() for target in targets - {name}}
    roots = [name for name in names if name not in included] or names
    reach = {name: _reachable(name, includes) for name in roots}
    classes = {name: found[1] for name, text in live.items() if (found := _CLASS.search(text))}
    documents = [name for name in roots if not reach[name].isdisjoint(classes)] or list(classes) or roots
    documents = [name for name in documents if name in classes or name not in included] or documents
    papers = [name for name in documents if not _NOT_PAPERS.search(classes.get(name, ""))] or documents
    papers = [name for name in papers if not _TEMPLATE_TITLE.search(live[name])] or papers
    if not papers:
        return []
    lengths = {name: len(text) for name, text in live.items()}
    sizes = {name: sum(lengths.get(part, 0) for part in reach.get(name, {name})) for name in papers}
    largest = max(sizes.values())

    def merit(name: str) -> tuple[object, ...]:
        path = PurePosixPath(name.lower())
        return (
            not _SUPPLEMENT.search(path.stem) or (sizes[name] == largest and "main" in path.stem),
            sizes[name] * 4 >= largest,
            source.find([posixpath.splitext(name)[0] + ".bbl"]) is not None,
            not _ASIDE.search(str(path)),
            -len(path.parts),
            -_USUAL_NAMES.index(path.stem) if path.stem in _USUAL_NAMES else -len(_USUAL_NAMES),
            sizes[name],
        )

    main, *others = sorted(papers, key=merit, reverse=True)
    supplements = [
        name
        for name in others
        if _SUPPLEMENT.search(PurePosixPath(name.lower()).stem) and sizes[name] and name in classes
    ]
    if rivals := [name for name in others if name not in supplements and sizes[name] * 4 >= sizes[main]]:
        source.warn(f"{main} is taken as the paper, not {', '.join(rivals[:5])}; --main chooses another")
    return [main, *supplements]


def _declared(source: Source) -> list[str]:
    """The top-level files that arXiv's 00README names, in any of its formats."""
    found: list[str] = []
    for readme in (name for name in source.names if name.upper().startswith("00README")):
        text = source.text(readme)
        names = re.findall(r"(?m)^(\S+)[ \t]+toplevelfile", text)
        for entry in re.split(r"[{}]|\n[ \t]*- ", text):
            if re.search(r"usage\W{1,9}toplevel", entry):
                names += re.findall(r"""filename["']?\s*:\s*["']?([^"'\n]+)""", entry)
        found += filter(None, (source.find([name.strip()]) for name in names))
    return [name for name in dict.fromkeys(found) if name.lower().endswith(TEX_SUFFIXES)]


def included_names(latex: str) -> set[str]:
    """The files that a text names as includes, found without expanding it."""
    found = _INCLUDE.findall(_COMMENT.sub("", latex))
    return {posixpath.join(folder, (braced or bare).strip()) for folder, braced, bare in found}


def folders_in(search_path: str) -> list[str]:
    r"""The folders in a value of `\input@path`, such as `{parts/}{tables/}`."""
    return [folder.strip() for folder in re.findall(r"\{([^{}]*)\}", search_path)]


def _includes(name: str, text: str, source: Source, searched: list[str]) -> set[str]:
    here = posixpath.dirname(name)
    folders = (here, *(posixpath.join(here, folder) for folder in searched), "")
    found = (
        source.find(posixpath.join(folder, target + end) for folder in folders for end in (".tex", ""))
        for target in included_names(text)
    )
    return set(filter(None, found))


def _reachable(name: str, includes: dict[str, set[str]]) -> set[str]:
    reached, waiting = {name}, [name]
    while waiting:
        new = includes.get(waiting.pop(), set()) - reached
        reached |= new
        waiting += new
    return reached
