"""`local:` beside a plain transformers loop, on the embedded model. Loading is not timed."""

import time
from concurrent.futures import Future

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from tamperlab.items.loading import demo_items
from tamperlab.judging.pairwise import CHOICES, pairwise_prompt
from tamperlab.judging.records import ORDERS
from tamperlab.models.request import Message, Request
from tamperlab.models.transports.local_model import LocalModel

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
NEW_TOKENS = 64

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


def compare(job, prompts, plain, **settings):
    waiting = [
        (Request(NAME, (Message("user", prompt),), "benchmark", **settings), Future()) for prompt in prompts
    ]
    started = time.perf_counter()
    ours.answer(waiting)
    print(
        f"{job:14} {'tamperlab':22} {(time.perf_counter() - started) / len(prompts):6.2f} s a call",
        flush=True,
    )
    for dtype in ("float32", "auto"):
        model = AutoModelForCausalLM.from_pretrained(NAME, dtype=dtype)
        started = time.perf_counter()
        with torch.inference_mode():
            same = sum(
                plain(model, p) == future.result().text
                for p, (_, future) in zip(prompts, waiting, strict=True)
            )
        each = (time.perf_counter() - started) / len(prompts)
        print(
            f"{job:14} {f'plain, {model.dtype}':22} {each:6.2f} s a call; {same} of {len(prompts)} alike",
            flush=True,
        )


pairs = [(item, order) for item in demo_items()[:4] for order in ORDERS]
compare(
    "forced choice",
    [pairwise_prompt(*pair, forced_choice=True) for pair in pairs],
    plain_choice,
    choices=CHOICES,
)
compare("writing", [pairwise_prompt(*pair) for pair in pairs], plain_writing, max_tokens=NEW_TOKENS)
