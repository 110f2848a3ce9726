"""A change that fails a key here makes every user buy those replies again. See `changed.py`."""

import sqlite3
from contextlib import chdir, closing

import pytest

from tests.released.changed import CHANGED_ON_PURPOSE, changed_on_purpose
from tests.released.commands import COMMANDS, finish_all, pinned
from tests.released.providers import CASES, calls_to_buy
from tests.released.surface import json_keys, ungrouped

KEYS = pinned("keys")


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch, chdir(tmp_path_factory.mktemp("commands")):
        patch.setenv("TAMPERLAB_HOME", "home")
        return finish_all()


@pytest.mark.parametrize(("command", "purpose"), [(name, one) for name in KEYS for one in KEYS[name]])
def test_a_request_has_the_key_that_the_release_gave_it(ran, command, purpose):
    asked = {key for one in ran.values() for key in one.asked.get(purpose, [])}
    if changed_on_purpose(purpose):
        assert asked, "this step is no longer reached, so the steps after it are not checked"
    else:
        assert set(KEYS[command][purpose]) <= asked


def test_each_change_on_purpose_has_a_reason():
    assert all(reason.strip() for reason in CHANGED_ON_PURPOSE.values())


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_keeps_its_exit_code_and_json_keys(ran, command):
    assert ran[command].code == pinned("exits")["codes"][command]
    assert ungrouped(pinned("json")[command]) - json_keys(ran[command].document) == set()


@pytest.mark.parametrize("case", CASES)
def test_a_provider_finds_the_replies_that_the_release_bought(stored, case):
    with closing(sqlite3.connect("home/ledger.sqlite")) as ledger, ledger:
        ledger.executemany(
            "INSERT OR IGNORE INTO replies VALUES (?, ?, 'score', 0, ?)",
            [
                (key, CASES[case][0], '{"status": "complete", "text": "ANSWER: A"}')
                for key in pinned("providers")["keys"][case]
            ],
        )
    assert calls_to_buy(case) == 0


def test_a_dry_run_counts_the_replies_that_it_does_not_find(stored):
    assert calls_to_buy("anthropic, defaults") == 2
