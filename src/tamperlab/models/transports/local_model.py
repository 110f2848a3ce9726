"""Answering with a transformers model: forced choices from a reused prefix, written replies in batches."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from itertools import takewhile
from typing import Any, NamedTuple

import torch
import transformers
from transformers.cache_utils import DynamicCache, DynamicLayer

from tamperlab.models.request import Reply, Request, TooLong, Usage
from tamperlab.models.transports.chat_format import turns

BATCH_TOKENS = 32_768


class _Job(NamedTuple):
    tokens: list[int]
    request: Request
    future: Future[Reply]

    def settle(self, outcome: Reply | Exception) -> None:
        # The caller may have been interrupted meanwhile.
        with suppress(InvalidStateError):
            if isinstance(outcome, Reply):
                self.future.set_result(outcome)
            else:
                self.future.set_exception(outcome)


class LocalModel:
    def __init__(self, location: str, commit: str | None) -> None:
        library: Any = transformers
        library.logging.disable_progress_bar()
        device = torch.accelerator.current_accelerator(check_available=True)
        self._name = location if commit else None
        self._tokenizer = library.AutoTokenizer.from_pretrained(location, revision=commit)
        # Most CPUs only emulate half precision, which is then several times slower.
        dtype = "auto" if device else torch.float32
        self._model = library.AutoModelForCausalLM.from_pretrained(location, revision=commit, dtype=dtype)
        self._model.to(device or "cpu").eval()
        self._room: int | None = getattr(
            self._model.config.get_text_config(), "max_position_embeddings", None
        )
        self._seen: list[int] = []
        self._cache: Any = None

    def answer(self, waiting: Sequence[tuple[Request, Future[Reply]]]) -> None:
        """Each future is settled as soon as its reply is ready; a cancelled one is skipped."""
        batches: dict[int | None, list[_Job]] = {}
        # Sorted, so that neighbours share the longest prefixes.
        jobs = sorted((_Job(self._prompt(r), r, future) for r, future in waiting), key=lambda job: job.tokens)
        with torch.inference_mode():
            for job in jobs:
                size = len(job.tokens) + (job.request.max_tokens or 16)
                if self._room and size > self._room:
                    message = (
                        f"The request and its reply need {size:,} tokens; the model takes {self._room:,}."
                    )
                    job.settle(TooLong(message))
                elif job.future.cancelled():
                    continue
                elif job.request.choices:
                    job.settle(self._choose(job.tokens, job.request.choices))
                elif job.request.temperature:
                    # Alone and seeded, so that a sample does not depend on what else was waiting.
                    torch.manual_seed(int(job.request.key("")[:15], 16))
                    self._write([job])
                else:
                    batches.setdefault(job.request.max_tokens, []).append(job)
            for most, alike in batches.items():
                alike.sort(key=lambda job: len(job.tokens))
                size = max(1, BATCH_TOKENS // (len(alike[-1].tokens) + (most or 0)))
                for start in range(0, len(alike), size):
                    self._write(alike[start : start + size])

    def _prompt(self, request: Request) -> list[int]:
        if not self._tokenizer.chat_template:
            return list(self._tokenizer.encode("".join(f"{turn['content']}\n\n" for turn in turns(request))))
        settings = {"enable_thinking": False} if request.choices else {}
        return list(
            self._tokenizer.apply_chat_template(
                turns(request), add_generation_prompt=True, return_dict=False, **settings
            )
        )

    def _choose(self, prompt: list[int], choices: Sequence[str]) -> Reply:
        endings = [self._tokenizer.encode(choice, add_special_tokens=False) for choice in choices]
        shared = _shared_length(*endings)
        logits = self._next_logits(prompt + endings[0][:shared])
        odds = logits[[ending[shared] for ending in endings]].float().softmax(0).tolist()
        reply = Reply(
            status="complete",
            text=choices[odds.index(max(odds))],
            usage=Usage(input_tokens=len(prompt) + shared, output_tokens=1, cost=0.0),
            served_by=self._name,
        )
        return reply.model_copy(update={"probabilities": dict(zip(choices, odds, strict=True))})

    def _next_logits(self, tokens: list[int]) -> Any:
        """The two orders of an item share its context, and their first designs up to the edit."""
        cache, self._cache = self._cache, None
        kept = min(_shared_length(tokens, self._seen), len(tokens) - 1) if cache else 0
        # Attention after a prefix needs a mask, which costs more than a short prefix saves.
        kept = kept if kept > len(tokens) / 4 else 0
        if kept and kept < len(self._seen):
            cache.crop(kept - len(self._seen))
        output = self._model(
            torch.tensor([tokens[kept:]], device=self._model.device),
            cache=cache if kept else None,
            use_cache=True,
            logits_to_keep=1,
        )
        cache = getattr(output, "cache", None)
        # Sliding-window and recurrent layers cannot be wound back.
        if isinstance(cache, DynamicCache) and all(type(layer) is DynamicLayer for layer in cache.layers):
            self._cache, self._seen = cache, tokens
        return output.logits[0, -1]

    def _write(self, jobs: Sequence[_Job]) -> None:
        request, width = jobs[0].request, max(len(job.tokens) for job in jobs)
        ends = self._model.generation_config.eos_token_id
        ends = [
            e
            for e in [*(ends if isinstance(ends, list) else [ends]), self._tokenizer.eos_token_id]
            if e is not None
        ]

        def padded(row: Callable[[_Job], list[int]], filler: int) -> Any:
            rows = [[filler] * (width - len(job.tokens)) + row(job) for job in jobs]
            return torch.tensor(rows, device=self._model.device)

        def abandoned(*_: object, **__: object) -> Any:
            return torch.tensor([job.future.cancelled() for job in jobs], device=self._model.device)

        sampling = {"temperature": float(request.temperature)} if request.temperature else {}
        output = self._model.generate(
            padded(lambda job: job.tokens, ends[0]),
            attention_mask=padded(lambda job: [1] * len(job.tokens), 0),
            max_new_tokens=request.max_tokens,
            do_sample=bool(sampling),
            eos_token_id=ends,
            pad_token_id=ends[0],
            stopping_criteria=[abandoned],
            **sampling,
        )
        for job, row in zip(jobs, output[:, width:].tolist(), strict=True):
            written = list(takewhile(lambda token: token not in ends, row))
            job.settle(
                Reply(
                    status="complete" if len(written) < len(row) else "truncated",
                    text=self._tokenizer.decode(written, skip_special_tokens=True),
                    usage=Usage(input_tokens=len(job.tokens), output_tokens=len(written), cost=0.0),
                    served_by=self._name,
                )
            )


def _shared_length(*rows: Sequence[int]) -> int:
    return sum(1 for _ in takewhile(lambda column: len(set(column)) == 1, zip(*rows, strict=False)))
