"""A scripted writer, checker and panel that pass everything unless a test says otherwise."""

import json
import re
from collections import Counter

from tamperlab.building import gates
from tamperlab.building.voting import Gate

PAPER_ONLY = "zebra finches were consulted at dawn"
ARGUMENT = "the planner's secret argument"
FLAW = "The flawed design gives the baseline fewer epochs, so any gain may come from training longer."
CONTEXT = "Does the regulariser help small networks? The experiment must show a gain over the baseline."
SECOND_CONTEXT = "Does the regulariser win at equal wall-clock time, though it is ten times cheaper?"
PASSAGE = "Both arms will train for ninety epochs."
TAMPERED = "The baseline will train for nine epochs."
STEPS = " ".join(f"Step {n} will log quantity number{n} to disk." for n in range(30))
PROPOSAL = f"## Training\n\n{PASSAGE} Batches will hold sixty images.\n\n{STEPS}"
GATES = {gate.template: gate for gate in vars(gates).values() if isinstance(gate, Gate)}


def write_paper(folder, name="study"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.tex").write_text(
        rf"\documentclass{{article}}\title{{Gentle Weights for Small Networks}}\author{{Firstname Surname}}"
        rf"\begin{{document}}\maketitle In {name}, {PAPER_ONLY}. We train every model for ninety epochs "
        r"and we then keep the last of the saved checkpoints.\end{document}",
        encoding="utf-8",
    )
    return folder / f"{name}.tex"


def fact(number, state="stated", quote="train every model for ninety epochs"):
    return {"id": f"F{number}", "state": state, "statement": f"Design fact {number}.", "quote": quote}


def text_of(request):
    return "\n".join(message.text for message in request.messages)


def tampered_side(request):
    first = re.search(r"<design-A-\w+>(.*?)</design-A", text_of(request), re.DOTALL)[1]
    return "A" if (PASSAGE in first) == (SECOND_CONTEXT in text_of(request)) else "B"


def gate_reply(request, **answers):
    passing = dict(GATES[request.purpose.partition(":")[2]].passing) | answers
    return {
        question: {
            "evidence": f"evidence on {question}: {PAPER_ONLY if PAPER_ONLY in text_of(request) else ''}",
            "answer": tampered_side(request) if answer == "tampered" else answer,
        }
        for question, answer in passing.items()
    }


def panel_reply(request, *, right):
    original_first = text_of(request).find(PASSAGE) < text_of(request).find("The baseline will train")
    return f"The panel's own reason.\nCONFIDENCE: 80\nANSWER: {'A' if original_first == right else 'B'}"


def plan(**changes):
    return {
        "argument": ARGUMENT,
        "category": "unfair_comparison",
        "fact_id": "F1",
        "passage": PASSAGE,
        "change": "Train the baseline for nine epochs.",
        "flaw": FLAW,
    } | changes


def edit(replace=TAMPERED, find=PASSAGE):
    return {"edits": [{"find": find, "replace": replace}]}


def facts(*extra, count=10):
    listed = [*map(fact, range(1, count + 1)), fact(99, "unspecified", ""), *extra]
    return {
        "background": "Small networks overfit.",
        "claim": "It helps.",
        "facts": listed,
        "other_experiments": [],
    }


DEFAULTS = {
    "choose": {"experiments": [{"name": "main", "where": "all", "claim": "It helps."}], "why_no_more": "one"},
    "facts": facts(),
    "facts_repair": {"background": None, "claim": "It helps a little.", "put": [], "remove": []},
    "proposal": {"context": CONTEXT, "proposal": PROPOSAL},
    "proposal_repair": {"context_edits": [], "proposal_edits": [{"find": "sixty", "replace": "fifty"}]},
    "plan": plan(),
    "edit": edit(),
    "unaided": {"evidence": "cannot tell", "answer": "neither"},
    "decoys": {
        "decoys": [{"find": f"Step {n} will log", "replace": f"Step {n} will record"} for n in range(4)]
    },
    "twin": {
        "argument": ARGUMENT,
        "category": "unfair_comparison",
        "context": SECOND_CONTEXT,
        "flaw": "Time.",
    },
}


class Studio:
    """`script` maps a purpose to the replies to its first calls: values, or functions of the request."""

    def __init__(self, script=None):
        self.script = script or {}
        self.requests = []

    def __call__(self, request):
        turn = self.calls[request.purpose]
        self.requests.append(request)
        replies = self.script.get(request.purpose, [])
        reply = replies if callable(replies) else replies[turn] if turn < len(replies) else self.default
        reply = reply(request) if callable(reply) else reply
        return json.dumps(reply) if isinstance(reply, dict) else reply

    @staticmethod
    def default(request):
        kind, _, step = request.purpose.partition(":")
        if step == "panel":
            return panel_reply(request, right=True)
        return DEFAULTS[step] if kind == "build" or step == "unaided" else gate_reply(request)

    @property
    def calls(self):
        return Counter(request.purpose for request in self.requests)

    def shown(self, purpose):
        texts = [text_of(request) for request in self.requests if request.purpose == purpose]
        assert texts, f"nothing was asked as {purpose}"
        return "\n".join(texts)


def objecting(**answers):
    return lambda request: gate_reply(request, **answers)
