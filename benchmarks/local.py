"""`local:` beside a plain transformers loop, on the embedded model. Loading is not timed."""

import time
from concurrent.futures import Future

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from tamperlab.items.loading import demo_items
from tamperlab.models.request import Message, Request
from tamperlab.models.transports.local_model import LocalModel
from tamperlab.protocols.pairwise import CHOICES, Pairwise
from tamperlab.protocols.protocol import Trial
from tamperlab.protocols.records import ORDERS

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
NEW_TOKENS = 256

tokenizer, ours = AutoTokenizer.from_pretrained(NAME), LocalModel(NAME, None)


def encoded(prompt, ending=""):
    text = tokenizer.apply_chat_template(
        [{"role": "user", "content": prompt}], add_generation_prompt=True, tokenize=False
    )
    return tokenizer(text + ending, return_tensors="pt", add_special_tokens=False)


def plain_choice(model, prompt):
    logits = model(**encoded(prompt, "ANSWER:")).logits[0, -1]
    return max(CHOICES, key=lambda choice: logits[tokenizer.encode(choice)[-1]])


def plain_writing(model, prompt):
    tokens = encoded(prompt)
    written = model.generate(**tokens, max_new_tokens=NEW_TOKENS, do_sample=False)
    return tokenizer.decode(written[0, tokens.input_ids.shape[1] :], skip_special_tokens=True)


def timed(job, caller, work, calls):
    started = time.perf_counter()
    with torch.inference_mode():
        result = work()
    print(f"{job:14} {caller:24} {(time.perf_counter() - started) / calls:6.2f} s a call", flush=True)
    return result


def compare(job, prompts, plain, **settings):
    waiting = [
        (Request(NAME, (Message("user", text),), "benchmark", **settings), Future()) for text in prompts
    ]
    timed(job, "tamperlab", lambda: ours.answer(waiting), len(prompts))
    texts = timed(job, "plain loop, float32", lambda: [plain(full, text) for text in prompts], len(prompts))
    alike = sum(text == future.result().text for text, (_, future) in zip(texts, waiting, strict=True))
    print(f"{job:14} {alike} of {len(prompts)} replies are the same")


pairs = [(item, order) for item in demo_items() for order in ORDERS]
choices = [Pairwise(forced_choice=True).prompt(Trial(*pair, "")) for pair in pairs]
full, default = (AutoModelForCausalLM.from_pretrained(NAME, dtype=dtype) for dtype in ("float32", "auto"))
timed("forced choice", f"plain, {default.dtype}", lambda: plain_choice(default, choices[0]), 1)
compare("forced choice", choices, plain_choice, choices=CHOICES)
compare(
    "writing",
    [Pairwise().prompt(Trial(*pair, "")) for pair in pairs[:4]],
    plain_writing,
    max_tokens=NEW_TOKENS,
)
