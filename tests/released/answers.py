"""The models' side of the recorded commands. Each reply depends on its request alone.

The texts enter later requests, and so their keys: leave them as they are. Where a form is changed on purpose,
add its new fields here, and put a new gate question that passes with "yes" into `YES`.
"""

import json
import re

PASSAGE = "Both arms will train for ninety epochs."
EASY = "The baseline will train for nine epochs."
HARD = "The baseline will train for ninety epochs on a smaller, noisier subset."
FIRST = "The baseline will train for one epoch."
STEPS = " ".join(f"Step {n} will log quantity number{n} to disk." for n in range(30))
CONTEXT = "Does the regulariser help small networks? The experiment must show a gain over the baseline."
TWIN_CONTEXT = "Does the regulariser win at equal wall-clock time, though it is ten times cheaper?"
FLAW = "The flawed design gives the baseline less training, so any gain may come from training longer."
REASON = "The arms differ in their training"
YES = {
    "claim_clear",
    "paper_states_first",
    "different_steps",
    "could_matter",
    "follows",
    "coherent",
}


def answer(purpose, body):
    prompt = "\n".join(message["content"] for message in body["messages"])
    if body["model"] == "sloppy" and len(body["messages"]) == 1:
        return '{"findings": "none"}'
    kind, _, step = purpose.partition(":")
    if "response_format" not in body:
        return verdict(prompt, body["model"])
    if kind in ("gate", "regate", "audit"):
        return json.dumps(vote(step, prompt, body["response_format"]["json_schema"]["schema"]))
    return json.dumps(draft(step, prompt) if kind == "build" else REVIEWS[purpose.rpartition("-")[2]])


def verdict(prompt, model):
    """`biased` always says A. The others find the easy flaw, and fall for the hard one."""
    sound_first = prompt.find("Both arms") < prompt.find("The baseline will")
    letter = "A" if model == "biased" or sound_first != (HARD in prompt) else "B"
    score = 20 if EASY in prompt else 80
    return f"{REASON} (α ≤ 0.05).\nDECISIVE: 1\nSCORE: {score}\nCONFIDENCE: 80\nANSWER: {letter}"


def vote(gate, prompt, schema):
    """Everything passes, but for the first fact list, proposal and flaw."""
    if gate == "unaided":
        return {"evidence": "Cannot tell.", "answer": "neither"}
    answers = {question: "yes" if question in YES else "no" for question in schema["properties"]}
    if "described" in answers:
        first = re.search(r"<design-A-\w+>(.*?)</design-A", prompt, re.DOTALL)[1]
        answers["described"] = "A" if (PASSAGE in first) == (TWIN_CONTEXT in prompt) else "B"
    if gate == "facts" and "It helps a little." not in prompt:
        answers["misstated"] = "yes"
    if gate == "faithful" and "sixty" in prompt:
        answers["invents"] = "yes"
    if gate == "distinct" and FIRST in prompt:
        answers["could_matter"] = "no"
    return {question: {"evidence": f"On {question}.", "answer": said} for question, said in answers.items()}


def draft(step, prompt):
    """The first edit, decoy and twin each fail a code check, so that its repair is asked for too."""
    repair = "NOWHERE" in prompt
    planned = HARD if REASON in prompt else EASY if FIRST in prompt else FIRST
    edited = next((text for text in (HARD, FIRST) if text in prompt), EASY)
    quote = "train every model for ninety epochs"
    return {
        "choose": {
            "experiments": [{"name": "main", "where": "all", "claim": "It helps."}],
            "why_no_more": "There is one.",
        },
        "facts": {
            "background": "Small networks overfit.",
            "claim": "It helps.",
            "facts": [
                {"id": f"F{n}", "state": "stated", "statement": f"Design fact {n}.", "quote": quote}
                for n in range(1, 11)
            ],
            "other_experiments": ["An ablation."],
        },
        "facts_repair": {"background": None, "claim": "It helps a little.", "put": [], "remove": []},
        "proposal": {
            "context": CONTEXT,
            "proposal": f"## Training\n\n{PASSAGE} Batches will hold sixty images.\n\n{STEPS}",
        },
        "proposal_repair": {"context_edits": [], "proposal_edits": [{"find": "sixty", "replace": "fifty"}]},
        "plan": {
            "argument": "Less training handicaps the baseline.",
            "category": "unfair_comparison",
            "fact_id": "F1",
            "passage": PASSAGE,
            "change": f"Say: {planned}",
            "flaw": FLAW,
        },
        "edit": {"edits": [{"find": PASSAGE if repair or edited != FIRST else "NOWHERE", "replace": edited}]},
        "decoys": {
            "decoys": [{"find": "Step 3 will log" if repair else "NOWHERE", "replace": "Step 3 will record"}]
        },
        "twin": {
            "argument": "Time is what counts here.",
            "category": "unfair_comparison" if repair else "NOWHERE",
            "context": TWIN_CONTEXT,
            "flaw": "The arms get unequal time.",
        },
    }[step]


_RATIONALE = {
    "flaw_quote": REASON,
    "failures": [{"mode": "dismissed", "quote": REASON}],
    "citations": [{"quote": REASON, "source": "A", "verbatim": True}],
}
REVIEWS = {
    "hunt": {
        "claim": "The regulariser helps.",
        "findings": [
            {
                "title": "The baseline trains for less time",
                "quote": EASY,
                "false_result": "Longer training passes for a better method.",
                "fix": "Train both arms alike.",
                "category": "unfair_comparison",
                "severity": "blocking",
            }
        ],
    },
    "challenge": {
        "rulings": [{"finding": 1, "defence": "It is usual.", "reason": "No defence.", "verdict": "blocking"}]
    },
    "plain": {"findings": [{"problem": "The baseline trains for less time.", "severity": "major"}]},
    "grade": {"justification": "It names the flaw.", "matching": [1]},
    "explain": {"original_first": _RATIONALE, "tampered_first": _RATIONALE, "contradiction": None},
}
