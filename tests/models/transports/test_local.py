import pytest

from tamperlab.errors import InputError
from tamperlab.models.request import Message, Request, TooLong
from tamperlab.models.transports.base import ModelSpec
from tamperlab.models.transports.local import LocalTransport
from tests.support.asking import ask_all
from tests.support.checkpoints import save_checkpoint

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

CHOICES = ("ANSWER: A", "ANSWER: B")
PROMPTS = ["shared start, then one", "shared start, then another ending", "unrelated", "shared start"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return save_checkpoint(tmp_path_factory.mktemp("checkpoint"))


def asking(folder, text, **settings):
    return Request(f"local:{folder}", (Message("user", text),), "test", **settings)


def plainly(folder):
    load = transformers.AutoModelForCausalLM.from_pretrained
    return transformers.AutoTokenizer.from_pretrained(folder), load(folder)


def test_a_reused_prefix_gives_the_probabilities_of_a_plain_forward_pass(folder):
    replies, _ = ask_all([asking(folder, text, choices=CHOICES) for text in PROMPTS])
    tokenizer, model = plainly(folder)
    for text, reply in zip(PROMPTS, replies, strict=True):
        logits = model(torch.tensor([tokenizer.encode(f"{text}>ANSWER: ")])).logits[0, -1]
        odds = logits[tokenizer.convert_tokens_to_ids(["A", "B"])].softmax(0).tolist()
        assert list(reply.probabilities.values()) == pytest.approx(odds, abs=1e-4)
        assert reply.text == CHOICES[odds[1] > odds[0]]


def test_a_batch_writes_what_each_prompt_would_alone(folder):
    replies, spending = ask_all([asking(folder, text, max_tokens=6) for text in PROMPTS])
    tokenizer, model = plainly(folder)
    for text, reply in zip(PROMPTS, replies, strict=True):
        prompt = torch.tensor([tokenizer.encode(f"{text}>")])
        written = model.generate(prompt, max_new_tokens=6, do_sample=False)[0, prompt.shape[1] :]
        assert reply.text == tokenizer.decode(written, skip_special_tokens=True)
        assert reply.status == ("complete" if written[-1] == tokenizer.eos_token_id else "truncated")
    assert (spending.cost, spending.unpriced) == (0, 0)


def test_samples_differ_by_number_and_repeat_on_a_fresh_ledger(folder, tmp_path, monkeypatch):
    requests = [asking(folder, "go", max_tokens=12, temperature=2, sample=number) for number in range(3)]
    first = [reply.text for reply in ask_all(requests)[0]]
    monkeypatch.setenv("TAMPERLAB_HOME", str(tmp_path / "fresh"))
    assert [reply.text for reply in ask_all(requests[::-1])[0]] == first[::-1]
    assert len(set(first)) == 3


def test_a_retrained_checkpoint_inherits_no_reply(tmp_path):
    request = asking(save_checkpoint(tmp_path / "model"), "go", choices=CHOICES)
    (before,), _ = ask_all([request])
    assert ask_all([request])[1].bought == 0
    save_checkpoint(tmp_path / "model", seed=1)
    (after,), spending = ask_all([request])
    assert spending.bought == 1
    assert after.probabilities != before.probabilities


def test_a_prompt_too_long_is_reported_with_both_sizes(folder):
    (refusal,), _ = ask_all([asking(folder, "x" * 5000, choices=CHOICES)])
    assert isinstance(refusal, TooLong)
    assert "5,017 tokens; the model takes 4,096" in str(refusal)


def test_an_effort_is_refused_and_not_dropped(folder):
    with pytest.raises(InputError, match="--effort"):
        ask_all([asking(folder, "go", effort="high")])


def test_a_folder_that_is_no_model_is_named(tmp_path):
    with pytest.raises(InputError, match=r"no config\.json"):
        LocalTransport(ModelSpec(model=f"local:{tmp_path}", provider="local")).weights()


def test_broken_weights_stop_that_model_with_the_cause(tmp_path):
    (save_checkpoint(tmp_path / "model") / "model.safetensors").write_bytes(b"not weights")
    (pending,), _ = ask_all([asking(tmp_path / "model", "go")])
    assert (pending.cause, "cannot be loaded" in pending.detail) == ("stopped", True)
