from pathlib import Path

import pytest
from typer.testing import CliRunner

from tamperlab.cli import app
from tests.support.reviewers import FIXED, PLAN


@pytest.fixture(autouse=True)
def plans(own_folders):
    Path("plan.md").write_text(PLAN, encoding="utf-8")
    Path("fixed.md").write_text(FIXED, encoding="utf-8")


@pytest.fixture
def run():
    def invoke(*arguments, stdin=None):
        return CliRunner().invoke(app, list(map(str, arguments)), input=stdin, catch_exceptions=False)

    return invoke
