from contextlib import ExitStack

import pytest

from tamperlab.models import batching, caller
from tamperlab.models.transports.providers import PROVIDERS
from tests.support.server import serving


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(caller, "FIRST_WAIT", 0.001)
    monkeypatch.setattr(batching, "SETTLING", 0)


@pytest.fixture
def serve(monkeypatch):
    """Start a loopback server, with keys for every provider and the big three's addresses set to it."""
    with ExitStack() as servers:

        def start(*script):
            server = servers.enter_context(serving(*script))
            keys = {
                name: "sk-test-secret"
                for provider in PROVIDERS.values()
                for name in provider.key_variables[:1]
            }
            for name, value in (keys | server.env).items():
                monkeypatch.setenv(name, value)
            return server

        yield start
