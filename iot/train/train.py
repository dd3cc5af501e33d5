#!/usr/bin/env python3
"""Tunes a chat model on the output of `sno dataset` with LoRA, and exports it as GGUF.

With a CUDA GPU and bitsandbytes, the base model is held in 4 bits (QLoRA).
"""

import argparse
import importlib.util
import random
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import peft
import to_gguf
import torch
import transformers
from conversations import DataError, Tokens, conversations, encode, read_pairs

DEFAULT_BASE = "Qwen/Qwen2.5-Coder-0.5B-Instruct"
WARM_UP = 0.03
STEPS_PER_REPORT = 20
VALIDATION_CONVERSATIONS = 16


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that `sno dataset` wrote")
    parser.add_argument("out", type=Path, help="the folder for adapter/, merged/ and rules.gguf")
    parser.add_argument("--base", default=DEFAULT_BASE, help="a folder, or a name on the Hugging Face hub")
    parser.add_argument("--epochs", type=int, default=3, help="passes over the training split")
    parser.add_argument("--minutes", type=float, help="fit the schedule into this time, if the epochs take longer")
    parser.add_argument("--rank", type=int, default=32, help="of the LoRA matrices")
    parser.add_argument("--learning-rate", type=float, default=3e-4, help="at its peak")
    parser.add_argument("--batch", type=int, default=2, help="conversations in a step, of three rules each")
    parser.add_argument("--threads", type=int, default=torch.get_num_threads(), help="on the CPU")
    parser.add_argument("--seed", type=int, default=1, help="of the order and the first weights")
    parser.add_argument("--type", choices=to_gguf.PRECISIONS, default="q8_0", help="of the GGUF's weights")
    arguments = parser.parse_args()
    for name in ("epochs", "minutes", "rank", "learning_rate", "batch", "threads"):
        if (value := getattr(arguments, name)) is not None and not value > 0:
            parser.error(f"--{name.replace('_', '-')} must be above 0")
    return arguments


def load_base(base: str) -> Any:
    """In bfloat16 where the hardware computes in it, since it is slower than float32 elsewhere."""
    load = transformers.AutoModelForCausalLM.from_pretrained
    if not torch.cuda.is_available():
        dtype = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
        # On texts this short, the CPU's fused attention is the slower one.
        return load(base, dtype=dtype, attn_implementation="eager")
    dtype = torch.bfloat16 if torch.cuda.is_bf16_supported() else torch.float32
    if importlib.util.find_spec("bitsandbytes") is None:
        print("bitsandbytes is not installed, so the base model is not quantized.")
        return load(base, dtype=dtype, device_map={"": 0})
    four_bits = transformers.BitsAndBytesConfig(
        load_in_4bit=True, bnb_4bit_quant_type="nf4", bnb_4bit_use_double_quant=True, bnb_4bit_compute_dtype=dtype
    )
    return peft.prepare_model_for_kbit_training(load(base, quantization_config=four_bits, device_map={"": 0}))


def reply_loss(model: Any, tokens: Tokens) -> Any:
    """Computes logits only where a reply follows, which saves much of a small model's work."""
    ids = torch.tensor(tokens.ids, device=model.device)
    replies = torch.tensor(tokens.replies, device=model.device)
    is_half = model.dtype == torch.bfloat16
    with torch.autocast(model.device.type, torch.bfloat16, enabled=is_half):
        logits = model(input_ids=ids[None], logits_to_keep=replies - 1, use_cache=False).logits[0]
    # A model that does not know `logits_to_keep` gives them all.
    if len(logits) == len(ids):
        logits = logits[replies - 1]
    return torch.nn.functional.cross_entropy(logits.float(), ids[replies])


def validation_loss(model: Any, held_out: list[Tokens]) -> float:
    model.eval()
    with torch.no_grad():
        return sum(float(reply_loss(model, tokens)) for tokens in held_out) / len(held_out)


def schedule(steps: int, minutes: float | None) -> Iterator[float]:
    """How far the run has come at each step, from 0 to 1, by steps or by the clock."""
    started = time.monotonic()
    for step in range(steps):
        by_clock = (time.monotonic() - started) / 60 / minutes if minutes else 0.0
        if by_clock >= 1:
            return
        yield max((step + 0.5) / steps, by_clock)


def tune(model: Any, lessons: list[Tokens], arguments: argparse.Namespace) -> None:
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, betas=(0.9, 0.98), weight_decay=0.0, fused=True)
    batches = [lessons[at : at + arguments.batch] for at in range(0, len(lessons), arguments.batch)]
    losses: list[float] = []
    seen = step = 0
    model.train()
    for step, (batch, progress) in enumerate(zip(batches, schedule(len(batches), arguments.minutes), strict=False), 1):
        optimizer.param_groups[0]["lr"] = arguments.learning_rate * min(progress / WARM_UP, 1 - progress)
        for tokens in batch:
            loss = reply_loss(model, tokens)
            (loss / len(batch)).backward()
            losses.append(loss.item())
            seen += len(tokens.ids)
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimizer.step()
        optimizer.zero_grad()
        if step % STEPS_PER_REPORT == 0:
            print(f"{progress:4.0%}  step {step}  {seen} tokens  loss {sum(losses) / len(losses):.4f}", flush=True)
            losses.clear()
    print(f"Trained for {step} of {len(batches)} steps, on {seen} tokens.", flush=True)


def export(tokenizer: Any, arguments: argparse.Namespace) -> None:
    """Merges into a fresh base in float32: 4 or 16 bits would round much of the change away."""
    base = transformers.AutoModelForCausalLM.from_pretrained(arguments.base, dtype=torch.float32)
    merged, gguf = arguments.out / "merged", arguments.out / "rules.gguf"
    peft.PeftModel.from_pretrained(base, arguments.out / "adapter").merge_and_unload().save_pretrained(merged)
    tokenizer.save_pretrained(merged)
    try:
        to_gguf.convert(merged, gguf, arguments.type)
    except to_gguf.ConversionError as error:
        sys.exit(f"The tuned model is in {merged}, but there is no GGUF: {error}")
    print(f"Serve it with: llama-server -m {gguf}")


def train(arguments: argparse.Namespace) -> None:
    pairs = read_pairs(arguments.data / "train.jsonl")
    held_out_pairs = read_pairs(arguments.data / "validation.jsonl")
    arguments.out.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(arguments.threads)
    torch.manual_seed(arguments.seed)
    rng = random.Random(arguments.seed)

    tokenizer = transformers.AutoTokenizer.from_pretrained(arguments.base)
    lessons = [encode(tokenizer, talk) for _ in range(arguments.epochs) for talk in conversations(pairs, rng)]
    held_out = [encode(tokenizer, talk) for talk in conversations(held_out_pairs, rng)[:VALIDATION_CONVERSATIONS]]
    lora = peft.LoraConfig(
        task_type="CAUSAL_LM", r=arguments.rank, lora_alpha=2 * arguments.rank, target_modules="all-linear"
    )
    model = peft.get_peft_model(load_base(arguments.base), lora)

    print(f"Validation loss before: {validation_loss(model, held_out):.4f}", flush=True)
    tune(model, lessons, arguments)
    model.save_pretrained(arguments.out / "adapter")
    print(f"Validation loss after: {validation_loss(model, held_out):.4f}", flush=True)
    export(tokenizer, arguments)


def main() -> None:
    arguments = parse_arguments()
    try:
        train(arguments)
    except (DataError, OSError) as error:
        sys.exit(f"Cannot tune {arguments.base}: {error}")


if __name__ == "__main__":
    main()
