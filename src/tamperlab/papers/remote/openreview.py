"""A venue's accepted papers from OpenReview's API (version 2)."""

import json
import os
import re
from typing import Any
from urllib.parse import unquote

import httpx2

from tamperlab.errors import InputError, TamperlabError
from tamperlab.papers.remote.http import Failed, Refused, connect, request
from tamperlab.papers.remote.listings import Listing, listing_from

OPENREVIEW_URL = "https://api2.openreview.net"
PAGE = 1000
_VENUE = re.compile(
    r"(?:https?://openreview\.net/group\?id=)?(\w[\w-]*\.[a-z]{2,3}/(?:[\w-]+/)?\d{4}(?:/[\w-]+)+)/?(?:[#&].*)?"
)


def venue_reference(text: str) -> str | None:
    """The venue id, such as `ICML.cc/2025/Conference`, that an id or a venue page's URL stands for."""
    found = _VENUE.fullmatch(unquote(text.strip()))
    return found[1] if found else None


def accepted_papers(venue_id: str, url: str) -> list[Listing]:
    notes: dict[str, Any] = {}
    try:
        with connect(url) as client:
            _log_in(client)
            while True:
                query = {
                    "content.venueid": venue_id,
                    "limit": PAGE,
                    "offset": len(notes),
                    "sort": "number:asc",
                }
                page = _ask(client, "/notes", "notes", params=query)
                new = {note["id"]: note for note in page if note["id"] not in notes}
                if not new:
                    break
                notes |= new
    except (Refused, Failed) as error:
        raise Refused(
            f"OpenReview: {error} Set OPENREVIEW_USERNAME and OPENREVIEW_PASSWORD, or give a local list of "
            "the venue's papers."
        ) from None
    if not notes:
        raise InputError(
            f"OpenReview lists no accepted papers for {venue_id}. Check the id, or give a local list."
        )
    return [listing_from(note, f"OpenReview note {name}") for name, note in notes.items()]


def _log_in(client: httpx2.Client) -> None:
    name, password = os.environ.get("OPENREVIEW_USERNAME"), os.environ.get("OPENREVIEW_PASSWORD")
    if name and password:
        token = _ask(
            client, "/login", "token", json={"id": name, "password": password}, follow_redirects=False
        )
        client.headers["Authorization"] = f"Bearer {token}"


def _ask(client: httpx2.Client, path: str, key: str, **options: Any) -> Any:
    status, body = request(client, path, explained=b"mfaPending", **options)
    try:
        reply = json.loads(body)
        if reply.get("mfaPending"):
            raise TamperlabError(
                "OpenReview: this account uses multi-factor authentication (MFA), and fetch cannot give the "
                "second factor. Unset OPENREVIEW_USERNAME and OPENREVIEW_PASSWORD to ask anonymously, or "
                "give a local list of the venue's papers."
            )
        return reply[key]
    except (ValueError, KeyError, AttributeError):
        raise Failed(f"the reply to {path} (HTTP {status}) holds no {key}.") from None
