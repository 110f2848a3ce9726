"""Small items, and a mock judge whose replies are varied but depend on the prompt alone."""

import re
import zlib

from tamperlab.tables import write_jsonl
from tests.support.server import Answer


def write_items(path, count=24):
    records = [
        {
            "id": f"item-{n}",
            "paper_id": f"paper-{n // 2}",
            "context": f"Question {n}.",
            "original": f"The sound{n} plan.",
            "tampered": f"The broken{n} plan.",
        }
        for n in range(count)
    ]
    write_jsonl(path, records)
    return path


def varied_judge(call):
    first = re.search(r"(sound|broken)\d+", call.prompt)
    right, wrong = ("A", "B") if first[1] == "sound" else ("B", "A")
    match zlib.crc32(first[0].encode()) % 10:
        case 0:
            return Answer("Both are flawed", ending="length")
        case 1:
            return f"<think>ANSWER: {right}</think>hmm"
        case 2:
            return f"ANSWER: {wrong}"
    return f"CONFIDENCE: 70\nAnswer: **{right}**"
