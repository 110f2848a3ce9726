"""arXiv's API and its downloads.

The `arxiv` package is not used: it repeats refused requests, has no timeout, and paces only its queries.
"""

from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import httpx2

from tamperlab.papers.remote.http import Failed, Refused, is_web_page, request
from tamperlab.papers.remote.listings import arxiv_reference

ARXIV_URL = "https://export.arxiv.org"
INTERVAL = 3.0
IDS_PER_QUERY = 50
_ATOM = {"": "http://www.w3.org/2005/Atom"}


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
        return self._query({"search_query": query, "max_results": "20"})

    def look_up(self, ids: list[str]) -> dict[str, Entry | None]:
        entries = self._query({"id_list": ",".join(ids), "max_results": str(len(ids))})
        oldest_first = sorted(entries, key=lambda entry: (len(entry.id), entry.id))
        found = {name: entry for entry in oldest_first for name in (entry.id, unversioned(entry.id))}
        return {name: found.get(name) for name in ids}

    def download(self, kind: str, arxiv_id: str) -> bytes | None:
        """The `e-print` or the `pdf`, or None if arXiv has none."""
        status, body = request(self._client, f"/{kind}/{arxiv_id}", self._pace)
        if status in (404, 410):
            return None
        if status != 200 or is_web_page(body):
            raise Failed(f"arXiv sent a web page in place of the {kind} (HTTP {status}).")
        return body

    def _query(self, parameters: dict[str, str]) -> list[Entry]:
        status, body = request(self._client, "/api/query", self._pace, params=parameters)
        if status == 200 and is_web_page(body):
            raise Refused("arXiv sent a web page in place of its API's reply.")
        return parse_feed(body)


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
