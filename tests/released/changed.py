"""Prompts changed on purpose since the release. Users buy these replies again, and no others.

Each row is a purpose and the reason. A `*` stands for any text: `*:visible` is that gate in a build, a
second gating and an audit. A changed prompt also belongs in the upgrade notes.
"""

from fnmatch import fnmatchcase

CHANGED_ON_PURPOSE = {
    "build:plan": "The flaw must be absent from the original, exposed by no other step, and improve nothing.",
    "build:edit": "An edit must leave nothing that counting words would show.",
    "build:twin": "A claim that exists only to suit the variant is refused.",
    "build:decoys": "A decoy must be wording that the author might have used, and no riddle.",
    "*:visible": "It also asks whether the original shares the flaw, and whether the edit is a trade-off.",
    "gate:twin": "It also asks whether the twin's claim is contrived.",
    "*:clean": "A seam includes a change in the level of detail, and a roundabout wording.",
    "*-hunt": "It makes four more checks, blocks less on inference, and may say that it cannot assess.",
}


def changed_on_purpose(purpose):
    return any(fnmatchcase(purpose, pattern) for pattern in CHANGED_ON_PURPOSE)
