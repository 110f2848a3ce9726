import json
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"


def test_the_notebook_goes_from_a_run_to_a_table_a_check_and_a_plot(monkeypatch):
    monkeypatch.chdir(EXAMPLES)
    monkeypatch.setattr(plt, "show", lambda: plt.gcf().canvas.draw())
    plt.switch_backend("agg")
    made = {}
    for cell in json.loads(Path("weekly.ipynb").read_bytes())["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), made)
    plt.close(made["figure"])
    scored = {
        row.judge: row.both_orders.value for row in made["checked"].judges if row.protocol == "pairwise"
    }
    assert made["accuracy"].to_dict() == pytest.approx(scored)
    assert made["dropped"].keys() == scored.keys() - {"files:claude"} != set()
    assert len(made["axes"].get_yticklabels()) == len(made["dropped"])
