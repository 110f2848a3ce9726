import gzip
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit
from xml.sax.saxutils import escape

import pytest

from tamperlab.commands.fetch import fetch_papers
from tamperlab.papers.remote import http

SOURCE = gzip.compress(b"\\documentclass{article}\\begin{document}Five seeds.\\end{document}")


class Library(HTTPServer):
    """arXiv and OpenReview on loopback. `scripted` holds replies that a path gives before its usual one."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.entries, self.files, self.scripted = {}, {}, {}
        self.notes, self.requests, self.tokens, self.queries = [], [], [], []

    def add(self, arxiv_id, title="A Title", authors=("Author One",), source=SOURCE):
        self.entries[f"{arxiv_id}v2"] = (title, authors)
        if source:
            self.files[f"/src/{arxiv_id}v2"] = source

    def answer(self, path, query):
        if self.scripted.get(path):
            return self.scripted[path].pop(0)
        if path == "/api/query":
            self.queries.append(query)
            if "start" in query:
                return 200, self.feed(list(self.entries)[int(query["start"]) :][:2])
            ids = query.get("id_list", "").split(",")
            return 200, self.feed(
                i for i in self.entries if "search_query" in query or {i, i[:-2]} & set(ids)
            )
        if path == "/notes":
            return 200, json.dumps({"notes": self.notes[int(query["offset"]) :][:2]}).encode()
        return (200, self.files[path]) if path in self.files else (404, b"<html>")

    def feed(self, ids):
        entries = "".join(
            f"<entry><id>http://arxiv.org/abs/{i}</id><title>{escape(self.entries[i][0])}</title>"
            "<published>2024-01-02T00:00:00Z</published>"
            + "".join(f"<author><name>{name}</name></author>" for name in self.entries[i][1])
            + "</entry>"
            for i in ids
        )
        total = (
            f'<totalResults xmlns="http://a9.com/-/spec/opensearch/1.1/">{len(self.entries)}</totalResults>'
        )
        return f'<feed xmlns="http://www.w3.org/2005/Atom">{total}{entries}</feed>'.encode()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(address.path)
        self.server.tokens.append(self.headers.get("Authorization"))
        status, body, *extra = self.server.answer(address.path, dict(parse_qsl(address.query)))
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **dict(*extra)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def library(monkeypatch):
    for name in ("OPENREVIEW_USERNAME", "OPENREVIEW_PASSWORD"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Library() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def pauses(monkeypatch):
    """The waits that were asked for, none of which is really waited."""
    asked = []
    monkeypatch.setattr(http, "sleep", asked.append)
    return asked


@pytest.fixture
def fetch(library, pauses):
    return lambda *sources, **options: fetch_papers(
        sources or None, arxiv_url=library.url, openreview_url=library.url, **options
    )
