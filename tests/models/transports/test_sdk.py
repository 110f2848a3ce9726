import asyncio
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tamperlab.models.request import Message, Request
from tamperlab.models.transports.base import ModelSpec
from tamperlab.models.transports.hosted import HostedTransport
from tests.support.server import MODELS

TEXTS = st.text(min_size=1, max_size=20) | st.sampled_from(["@@text-0@@", ' "quoted"\\n\n', " ", "\\1"])
MESSAGES = st.builds(Message, st.sampled_from(["system", "user", "assistant"]), TEXTS, st.booleans())


@pytest.mark.parametrize("protocol", ["responses", "anthropic", "google"])
def test_a_filled_in_form_is_what_the_library_would_have_written(serve, protocol):
    model = MODELS[protocol]
    sdk = HostedTransport(ModelSpec(model=model, provider=model.partition(":")[0], base_url=serve().url)).sdk

    @given(st.lists(MESSAGES, max_size=3), TEXTS.filter(str.strip), st.sampled_from([None, "low"]))
    def check(messages, last, effort):
        request = Request(model, (*messages, Message("user", last)), "test", effort=effort, max_tokens=9000)
        filled, written = (asyncio.run(write(request)) for write in (sdk.fill_in, sdk.encode))
        assert (json.loads(filled.body), filled.group) == (json.loads(written.body), written.group)

    check()
