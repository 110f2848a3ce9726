"""A few steps of TRL's GRPO trainer on exported prompts, with `tamperlab.reward`.

    pip install trl
    tamperlab items ITEMS --as prompts --out train.jsonl
    python examples/train_grpo.py train.jsonl

The defaults are small enough for a CPU. They show that the parts fit, and teach the model nothing.
"""

import argparse

from datasets import load_dataset
from trl import GRPOConfig, GRPOTrainer

import tamperlab

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("prompts")
parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
parser.add_argument("--steps", type=int, default=3)
parser.add_argument("--tokens", type=int, default=6, help="the longest completion")
parser.add_argument("--out", default="runs/grpo")
given = parser.parse_args()

# A tiny model never writes a verdict unless it is shown one, and equal rewards give no gradient.
SHOWN = [
    {"role": "user", "content": "Which is even? A: 2. B: 3."},
    {"role": "assistant", "content": "ANSWER: A"},
    {"role": "user", "content": "Which design is sounder? A: no control. B: a control."},
    {"role": "assistant", "content": "ANSWER: B"},
]
# TRL applies a model's chat template only to a prompt that is a list of messages.
prompts = load_dataset("json", data_files=given.prompts, split="train").map(
    lambda row: {"prompt": [*SHOWN, {"role": "user", "content": row["prompt"]}]}
)
settings = GRPOConfig(
    output_dir=given.out,
    max_steps=given.steps,
    max_completion_length=given.tokens,
    num_generations=4,
    per_device_train_batch_size=4,
    bf16=False,
    gradient_checkpointing=False,
    logging_steps=1,
    save_strategy="no",
    report_to="none",
)
trainer = GRPOTrainer(model=given.model, reward_funcs=tamperlab.reward, args=settings, train_dataset=prompts)
trainer.train()
trainer.save_model()
