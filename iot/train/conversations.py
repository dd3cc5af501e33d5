"""Turns pairs of a prompt and a rule into the conversations that `sno rule --tuned` holds.

A conversation has three similar pairs, and every reply in it is learnt. So the first teaches the
model to answer alone, the last to answer after two retrieved examples, and no token is wasted.
"""

import json
import random
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SYSTEM = "Write a Synoema rule."
PAIRS_PER_CONVERSATION = 3
# Among few candidates the nearest is sometimes of another shape, as a retrieved example may be.
CANDIDATES = 300


class DataError(Exception):
    """Data or a tokenizer that cannot be trained with."""


@dataclass(frozen=True)
class Pair:
    prompt: str
    code: str


@dataclass(frozen=True)
class Tokens:
    ids: list[int]
    replies: list[int]
    """The positions in `ids` that the model must learn to write."""


def read_pairs(path: Path) -> list[Pair]:
    if not path.is_file():
        raise DataError(f"there is no {path}. Write it with `sno dataset -o {path.parent}`")
    pairs = []
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        try:
            if line.strip():
                entry = json.loads(line)
                pairs.append(Pair(entry["prompt"].strip(), entry["code"].strip()))
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise DataError(f'line {number} of {path} is not JSON with the strings "prompt" and "code"') from error
    if not pairs:
        raise DataError(f"{path} is empty")
    return pairs


def conversations(pairs: list[Pair], rng: random.Random) -> list[list[Pair]]:
    """Uses each pair once."""
    left = [(pair, set(re.findall(r"[^\W\d]+", pair.prompt.lower()))) for pair in pairs]
    rng.shuffle(left)
    talks = []
    while left:
        pair, words = left.pop()
        talk = [pair]
        while left and len(talk) < PAIRS_PER_CONVERSATION:
            candidates = rng.sample(range(len(left)), min(CANDIDATES, len(left)))
            _, nearest = max((likeness(words, left[at][1]), at) for at in candidates)
            talk.insert(0, left.pop(nearest)[0])
        talks.append(talk)
    rng.shuffle(talks)
    return talks


def likeness(some: set[str], others: set[str]) -> float:
    return len(some & others) / (len(some | others) or 1)


def encode(tokenizer: Any, talk: list[Pair]) -> Tokens:
    if not tokenizer.chat_template:
        raise DataError("it has no chat template. Choose the model's instruction-tuned variant")
    messages = [{"role": "system", "content": SYSTEM}]
    for pair in talk:
        messages += [{"role": "user", "content": pair.prompt}, {"role": "assistant", "content": pair.code}]
    text = tokenizer.apply_chat_template(messages, tokenize=False)
    encoded = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)

    replies: list[int] = []
    end = 0
    for pair in talk:
        start = text.index(pair.code, text.index(pair.prompt, end) + len(pair.prompt))
        end = start + len(pair.code)
        # The token that begins at `end` closes the turn, and the model must learn to stop.
        replies += (at for at, (first, last) in enumerate(encoded["offset_mapping"]) if last > start and first <= end)
    return Tokens(encoded["input_ids"], replies)
