from pathlib import Path

import pytest

from tamperlab import write_report
from tamperlab.protocols.protocol import PROTOCOLS
from tamperlab.tables import write_jsonl
from tests.support.varied import write_items

KINDS = {name: protocol.record for name, protocol in PROTOCOLS.items()}
VERDICTS = {"choice": ("first", "second"), "score": (90, 10), "blocked": (False, True)}


@pytest.mark.parametrize("protocols", [*([name] for name in KINDS), list(KINDS)], ids="+".join)
def test_a_report_explains_whichever_protocols_were_run(protocols):
    judgments = [
        {"item_id": f"item-{number}", "judge": "model", "protocol": name, "flaw_rank": 1}
        | {KINDS[name].shown_as: shown, KINDS[name].verdict_in: verdict}
        for name in protocols
        for number in range(4)
        for shown, verdict in zip(KINDS[name].presentations, VERDICTS[KINDS[name].verdict_in], strict=True)
    ]
    write_jsonl("judgments.jsonl", judgments)
    write_report("judgments.jsonl", items=write_items(Path("items.jsonl"), 4), out="report.html")
    page = Path("report.html").read_text(encoding="utf-8")
    assert f"In the {protocols[0]} protocol, the judge" in page
    assert ("located the flaw on 100" in page) == protocols[0].startswith("locate")
