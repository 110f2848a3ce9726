"""Scripted replies for the reviewer's steps."""

import json
import re

PLAN = """# Does pruning help?

We train both arms for 12,000 steps on the same tickets.
The checkpoint with the best test
accuracy is kept for the pruned arm.
Each arm is run with eight seeds.
Accuracy is reported with a bootstrap interval over customers.
The baseline gets the same learning-rate search as the pruned arm.
"""
FIXED = PLAN.replace("best test\n", "best validation\n")
QUOTE = "The checkpoint with the best test accuracy is kept"


def prompt(request):
    return "\n".join(message.text for message in request.messages)


def suspicion(**changes):
    return {
        "title": "Checkpoint chosen on the test set",
        "quote": QUOTE,
        "false_result": "The best of many noisy scores beats the baseline by chance.",
        "fix": "Choose on validation data.",
        "category": "data_leakage",
        "severity": "blocking",
    } | changes


def ruling(finding, verdict, **changes):
    return {
        "finding": finding,
        "defence": "It is usual.",
        "reason": "That is no defence.",
        "verdict": verdict,
    } | changes


def reviewer(findings, rulings=None, calls=None):
    """A model that finds `findings` and, unless `rulings` says otherwise, upholds them."""
    if rulings is None:
        rulings = [ruling(number, found["severity"]) for number, found in enumerate(findings, 1)]

    def script(request):
        if calls is not None:
            calls.append(request)
        if request.purpose.endswith("hunt"):
            return json.dumps({"claim": "Pruning raises accuracy.", "findings": findings})
        return json.dumps({"rulings": rulings}) if isinstance(rulings, list) else rulings

    return script


def sides(request):
    """What a pairwise or contrast prompt shows of A alone, and of B alone."""
    text = prompt(request)
    marked = ["".join(re.findall(rf"<{side}-\w{{8}}>(.*?)</{side}-", text, re.DOTALL)) for side in "AB"]
    return marked if any(marked) else re.findall(r"<design-\w{8}>(.*?)</design-", text, re.DOTALL)


def prefers(word):
    def script(request):
        pick = "A" if word in sides(request)[0] else "B"
        return f"Design {pick} avoids the leak.\nDECISIVE: 1\nCONFIDENCE: 90\nANSWER: {pick}"

    return script
