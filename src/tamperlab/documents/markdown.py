"""Markdown without the pictures that are embedded in it."""

import re

# An editor may wrap the data. Its further lines have no spaces, and the last ends in a closing mark.
_EMBEDDED = re.compile(
    r"(data:[\w.+-]+/[\w.+-]+)(?:;[\w=.-]+){0,3};base64,"
    r"(?:(?:[\w+/=%-]{40,}+\n)+[\w+/=%-]*+(?=[)>\"'])|[\w+/=%-]{40,}+)",
    re.ASCII,
)


def without_embedded_data(text: str) -> str:
    """Every other character stays, and so does each line's number."""
    return _EMBEDDED.sub(lambda found: f"{found[1]};omitted" + "\n" * found[0].count("\n"), text)
