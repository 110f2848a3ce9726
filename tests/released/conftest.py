import shutil

import pytest

from tests.released.commands import HERE


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """The current folder and the ledger, as a user of the release left them."""
    shutil.copytree(HERE / "stored", tmp_path, dirs_exist_ok=True)
    shutil.copytree(HERE / "inputs", tmp_path / "inputs")
    monkeypatch.setenv("TAMPERLAB_HOME", str(tmp_path / "home"))
