"""arXiv's API and its downloads.

The `arxiv` package is not used: it repeats refused requests, has no timeout, and paces only its queries.
"""

from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import httpx2

from tamperlab.errors import TamperlabError
from tamperlab.papers.remote.http import Failed, Refused, is_web_page, request
from tamperlab.papers.remote.listings import arxiv_reference

ARXIV_URL = "https://export.arxiv.org"
INTERVAL = 3.0
IDS_PER_QUERY = 50
_ATOM = {"": "http://www.w3.org/2005/Atom"}
_TOTAL = "{http://a9.com/-/spec/opensearch/1.1/}totalResults"
_NOT_PUBLIC = rb"(?i)source[\s_]+(?:is\s+)?not[\s_]+public"


class Unavailable(TamperlabError):
    """arXiv does not give out this form of the paper."""


class Entry(NamedTuple):
    id: str
    """With its version."""
    title: str
    authors: tuple[str, ...]
    year: int | None


def unversioned(arxiv_id: str) -> str:
    name, _, version = arxiv_id.rpartition("v")
    return name if version.isdecimal() else arxiv_id


class Arxiv:
    def __init__(self, client: httpx2.Client, stamp: Path) -> None:
        self._client, self._pace = client, (stamp, INTERVAL)

    def search(self, query: str) -> list[Entry]:
        return parse_feed(self._query({"search_query": query, "max_results": "20"}))

    def page(self, query: str, start: int, size: int) -> tuple[list[Entry], int]:
        """Some results and the number of all. The oldest come first, so that a new paper moves no other."""
        order = {"sortBy": "submittedDate", "sortOrder": "ascending"}
        body = self._query({"search_query": query, "start": str(start), "max_results": str(size), **order})
        entries = parse_feed(body)
        total = ElementTree.fromstring(body).findtext(_TOTAL, "").strip()
        return entries, int(total) if total.isdecimal() else start + len(entries) + (len(entries) == size)

    def look_up(self, ids: list[str]) -> dict[str, Entry | None]:
        entries = parse_feed(self._query({"id_list": ",".join(ids), "max_results": str(len(ids))}))
        oldest_first = sorted(entries, key=lambda entry: (len(entry.id), entry.id))
        found = {name: entry for entry in oldest_first for name in (entry.id, unversioned(entry.id))}
        return {name: found.get(name) for name in ids}

    def download(self, kind: str, arxiv_id: str) -> bytes:
        """The `source` or the `PDF`."""
        # arXiv redirects /e-print/ to /src/, but a mirror may know only the older address.
        is_mirror = not self._client.base_url.host.endswith("arxiv.org")
        for route in ["pdf"] if kind == "PDF" else ["src", "e-print"] if is_mirror else ["src"]:
            status, body = request(self._client, f"/{route}/{arxiv_id}", self._pace, explained=_NOT_PUBLIC)
            if status != 404:
                break
        if status in (401, 403):
            raise Unavailable("the source is not public")
        if status in (404, 410):
            raise Unavailable(f"arXiv has no {kind}")
        if status != 200 or is_web_page(body):
            raise Failed(f"arXiv sent a web page in place of the {kind} (HTTP {status}).")
        return body

    def _query(self, parameters: dict[str, str]) -> bytes:
        status, body = request(self._client, "/api/query", self._pace, params=parameters)
        if status == 200 and is_web_page(body):
            raise Refused("arXiv sent a web page in place of its API's reply.")
        return body


def parse_feed(body: bytes) -> list[Entry]:
    try:
        feed = ElementTree.fromstring(body)
    except ElementTree.ParseError:
        feed = None
    if feed is None or not feed.tag.endswith("}feed"):
        raise Failed("arXiv's reply is not an Atom feed.")
    entries = []
    for entry in feed.iterfind("entry", _ATOM):
        address, title, summary, date = (
            " ".join(entry.findtext(name, "", _ATOM).split())
            for name in ("id", "title", "summary", "published")
        )
        if "/api/errors" in address:
            raise Failed(f"arXiv says: {summary}")
        if (arxiv_id := arxiv_reference(address)) and title:
            authors = tuple((name.text or "").strip() for name in entry.iterfind("author/name", _ATOM))
            entries.append(Entry(arxiv_id, title, authors, int(date[:4]) if date[:4].isdecimal() else None))
    return entries
