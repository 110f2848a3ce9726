from contextlib import ExitStack

import pytest

from tamperlab.models import batching, caller
from tamperlab.models.transports.providers import PROVIDERS
from tests.support.asking import ask_one, question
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


@pytest.fixture
def ask(serve):
    """Ask one question of a server that always answers in one way. Gives the outcome and the calls."""

    def ask(model, answer, request=None, **options):
        server = serve(answer if callable(answer) else lambda call: answer)
        return ask_one(request or question(model), base_url=server.url, **options), server.calls

    return ask
