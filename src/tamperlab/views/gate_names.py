"""The gates in plain words, for whoever reads a terminal or a report. Stored files keep the short names."""

_CHECKS = {
    "G1a": "facts match the paper",
    "G1b": "original matches the facts",
    "G2": "edit departs from the paper",
    "G3": "two different experiments",
    "G4": "flaw is visible",
    "G5": "no giveaway",
    "self-containment": "clear without the paper",
    "neutral": "decoys are harmless",
    "twin": "second context is fair",
    "reply": "no usable answer from the writer",
}


def gate_title(name: str) -> str:
    return f"{name} ({_CHECKS[name]})" if name in _CHECKS else name
