import pytest

from tamperlab.models.cut_prompts import cut_to
from tamperlab.models.request import Reply, Usage
from tests.support.asking import ask_all, in_ledger, question
from tests.support.server import Answer

OWN = "openai-chat:mine"
PROSE = "The model was trained for ten epochs on each dataset. " * 600


@pytest.mark.parametrize(
    ("text", "read", "cached", "cut"),
    [
        (PROSE, 2050, None, 2050),
        (PROSE, 2050, 2049, 2050),
        (PROSE, 4096, 0, 4096),
        (PROSE, 3000, None, 3000),
        (PROSE[:21_000], 2050, 2049, 2050),
        ("模型在每个数据集上训练了十轮。" * 600, 2050, None, 2050),
        ("internationalization " * 3000, 4096, None, 4096),
        (PROSE, 6600, None, None),
        (PROSE, 5000, None, None),
        (PROSE, 600, 6000, None),
        (PROSE, 3600, 3000, None),
        (PROSE, 0, None, None),
        (PROSE, 1, None, None),
        (PROSE, None, None, None),
        ("internationalization " * 3000, 3000, None, None),
        (("x" + " " * 80 + "=" * 80 + "\n") * 300, 900, None, None),
    ],
    ids=lambda value: value[:3] if isinstance(value, str) else None,
)
def test_a_cut_is_told_from_a_cache_a_frugal_tokeniser_or_no_count(text, read, cached, cut):
    reply = Reply(status="complete", text="", usage=Usage(input_tokens=read, cached_tokens=cached))
    assert cut_to(question(OWN, text), reply) == cut


@pytest.fixture
def ollama(serve):
    def script(call):
        size = len(call.prompt) // 5
        return Answer(
            str(len(server.calls)), input_tokens=size if size <= server.window else server.window // 2 + 2
        )

    server = serve(script)
    server.window = 4096
    return server


REQUESTS = [question(OWN, f"{number} {PROSE * times}") for number, times in enumerate([1, 1, 1, 2, 2])]


def test_a_cut_prompt_is_marked_with_both_sizes_and_the_cure(ollama, caplog):
    replies, _ = ask_all([*REQUESTS, question(OWN), REQUESTS[0]])
    assert [bool(reply.prompt_cut) for reply in replies] == [True] * 5 + [False, True]
    assert all(part in replies[0].prompt_cut for part in ("2,050", "8,104", "OLLAMA_CONTEXT_LENGTH"))
    assert (caplog.text.count("read only"), len(ollama.calls)) == (1, 6)
    assert in_ledger("SELECT * FROM replies WHERE reply LIKE '%prompt_cut%'") == []


def test_a_rerun_tries_one_call_until_the_window_is_raised(ollama):
    first, _ = ask_all(REQUESTS)
    assert ask_all(REQUESTS, dry_run=True)[0] == ask_all(REQUESTS)[0] == first
    assert len(ollama.calls) == 6
    for window, bought, cut in [(8192, 5, 2), (8192, 1, 2), (32768, 2, 0), (32768, 0, 0)]:
        ollama.window = window
        replies, spending = ask_all(REQUESTS)
        assert (spending.bought, sum(bool(reply.prompt_cut) for reply in replies)) == (bought, cut)
    assert len(in_ledger("SELECT * FROM spend")) == len(ollama.calls)
