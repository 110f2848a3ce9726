"""Names may be added, if a program written against the release can leave them out. None may go."""

import pytest

import tamperlab
from tests.released import surface
from tests.released.commands import pinned


def check(released, now):
    for name, (kind, default) in released.items():
        assert now[name][0] == kind or (kind, now[name][0]) == ("one", "several"), name
        assert default in ("required", now[name][1]), name
    assert [
        name for name, (_, default) in now.items() if default == "required" and name not in released
    ] == []


@pytest.mark.parametrize("name", pinned("parameters"))
def test_a_public_name_keeps_its_parameters_and_result_fields(name):
    check(pinned("parameters")[name], surface.parameters(name))
    assert surface.ungrouped(pinned("results")[name]) - surface.result_fields(name) == set()


def test_bad_input_is_still_a_tamperlab_error():
    assert issubclass(tamperlab.InputError, tamperlab.TamperlabError)


@pytest.mark.parametrize("command", pinned("flags"))
def test_a_command_keeps_its_arguments_and_flags(command):
    check(pinned("flags")[command], surface.flags()[command])


def test_the_validation_page_keeps_its_routes(stored):
    now = surface.label_by_page("validation", "second")
    for route, released in pinned("routes").items():
        assert now[route]["status"] == released["status"], route
        assert surface.ungrouped(released["keys"]) - surface.ungrouped(now[route]["keys"]) == set(), route
